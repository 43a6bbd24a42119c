<?php

namespace WebDevMcp\Probe;

use Composer\Autoload\ClassLoader;

/** The first autoloader. It loads our classes, tells when a library's are loaded, and has the app's own instrumented. */
final class Classes
{
    private const AUTOLOADER = [self::class, 'load'];

    /** @var array<string, callable> */
    private static array $awaited = [];
    /** @var array<string, true> The first parts of the app's own namespaces. */
    private static array $ownRoots = ['App' => true];
    /** @var array<string, string> */
    private static array $classMap = [];
    private static ?string $passedOn = null;

    /** Calls back once that class has been loaded. */
    public static function when(string $class, callable $then): void
    {
        self::$awaited[$class] = $then;
    }

    public static function lead(): void
    {
        spl_autoload_unregister(self::AUTOLOADER);
        spl_autoload_register(self::AUTOLOADER, true, true);
    }

    /** In place of spl_autoload_register(), for an autoloader that would put itself before ours. */
    public static function register(mixed ...$args): bool
    {
        $isDone = spl_autoload_register(...$args);
        if (\PHP_SAPI === 'cli' && !self::$awaited) {
            return $isDone;
        }
        self::lead();
        if (\PHP_SAPI !== 'cli') {
            safely(Story::begin(...));
            if (\is_array($args[0]) && $args[0][0] instanceof ClassLoader) {
                safely(self::learnFrom(...), $args[0][0]);
            }
        }

        return $isDone;
    }

    public static function load(string $class): void
    {
        $then = self::$awaited[$class] ?? null;
        $root = strstr($class, '\\', true);
        if ('WebDevMcp' === $root && str_starts_with($class, __NAMESPACE__)) {
            $file = __DIR__.'/probe'.strtolower(preg_replace('/[A-Z]/', '_$0', shortName($class))).'.php';
            if (is_file($file)) {
                require $file;
            }
        } elseif ($then) {
            unset(self::$awaited[$class]);
            spl_autoload_call($class);
            safely($then);
        } elseif (self::$passedOn !== $class && \PHP_SAPI !== 'cli' && (isset(self::$ownRoots[$root]) || self::isOwn(self::$classMap[$class] ?? ''))) {
            [$outer, self::$passedOn] = [self::$passedOn, $class];
            Loader::open($class);
            try {
                spl_autoload_call($class);
            } finally {
                Loader::close($class);
                self::$passedOn = $outer;
            }
        }
    }

    /** Composer writes the app's paths from its own folder, two below. */
    private static function isOwn(string $path): bool
    {
        return str_contains($path, '/../..');
    }

    private static function learnFrom(ClassLoader $loader): void
    {
        self::$classMap = self::$classMap ?: $loader->getClassMap();
        foreach ($loader->getPrefixesPsr4() as $prefix => $folders) {
            if (self::isOwn(implode('', $folders))) {
                self::$ownRoots[strstr($prefix, '\\', true)] = true;
            }
        }
        $folder = \dirname((new \ReflectionClass($loader))->getFileName());
        Frames::addLibraries(\dirname($folder));
        if (is_file("{$folder}/autoload_files.php")) {
            foreach (require "{$folder}/autoload_files.php" as $file) {
                if (!str_starts_with($file, \dirname($folder))) {
                    Loader::expect($file, true);
                }
            }
        }
    }
}
