<?php

namespace WebDevMcp\Probe;

/** The runs of the app's own functions. Only code that was loaded under the order to trace calls these hooks. */
final class Trace
{
    /** A framework sets it once it has booted: what runs before is the same for every request. */
    public static bool $isOn = false;

    /** @var list<?object> */
    private static array $running = [];

    public static function enter(int $line, array $variables): void
    {
        $stack = debug_backtrace(\DEBUG_BACKTRACE_IGNORE_ARGS, 2);
        self::$running[] = self::$isOn ? safely(static fn () => Story::add('ran', static fn () => [
            'depth' => \count(array_filter(self::$running)),
            'frames' => [['location' => $stack[0]['file'], 'line' => $line, 'function' => Frames::nameOf($stack[1])]],
            'args' => array_combine(
                array_map(static fn (string $name) => '$'.$name, array_keys($variables)),
                array_map(static fn (mixed $value) => Values::text($value), $variables),
            ),
        ])) : null;
    }

    /** Takes and gives what is returned. */
    public static function returns(int $line, mixed $result = null): mixed
    {
        if ($run = end(self::$running)) {
            $run->leftAt = ['location' => $run->frames[0]['location'], 'line' => $line];
            $run->result = \func_num_args() > 1 ? safely(Values::text(...), $result) : null;
        }

        return $result;
    }

    public static function threw(\Throwable $error): void
    {
        if ($run = end(self::$running)) {
            $entries = Frames::stackOf($error);
            $entry = $entries[\count($entries) - \count(debug_backtrace(\DEBUG_BACKTRACE_IGNORE_ARGS))] ?? [];
            $file = $run->frames[0]['location'];
            $run->result = null;
            $run->threw = substr(shortName($error).': '.$error->getMessage(), 0, 200);
            $run->leftAt = ($entry['file'] ?? '') === $file ? ['location' => $file, 'line' => $entry['line']] : null;
        }
    }

    public static function leave(int $lastLine): void
    {
        $run = array_pop(self::$running);
        if ($run && !isset($run->threw)) {
            $run->leftAt ??= ['location' => $run->frames[0]['location'], 'line' => $lastLine];
        }
    }
}
