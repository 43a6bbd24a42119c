<?php

// The probe's entry. The class LaravelSql is in probe_laravel_sql.php, and so on.
//
// No library's source is changed. Where one has no hook, a function in its namespace stands before the global one that it
// calls, and passes the call on.

namespace WebDevMcp\Probe {
    const ROUTER = __DIR__.\DIRECTORY_SEPARATOR.'probe_router.php';
    const ROUTER_VARIABLE = 'WEB_DEV_MCP_PHP_ROUTER';

    /** Runs work of ours, so that neither an exception nor a warning of it reaches the app. */
    function safely(callable $work, mixed ...$args): mixed
    {
        set_error_handler(static fn () => true);
        try {
            return $work(...$args);
        } catch (\Throwable) {
            return null;
        } finally {
            restore_error_handler();
        }
    }

    /** A listener that cannot fail, and whose result stops no event. */
    function listener(callable $work): \Closure
    {
        return static function (mixed ...$args) use ($work): void {
            safely($work, ...$args);
        };
    }

    function shortName(string|object $class): string
    {
        return preg_replace('/@anonymous.*|^[^@]*\\\\/s', '', \is_object($class) ? $class::class : $class);
    }

    require __DIR__.'/probe_classes.php';

    safely(static function (): void {
        Classes::lead();
        foreach (array_filter(explode(',', (string) get_cfg_var('web_dev_mcp.parts'))) as $part) {
            [__NAMESPACE__.'\\'.$part, 'attach']();
        }
    });
}

namespace Composer\Autoload {
    function spl_autoload_register(mixed ...$args): bool
    {
        return \WebDevMcp\Probe\Classes::register(...$args);
    }
}
