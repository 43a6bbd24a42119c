<?php

namespace WebDevMcp\Probe;

/** Stacks, cut down to the app's own lines. */
final class Frames
{
    private const MOST = 8;

    /** Matches the paths, from the app's folder, of what is generated or only starts the framework. */
    public static string $notOwn = '~^$~';
    /** Matches the file at which a stack ends, since what lies beyond only passed the request on. */
    public static ?string $boundary = null;
    /** @var ?callable(string, int, string): ?array{string, int} The template behind a line of generated code, given its class. */
    public static $template;

    private static array $libraries = [__DIR__];
    private static array $known = [];
    private static ?string $root = null;

    public static function addLibraries(string $folder): void
    {
        self::$libraries[] = $folder;
        self::$known = [];
    }

    /** For code that was generated from a library's. */
    public static function disown(string $file): void
    {
        self::$known[$file] = false;
    }

    public static function root(): string
    {
        if (null === self::$root) {
            $folder = (string) realpath(\PHP_SAPI === 'cli' ? \dirname(get_included_files()[0]) : $_SERVER['DOCUMENT_ROOT']);
            self::$root = (is_file("{$folder}/composer.json") ? $folder : \dirname($folder)).\DIRECTORY_SEPARATOR;
        }

        return self::$root;
    }

    public static function relative(string $file): string
    {
        return strtr(str_starts_with($file, self::root()) ? substr($file, \strlen(self::root())) : $file, '\\', '/');
    }

    public static function isOwn(string $file): bool
    {
        if (isset(self::$known[$file])) {
            return self::$known[$file];
        }
        foreach (self::$libraries as $folder) {
            if (str_starts_with($file, $folder.\DIRECTORY_SEPARATOR)) {
                return self::$known[$file] = false;
            }
        }
        $path = self::relative($file);

        return self::$known[$file] = !preg_match('~^vendor/|^/.*/vendor/|://|eval\(\)\'d code$~', $path) && !preg_match(self::$notOwn, $path);
    }

    public static function stack(): array
    {
        return debug_backtrace(\DEBUG_BACKTRACE_IGNORE_ARGS, 150);
    }

    public static function here(): array
    {
        return self::of(self::stack());
    }

    /** The exception's stack, with the place where it was made. */
    public static function stackOf(\Throwable $error): array
    {
        return [['file' => $error->getFile(), 'line' => $error->getLine()], ...$error->getTrace()];
    }

    public static function thrown(\Throwable $error): array
    {
        return self::of(self::stackOf($error));
    }

    public static function of(array $stack): array
    {
        $frames = [];
        foreach ($stack as $index => $entry) {
            $file = $entry['file'] ?? null;
            if (null === $file) {
                continue;
            }
            // An entry names the function that it calls, so the one it stands in is named by the next.
            $within = $stack[$index + 1] ?? [];
            if (self::isOwn($file)) {
                $frame = ['location' => $file, 'line' => $entry['line'], 'function' => self::nameOf($within)];
                // A warning's stack has its line twice, and the second time with the right function.
                $isAgain = $frames && \array_slice(end($frames), 0, 2) === \array_slice($frame, 0, 2);
                $frames[\count($frames) - (int) $isAgain] = $frame;
            } elseif (self::$template && $place = (self::$template)($file, $entry['line'], $within['class'] ?? '')) {
                $frames[] = ['location' => $place[0], 'line' => $place[1]];
            } elseif (self::$boundary && preg_match(self::$boundary, $file)) {
                break;
            }
            if (\count($frames) >= self::MOST) {
                break;
            }
        }

        return $frames;
    }

    /** Whether a library's file that matches lies between the top of the stack and the app's own code. */
    public static function passes(array $stack, string $pattern): bool
    {
        foreach ($stack as $entry) {
            $file = $entry['file'] ?? __FILE__;
            if (self::isOwn($file) || (self::$boundary && preg_match(self::$boundary, $file))) {
                return false;
            }
            if (preg_match($pattern, strtr(self::relative($file), '\\', '/'))) {
                return true;
            }
        }

        return false;
    }

    /** The first line of a closure, `[class, method]`, `Class@method` or invokable, if it is the app's; or its only line that matches. */
    public static function ofFunction(mixed $callable, ?string $pattern = null): array
    {
        $function = self::ownFunction($callable);
        $matching = $function && $pattern ? preg_grep($pattern, self::codeOf($callable)) : [];

        return $function ? [['location' => $function->getFileName(), 'line' => 1 === \count($matching) ? key($matching) : $function->getStartLine()]] : [];
    }

    /** @return array<int, string> By number, the lines of such a function that are no comments. */
    public static function codeOf(mixed $callable): array
    {
        $function = self::ownFunction($callable);
        $lines = $function ? \array_slice(['', ...Values::linesOf($function->getFileName())], $function->getStartLine(), $function->getEndLine() - $function->getStartLine() + 1, true) : [];

        return preg_grep('~^\s*(?://|#|/?\*)~', $lines, \PREG_GREP_INVERT);
    }

    private static function ownFunction(mixed $callable): ?\ReflectionFunctionAbstract
    {
        $parts = \is_string($callable) ? preg_split('/@|::/', $callable) : (\is_array($callable) ? $callable : [$callable]);
        $parts += [1 => '__invoke'];
        if (!$callable || (!$callable instanceof \Closure && !method_exists($parts[0], $parts[1]))) {
            return null;
        }
        $function = $callable instanceof \Closure ? new \ReflectionFunction($callable) : new \ReflectionMethod(...$parts);

        return self::isOwn($function->getFileName() ?: __FILE__) ? $function : null;
    }

    public static function nameOf(array $entry): ?string
    {
        $name = $entry['function'] ?? '{closure}';
        if (preg_match('/\{closure|^(?:require|include)(?:_once)?$|^eval$/', $name)) {
            return null;
        }

        return isset($entry['class']) ? shortName($entry['class']).$entry['type'].$name : shortName($name);
    }
}
