<?php

namespace WebDevMcp\Probe {
    /** A handler that stores something in the session, as a guest's cart does, has done its work. A flashed message is not that. */
    final class LaravelSession
    {
        public static function storing(array $stack): void
        {
            $calls = array_column($stack, 'function');
            $isFlash = array_intersect(['flash', 'now', 'flashInput'], \array_slice($calls, 0, 5));
            if ('put' === $calls[1] && !$isFlash && \in_array(Story::$handler[0]['location'] ?? null, array_column(Frames::of($stack), 'location'), true)) {
                Story::$hasActed = true;
            }
        }
    }
}

namespace Illuminate\Session {
    /** The store's put() asks this of its key. */
    function is_array(mixed $value): bool
    {
        \WebDevMcp\Probe\safely(\WebDevMcp\Probe\LaravelSession::storing(...), \debug_backtrace(\DEBUG_BACKTRACE_IGNORE_ARGS, 30));

        return \is_array($value);
    }
}
