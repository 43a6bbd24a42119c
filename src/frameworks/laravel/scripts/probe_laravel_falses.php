<?php

namespace WebDevMcp\Probe {
    /** What Laravel gives up on with a mere false: a write that a listener cancels, a file operation, a login. */
    final class LaravelFalses
    {
        private const CANCELLED = '/^eloquent\.(saving|creating|updating|deleting|restoring|forceDeleting): (.+)|^Illuminate\\\\\w+\\\\Events\\\\(Message|Notification)Sending$/';
        private const FALSE = '/\breturn\s+false\b/i';

        /** @var ?array{string, array} */
        private static ?array $failedLogin = null;

        public static function listen(callable $on): void
        {
            if (!Story::$isWrite) {
                return;
            }
            $on('Illuminate\Auth\Events\Failed', static fn (object $event) => self::$failedLogin = [
                $event->user ? 'the user was found, but the credentials were not accepted' : 'no user has that '.implode(' and ', preg_grep('/password/', array_keys($event->credentials), \PREG_GREP_INVERT)),
                Frames::here(),
            ]);
            $on('Illuminate\Auth\Events\Login', static fn () => [Story::$hasActed, self::$failedLogin] = [true, null]);
            $on('Illuminate\Auth\Events\Logout', static fn () => Story::$hasActed = true);
        }

        /** After a request that was not refused. */
        public static function tellFailedLogin(): void
        {
            if ([$why, $frames] = self::$failedLogin) {
                Story::refused("the login was refused: {$why}", $frames);
            }
        }

        /** A listener has answered false to the dispatcher, whose entry in the stack this is. */
        public static function cancelled(array $dispatch): void
        {
            $event = $dispatch['args'][0] ?? null;
            if (!\is_string($event) || !preg_match(self::CANCELLED, $event, $match)) {
                return;
            }
            $all = Values::properties($dispatch['object'])['listeners'][$event] ?? [];
            $all = array_map(static fn (mixed $one) => \is_string($one) && !str_contains($one, '@') ? "{$one}@handle" : $one, $all);
            $own = array_filter($all, static fn (mixed $one) => Frames::ofFunction($one));
            $suspects = 1 === \count($all) ? $own : array_filter($own, static fn (mixed $one) => preg_grep('/\breturn\s+[^;\s]|\bfn\s*\(/', Frames::codeOf($one)));
            if ($suspects) {
                $what = isset($match[3]) ? 'sending of a '.strtolower($match[3]) : "{$match[1]} of this ".shortName($match[2]);
                $pattern = preg_grep(self::FALSE, Frames::codeOf(current($suspects))) ? self::FALSE : LaravelGate::VERDICT;
                $place = 1 === \count($suspects) ? Frames::ofFunction(current($suspects), $pattern) : [];
                // That is how an app honours an opt-out.
                Story::refused("a listener returned false, which cancelled the {$what}", [...$place, ...Frames::here()], ['expected' => isset($match[3])]);
            }
        }

        /** A disk that does not throw has caught this. */
        public static function diskFailed(mixed $error): void
        {
            $stack = Frames::stack();
            $frame = Frames::of($stack)[0] ?? null;
            if ($error instanceof \Throwable && $frame && !Frames::passes($stack, '~^vendor/(?!laravel/framework/)~')) {
                $isTested = Names::isTestedIn(Values::lineAt($frame));
                $isOptionalRead = $isTested && preg_match('/Read|Retrieve/', $error::class);
                $isOptionalRead || Catches::silenced($error, ['location' => $frame['location'], 'line' => $frame['line']], $isTested);
            }
        }
    }
}

namespace Illuminate\Events {
    /** The dispatcher asks this of each answer to an event that can be cancelled. */
    function is_null(mixed $value): bool
    {
        if (false === $value) {
            \WebDevMcp\Probe\safely(\WebDevMcp\Probe\LaravelFalses::cancelled(...), \debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT, 2)[1]);
        }

        return null === $value;
    }
}

namespace Illuminate\Filesystem {
    function throw_if(mixed $condition, mixed ...$rest): mixed
    {
        $condition || \WebDevMcp\Probe\safely(\WebDevMcp\Probe\LaravelFalses::diskFailed(...), $rest[0] ?? null);

        return \throw_if($condition, ...$rest);
    }
}
