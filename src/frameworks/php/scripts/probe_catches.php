<?php

namespace WebDevMcp\Probe;

/** Follows exceptions through the app's own code: the values where each was thrown, and who caught it. */
final class Catches
{
    private const MOST_A_SECOND = 50;

    /** Instrumented code reads these two before it calls a hook. */
    public static bool $isOn = true;
    /** @var list<object> The catch blocks that are running. */
    public static array $open = [];
    /** @var ?callable(\Throwable): ?\Throwable Sees each exception once, and may give the one that it only wraps. */
    public static $onSeen;

    /** @var ?\WeakMap<\Throwable, object> An exception is not kept alive, since it may hold the app's objects. */
    private static ?\WeakMap $known = null;
    private static array $swallowed = [];
    /** The last catch that has logged something quietly. If the answer is a 5xx, or nothing was done, it holds the likely cause. */
    private static ?object $mentioned = null;
    private static int $second = 0;
    private static int $thrown = 0;

    /** It is leaving a function. */
    public static function passing(\Throwable $error, array $variables): void
    {
        if (!isset(self::$known[$error])) {
            $stack = debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS);
            safely(self::see(...), $error, $variables, $stack);
        }
    }

    public static function caught(\Throwable $error, array $variables, int $line, int $isNarrow, int $reports, int $quotes): void
    {
        $stack = debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS);
        $about = safely(self::see(...), $error, $variables, $stack);
        if (!$about || Story::$isMuted) {
            return;
        }
        // A fault is told however quietly it is logged: before the log has it, if the clause shows that it will.
        $isFault = !$isNarrow && self::isFault($error);
        $isFault && $reports && safely(self::tellOnce(...), $about);
        $place = ['location' => $stack[0]['file'], 'line' => $line];
        self::$open[] = (object) ['about' => $about, 'place' => $place, 'isNarrow' => (bool) $isNarrow, 'isFault' => $isFault, 'isShown' => $quotes && !$isFault, 'logged' => $reports ? -1 : Story::logged(), 'errorsLogged' => Story::$errorsLogged];
    }

    /** A catch block has ended. */
    public static function left(string $file, int $line, bool $hasThrown): void
    {
        $catch = end(self::$open);
        if ($catch->place === ['location' => $file, 'line' => $line]) {
            array_pop(self::$open);
            if (!$hasThrown && $catch->logged === Story::logged()) {
                self::$swallowed["{$file}:{$line}"] ??= $catch;
            } elseif (!$hasThrown && ($catch->isFault || $catch->errorsLogged < Story::$errorsLogged)) {
                safely(self::tellOnce(...), $catch->about);
            } elseif (!$hasThrown) {
                self::$mentioned = $catch;
            }
        }
    }

    /** For a helper that catches on behalf of the line that calls it. */
    public static function silenced(\Throwable $error, array $place, bool $isExpected = true): void
    {
        if (self::$isOn) {
            self::$swallowed[implode(':', $place)] ??= (object) ['about' => self::see($error), 'place' => $place, 'isNarrow' => $isExpected && !self::isFault($error), 'isShown' => false];
        }
    }

    /** Marks it and its causes as reported. False if it was already. */
    public static function report(\Throwable $error): bool
    {
        $isNew = !self::see($error)->isReported;
        for ($one = $error; $one; $one = $one->getPrevious()) {
            if (isset(self::$known[$one])) {
                self::$known[$one]->isReported = true;
            }
        }

        return $isNew;
    }

    /** Its message, frames and values. */
    public static function describe(\Throwable $error): array
    {
        return self::see($error)->thrown;
    }

    private static function see(\Throwable $error, array $variables = [], array $stack = []): object
    {
        if (!self::$known) {
            self::$known = new \WeakMap();
            Story::$endings[] = self::tell(...);
            // exit() in a catch block runs no finally.
            register_shutdown_function(static function (): void {
                while ($catch = end(self::$open)) {
                    self::left($catch->place['location'], $catch->place['line'], false);
                }
            });
        }
        if (isset(self::$known[$error])) {
            return self::$known[$error];
        }
        self::count();
        $cause = self::$onSeen ? safely(self::$onSeen, $error) : null;
        $thrown = $cause ? self::describe($cause) : [
            'message' => substr(preg_replace('/^FatalError$/', 'Fatal error', shortName($error)).': '.$error->getMessage(), 0, 2000),
            'frames' => Frames::thrown($error),
            'values' => $stack ? self::valuesOf($error, $variables, $stack) : null,
        ];

        return self::$known[$error] = (object) ['thrown' => $thrown, 'isReported' => false];
    }

    /** Only if these variables are those of the line that threw. An arrow function has no hook of its own. */
    private static function valuesOf(\Throwable $error, array $variables, array $stack): ?array
    {
        $entries = Frames::stackOf($error);
        $own = array_filter($entries, static fn (array $entry) => Frames::isOwn($entry['file'] ?? __FILE__));
        $first = reset($own);
        $here = $entries[\count($entries) - \count($stack)] ?? [];
        if (!$first || [$first['file'], $first['file'], $first['line']] !== [$stack[0]['file'], $here['file'] ?? '', $here['line'] ?? 0]) {
            return null;
        }

        return Values::inLine($first['file'], $first['line'], Values::scope($variables, $stack[1] ?? []));
    }

    /** An error that no code means to cause. Frameworks throw PHP's warnings as ErrorException. */
    private static function isFault(\Throwable $error): bool
    {
        return $error instanceof \ErrorException
            ? (bool) preg_match('/^(?:Undefined|Attempt to|Trying to) /', $error->getMessage())
            : $error instanceof \Error && !$error instanceof \ValueError;
    }

    private static function tellOnce(object $about): void
    {
        $about->isReported || Story::thrown($about->thrown);
        $about->isReported = true;
    }

    private static function count(): void
    {
        $second = hrtime()[0];
        [self::$thrown, self::$second] = [$second === self::$second ? self::$thrown + 1 : 1, $second];
        if (self::$isOn && self::$thrown > self::MOST_A_SECOND) {
            self::$isOn = false;
            Story::unobserved('caught exceptions and values for the rest of a request that throws over '.self::MOST_A_SECOND.' times a second');
        }
    }

    private static function tell(int $status): void
    {
        [$catch, self::$mentioned] = [self::$mentioned, null];
        if ($catch && !$catch->about->isReported && !Story::has('exception')) {
            ['message' => $message, 'frames' => $frames, 'values' => $values] = $catch->about->thrown;
            if ($status >= 500) {
                Story::add('exception', $catch->about->thrown);
            } elseif (!$catch->isNarrow && !Story::hasActed() && !Story::has('outgoing') && Intent::isToChange()) {
                Story::refused("caught, with only a line in the log: {$message}", $frames, compact('values'));
            }
        }
        foreach (array_filter(self::$swallowed) as $key => $catch) {
            self::$swallowed[$key] = false;
            if (!$catch->about->isReported) {
                Story::add('swallowed', $catch->about->thrown + ['caughtAt' => $catch->place, 'expected' => $catch->isNarrow || ($catch->isShown && $status < 500)]);
            }
        }
    }
}
