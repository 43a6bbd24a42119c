<?php

// Stops PHP before it writes a file, starts a program or calls out. It knows no framework.

namespace WebDevMcp;

final class Guard
{
    /** Classes that write or connect without passing a stream wrapper or a function that can be switched off. */
    private const UNGUARDED = '/^(?:PDO|Pdo\\\\\w+|SQLite3|mysqli|Redis|RedisCluster|Memcached?|SoapClient|ZipArchive|Imagick|FFI)$/i';

    /** Off while the app boots, which it does for every command. */
    public static bool $isArmed = false;
    /** The beginnings of the paths that may be written. */
    private static array $scratch = [];
    /** Replacements for switched-off functions. One that gives null has declined the call. */
    public static array $standIns = [];
    private static \Closure $report;

    /** @param array<string, string> $disabled What each function in disable_functions would do. */
    public static function install(array $disabled, \Closure $report): void
    {
        self::$report = $report;
        self::$standIns['tempnam'] = function (string $folder, string $prefix) {
            $file = realpath(is_dir($folder) ? $folder : sys_get_temp_dir()) . '/' . basename($prefix) . bin2hex(random_bytes(6));
            if (dirname($file) === realpath(sys_get_temp_dir())) self::allow($file);
            return touch($file) ? $file : false;
        };
        // PHP lets a disabled function be defined anew, so that a call is refused in place of being an error to catch.
        foreach ($disabled as $name => $what) {
            if (function_exists($name)) continue;
            eval("function $name(...\$args) { return WebDevMcp\\Guard::called('$name', '$what', \$args); }");
        }
        Files::wrap();
    }

    /** For files that hold only what is made again on demand. */
    public static function allow(string $pathStart): void
    {
        self::$scratch[] = strtr($pathStart, '\\', '/');
    }

    public static function isAllowed(string $path): bool
    {
        $path = strtr($path, '\\', '/');
        return !str_contains($path, '/../') && array_filter(self::$scratch, fn ($start) => str_starts_with("$path/", $start));
    }

    public static function arm(): void
    {
        foreach (array_intersect(['http', 'https', 'ftp', 'ftps'], stream_get_wrappers()) as $scheme) {
            stream_wrapper_unregister($scheme);
            stream_wrapper_register($scheme, Remote::class, STREAM_IS_URL);
        }
        self::$isArmed = true;
    }

    /** Ends PHP: an exception could be caught, and the code would go on as if the step had been taken. */
    public static function refuse(string $what): void
    {
        if (!self::$isArmed) return;
        (self::$report)($what, debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS));
        exit(1);
    }

    public static function called(string $name, string $what, array $args): mixed
    {
        $result = isset(self::$standIns[$name]) ? self::$standIns[$name](...$args) : null;
        if ($result === null) self::refuse("$what ($name)");
        return $result ?? false;
    }

    /** Whether a method whose `Class::name` matches is on the stack. */
    public static function isWithin(string $pattern): bool
    {
        foreach (debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS) as $frame) {
            if (preg_match($pattern, ($frame['class'] ?? '') . '::' . $frame['function'])) return true;
        }
        return false;
    }

    /** Cache stores drop an expired entry as they read it. That is left undone, and the read goes on. */
    public static function isExpiring(): bool
    {
        return self::isWithin('/\\\\Cache\\\\\w+Store::(?:get|many)$/');
    }

    /** The code with a check in each `new` of such a class. Its lines stay where they are. */
    public static function checkingNew(string $code): string
    {
        if (!preg_match('/\b(?:PDO|SQLite3|mysqli|Redis|Memcache|SoapClient|ZipArchive|Imagick|FFI)/i', $code)) return $code;
        $checked = '';
        $previous = null;
        foreach (\PhpToken::tokenize($code) as $token) {
            $isMade = $previous?->is(T_NEW) && preg_match(self::UNGUARDED, ltrim($token->text, '\\'));
            $checked .= $isMade ? "(\\WebDevMcp\\Guard::making($token->text::class))" : $token->text;
            if (!$token->isIgnorable()) $previous = $token;
        }
        return $checked;
    }

    public static function making(string $class): string
    {
        if (preg_match(self::UNGUARDED, $class)) self::refuse("make a $class of its own, which can write unseen");
        return $class;
    }
}

final class Remote
{
    public $context;

    public function __call(string $method, array $args): bool
    {
        Guard::refuse('make an outgoing call to ' . parse_url($args[0], PHP_URL_HOST));
        return false;
    }
}

/** Takes the place of PHP's own `file` wrapper, through which every file function goes. */
final class Files
{
    private const FOR_INCLUDE = 128;
    private const LOGGING = '/^Monolog\\\\Handler\\\\/';

    public $context;
    private $handle;

    public static function wrap(): void
    {
        stream_wrapper_unregister('file');
        stream_wrapper_register('file', self::class);
    }

    /** The app's error handler is kept out: it would load classes, and throw, while the wrapper is off. */
    private static function natively(\Closure $work): mixed
    {
        stream_wrapper_restore('file');
        set_error_handler(fn () => true);
        try {
            return $work();
        } finally {
            restore_error_handler();
            self::wrap();
        }
    }

    private static function change(string $verb, array $paths, \Closure $work): mixed
    {
        foreach ($paths as $path) {
            if (!Guard::$isArmed || Guard::isAllowed($path) || Guard::isWithin(self::LOGGING)) continue;
            if (Guard::isExpiring()) return true;
            Guard::refuse("$verb $path");
        }
        return self::natively($work);
    }

    public function stream_open(string $path, string $mode, int $options): bool
    {
        $open = fn () => fopen($path, $mode, (bool) ($options & STREAM_USE_PATH));
        $isHarmless = preg_match('/^r[^+]*$/', $mode) || ($mode[0] === 'a' && str_ends_with($path, '.log')) || $path === '/dev/null';
        $this->handle = $isHarmless ? self::natively($open) : self::change('write', [$path], $open);
        if (!is_resource($this->handle)) return false;
        if ($options & self::FOR_INCLUDE && !preg_match('~[\\\\/]vendor[\\\\/]~', $path)) {
            $code = Guard::checkingNew(stream_get_contents($this->handle));
            $this->handle = fopen('php://memory', 'w+');
            fwrite($this->handle, $code);
            rewind($this->handle);
        }
        return true;
    }

    public function unlink(string $path): bool
    {
        return self::change('delete', [$path], fn () => unlink($path));
    }

    public function rename(string $from, string $to): bool
    {
        return self::change('move', [$from, $to], fn () => rename($from, $to));
    }

    public function mkdir(string $path, int $mode, int $options): bool
    {
        // A local disk makes its root folder as it is opened, for reading too.
        if (Guard::isWithin('/LocalFilesystemAdapter::__construct$/')) return true;
        return self::change('create', [$path], fn () => mkdir($path, $mode, (bool) ($options & STREAM_MKDIR_RECURSIVE)));
    }

    public function rmdir(string $path): bool
    {
        return self::change('delete', [$path], fn () => rmdir($path));
    }

    public function stream_metadata(string $path, int $option, mixed $value): bool
    {
        return self::change('change', [$path], fn () => match ($option) {
            STREAM_META_TOUCH => touch($path, ...$value),
            STREAM_META_ACCESS => chmod($path, $value),
            STREAM_META_OWNER, STREAM_META_OWNER_NAME => chown($path, $value),
            default => chgrp($path, $value),
        });
    }

    public function url_stat(string $path, int $flags): array|false
    {
        return self::natively(fn () => $flags & STREAM_URL_STAT_LINK ? lstat($path) : stat($path));
    }

    public function dir_opendir(string $path): bool
    {
        return (bool) ($this->handle = self::natively(fn () => opendir($path)));
    }

    public function dir_readdir(): string|false { return readdir($this->handle); }
    public function dir_rewinddir(): bool { rewinddir($this->handle); return true; }
    public function dir_closedir(): bool { closedir($this->handle); return true; }
    public function stream_read(int $count): string|false { return fread($this->handle, $count); }
    public function stream_write(string $data): int { return (int) fwrite($this->handle, $data); }
    public function stream_eof(): bool { return feof($this->handle); }
    public function stream_seek(int $offset, int $whence): bool { return fseek($this->handle, $offset, $whence) === 0; }
    public function stream_tell(): int { return ftell($this->handle); }
    public function stream_stat(): array|false { return fstat($this->handle); }
    public function stream_flush(): bool { return fflush($this->handle); }
    public function stream_truncate(int $size): bool { return ftruncate($this->handle, $size); }
    public function stream_lock(int $operation): bool { return $operation === 0 || flock($this->handle, $operation); }
    public function stream_cast(): mixed { return $this->handle; }
    public function stream_set_option(): bool { return false; }
    public function stream_close(): void { fclose($this->handle); }
}
