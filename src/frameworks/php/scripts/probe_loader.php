<?php

namespace WebDevMcp\Probe;

/**
 * Has the app's own files instrumented as PHP reads them. That takes a stand-in for PHP's file:// wrapper, which can never
 * be quite the same. So it is in place only while such a file is about to be loaded, and not while the app does its work.
 */
final class Loader
{
    private static bool $isOn = false;
    private static bool $isInPlace = false;
    private static bool $isAside = false;
    /** @var array<string, true> Why the stand-in is needed: files that are expected, and the names of open spans. */
    private static array $reasons = [];

    public static function start(): void
    {
        $hasCache = \function_exists('opcache_get_status') && \ini_get('opcache.enable');
        // Instrumented code on disk would outlive the probe that it calls.
        $obstacle = match (true) {
            !class_exists(\PhpToken::class, false) => 'the tokenizer extension is missing',
            $hasCache && \ini_get('opcache.file_cache') => 'opcache.file_cache is set',
            $hasCache && \ini_get('opcache.restrict_api') => 'opcache.restrict_api is set',
            default => null,
        };
        if ($obstacle) {
            Story::unobserved("caught exceptions, values, traces and watches in PHP, because {$obstacle}");

            return;
        }
        self::$isOn = class_exists(FileWrapper::class) && class_exists(Catches::class);
        if (self::hasOrders()) {
            Watches::start();
            foreach ($hasCache ? array_keys(opcache_get_status()['scripts'] ?? []) : [] as $file) {
                if (self::isSpecial($file) && Frames::isOwn($file)) {
                    opcache_invalidate($file, true);
                }
            }
        }
    }

    public static function hasOrders(): bool
    {
        return !empty(Story::$orders['trace']) || !empty(Story::$orders['watches']);
    }

    /** From here until close(), whichever of the app's files is loaded is instrumented. */
    public static function open(string $span): void
    {
        self::$reasons[$span] = true;
        self::settle();
    }

    public static function close(string $span): void
    {
        unset(self::$reasons[$span]);
        self::settle();
    }

    /** Takes and gives the path of a file that is about to be included. */
    public static function expect(mixed $path, bool $isOnce = false): mixed
    {
        $file = self::$isOn && \is_string($path) && preg_match('~^(?:/|\w:)[^\0]*$~', $path) ? safely(realpath(...), $path) : null;
        if ($file && Frames::isOwn($file) && !($isOnce && \in_array($file, get_included_files(), true))) {
            if (!\function_exists('opcache_is_script_cached') || !opcache_is_script_cached($file)) {
                self::open($file);
            }
        }

        return $path;
    }

    /** Runs work with PHP's own wrapper. */
    public static function aside(callable $work): mixed
    {
        [$before, self::$isAside] = [self::$isAside, true];
        self::settle();
        try {
            return $work();
        } finally {
            self::$isAside = $before;
            self::settle();
        }
    }

    /**
     * The code to compile for a file, and whether OPcache may keep it. Null for a file that is to be read as it is.
     *
     * It may throw, but must raise no warning: PHP 8.5 holds those back while it compiles, and then gives them to the app.
     */
    public static function codeOf(string $file): ?array
    {
        unset(self::$reasons[$file]);
        $source = Frames::isOwn($file) && is_file($file) ? file_get_contents($file) : false;
        if (false === $source) {
            return null;
        }
        if (self::isSpecial($file)) {
            return [Watches::instrument($file, $source), false];
        }
        // Without OPcache, or just after an edit, each request comes here.
        [$kept, $version] = [Story::file('code-'.md5($file)), md5($source)];
        $code = is_readable($kept) ? (string) file_get_contents($kept) : '';
        if (!str_starts_with($code, $version)) {
            $code = $version.(safely(static fn () => (new Rewriter($source))->code()) ?? $source);
            $draft = $kept.bin2hex(random_bytes(4));
            if (is_writable(\dirname($kept)) && disk_free_space(\dirname($kept)) > 2 * \strlen($code)) {
                file_put_contents($draft, $code) === \strlen($code) ? rename($draft, $kept) : unlink($draft);
            }
        }

        return [substr($code, \strlen($version)), true];
    }

    private static function isSpecial(string $file): bool
    {
        return self::hasOrders() && (!empty(Story::$orders['trace']) || Watches::in($file));
    }

    private static function settle(): void
    {
        $isNeeded = self::$isOn && self::$reasons && !self::$isAside;
        if ($isNeeded && !self::$isInPlace) {
            stream_wrapper_unregister('file');
            stream_wrapper_register('file', FileWrapper::class);
        } elseif (!$isNeeded && self::$isInPlace) {
            stream_wrapper_restore('file');
        }
        self::$isInPlace = $isNeeded;
    }
}
