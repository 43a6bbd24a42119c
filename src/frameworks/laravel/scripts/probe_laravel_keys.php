<?php

namespace WebDevMcp\Probe {
    use Illuminate\Container\Container;
    use Illuminate\Support\Arr;

    /** Look-ups by a key that is not there: in the configuration, the translations, the session and another server's JSON. */
    final class LaravelKeys
    {
        private const JSON_WRAPPERS = ['data', 'result', 'results', '0', 'data.0', 'result.0', 'results.0'];
        private const MESSAGE = '/^(?:success|status|message|msg|notice|info|warning|error|alert)$/';

        /** @var array<string, true> */
        private static array $judged = [];
        /** @var array<string, array{string, mixed, array}> By the key that is there: the one that was read, the value, and the frames. */
        private static array $sessionSlips = [];

        public static function attach(): void
        {
            Calls::$wrapped += ['config' => 'LaravelKeys::config', '__' => 'LaravelKeys::translation', 'trans' => 'LaravelKeys::translation', 'session' => 'LaravelKeys::session'];
        }

        /** Takes and gives the result of config() in the app's own code. */
        public static function config(mixed $result, ?string $key = null, int $isAlone = 0): mixed
        {
            if (null === $result && $isAlone && self::isNew("config {$key}")) {
                safely(static function () use ($key): void {
                    [$all, $frames] = [Container::getInstance()->make('config')->all(), Frames::here()];
                    $like = self::likeIn($all, $key);
                    if (!Arr::has($all, $key) && (($like && !Names::areKin($key, $like)) || !self::isTested($frames[0]))) {
                        Story::refused("read null: the configuration has no {$key}".($like ? ", but has {$like}" : ''), $frames, ['expected' => !$like]);
                    }
                });
            }

            return $result;
        }

        /** Likewise for __(). A text with a dot is a key only if a file of that name has been loaded for it. */
        public static function translation(mixed $result, ?string $key = null): mixed
        {
            if (null !== $key && $result === $key && preg_match('/^([\w\/-]+)\.([\w.-]*\w)$/', $key, $parts) && self::isNew("text {$key}")) {
                safely(static function () use ($key, $parts): void {
                    $loaded = Values::properties(Container::getInstance()->make('translator'))['loaded']['*'];
                    $lines = current(array_filter($loaded[$parts[1]] ?? []));
                    $like = $lines ? self::likeIn([$parts[1] => $lines], $key) : null;
                    $lines && Story::refused("there is no translation {$key}".($like ? ", but there is {$like}" : ''), Frames::here(), ['expected' => !$like]);
                });
            }

            return $result;
        }

        /** Likewise for session(). A page's message has many usual names, and the view may ask for another than was flashed. */
        public static function session(mixed $result, ?string $key = null): mixed
        {
            if (null !== $key && self::isNew("session {$key}") && null === $result) {
                safely(static function () use ($key): void {
                    $held = Container::getInstance()->make('session')->driver()->all();
                    $flashed = preg_match(self::MESSAGE, $key) ? array_filter(preg_grep(self::MESSAGE, $held['_flash']['old'] ?? []), static fn (string $one) => \is_string($held[$one] ?? null)) : [];
                    $other = Names::like($key, array_diff(array_keys($held), ['errors', '_token'])) ?? current($flashed);
                    if ($other && !\array_key_exists($key, $held)) {
                        self::$sessionSlips[$other] ??= [$key, $held[$other] ?? null, Frames::here()];
                    }
                });
            }

            return $result;
        }

        /** Not if the page has asked for the other key too, shows its text, or is made of a view that names it. */
        public static function tellSessionSlips(string $page, array $views): void
        {
            foreach (self::$sessionSlips as $other => [$key, $value, $frames]) {
                $words = \is_string($value) && preg_match('/\pL[\pL ]{2,}/u', $value, $match) ? $match[0] : null;
                $names = static fn (string $view) => preg_grep('/session\b.*[\'"]'.preg_quote($other, '/').'[\'"]/i', Values::linesOf($view));
                if (!isset(self::$judged["session {$other}"]) && !array_filter($views, $names) && !($words && str_contains($page, $words))) {
                    Story::refused("read null: the session has no {$key}, but has {$other}", $frames);
                }
            }
        }

        /** Most keys of a reply are optional, so it has to hold this one in another place or spelling. */
        public static function missedInJson(array $json, string $key): void
        {
            if (Arr::has($json, $key) || str_contains($key, '*') || !self::isNew("json {$key}")) {
                return;
            }
            $parts = explode('.', $key);
            $nearby = [
                ...array_map(static fn (int $from) => implode('.', \array_slice($parts, $from)), array_keys($parts)),
                ...array_map(static fn (string $wrapper) => "{$wrapper}.{$key}", self::JSON_WRAPPERS),
            ];
            $like = self::likeIn($json, $key) ?? current(array_filter($nearby, static fn (string $path) => Arr::has($json, $path)));
            $frames = $like && !preg_match('/^errors?\b/', $key) ? Frames::here() : [];
            if ($frames && !Names::isTestedIn(Values::lineAt($frames[0]))) {
                Story::refused("read null: the reply's JSON has no {$key}, but has {$like}", $frames);
            }
        }

        /** The key that is there, if the one asked for has a slip in one of its parts. */
        private static function likeIn(array $held, string $key): ?string
        {
            $path = [];
            foreach (explode('.', $key) as $part) {
                $path[] = $found = \is_array($held) ? (\array_key_exists($part, $held) ? $part : Names::like($part, array_keys($held))) : null;
                if (null === $found) {
                    return null;
                }
                $held = $held[$found];
            }

            return implode('.', $path);
        }

        /** In its line, or as a variable in the next few. */
        private static function isTested(array $frame): bool
        {
            $line = Values::lineAt($frame);
            $below = \array_slice(Values::linesOf($frame['location']), $frame['line'], 4);
            $uses = preg_match('/(\$\w+)\s*=\s*config\(/', $line, $match) ? preg_grep('/'.preg_quote($match[1], '/').'\b/', $below) : [];

            return Names::isTestedIn($line.implode('', $uses));
        }

        private static function isNew(string $key): bool
        {
            return !isset(self::$judged[$key]) && self::$judged[$key] = true;
        }
    }
}

namespace Illuminate\Http\Client {
    /** A response's json() reads a key with this. */
    function data_get(mixed $target, mixed $key, mixed $default = null): mixed
    {
        $value = \data_get($target, $key, $default);
        if (null === $value && \is_array($target) && \is_string($key)) {
            \WebDevMcp\Probe\safely(\WebDevMcp\Probe\LaravelKeys::missedInJson(...), $target, $key);
        }

        return $value;
    }
}
