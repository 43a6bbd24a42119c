<?php

namespace WebDevMcp\Probe;

/** The runs of the app's own functions. Only code that was loaded under the order to trace calls these hooks. */
final class Trace
{
    /** Of one function, so that an accessor in a loop leaves room for what comes after it. */
    private const MOST_RUNS = 50;
    private const MOST_VALUES = 8;

    /** A framework sets it once it has booted: what runs before is the same for every request. */
    public static bool $isOn = false;

    /** @var list<string> Methods that only give the framework a class's settings. */
    public static array $declaring = [];

    /** @var list<?object> */
    private static array $running = [];
    /** @var array<string, list<object>> The recorded runs of each function. */
    private static array $runs = [];

    public static function enter(int $line, array $variables): void
    {
        self::$running[] = self::$isOn ? safely(self::record(...), $line, $variables, debug_backtrace(\DEBUG_BACKTRACE_IGNORE_ARGS, 2)) : null;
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

    public static function leave(int $lastLine, array $variables): void
    {
        $run = array_pop(self::$running);
        if ($run && !isset($run->threw)) {
            $run->leftAt ??= ['location' => $run->frames[0]['location'], 'line' => $lastLine];
            $caller = debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 2)[1];
            $run->values = safely(self::valuesOf(...), $run, Values::scope($variables, $caller));
        }
    }

    private static function record(int $line, array $variables, array $stack): ?object
    {
        if (isset($stack[1]['class']) && \in_array($stack[1]['function'], self::$declaring, true)) {
            return null;
        }
        $runs = &self::$runs["{$stack[0]['file']}:{$line}"];
        if (\count($runs ?? []) >= self::MOST_RUNS) {
            end($runs)->ranOn = true;

            return null;
        }
        $run = Story::add('ran', static fn () => [
            'depth' => \count(array_filter(self::$running)),
            'frames' => [['location' => $stack[0]['file'], 'line' => $line, 'function' => Frames::nameOf($stack[1]) ?? 'closure']],
            'args' => array_combine(
                array_map(static fn (string $name) => '$'.$name, array_keys($variables)),
                array_map(static fn (mixed $value) => Values::text($value), $variables),
            ),
        ]);

        return $run ? $runs[] = $run : null;
    }

    /** The names in the conditions that it passed, last first, then those in the line at which it left, then its plain variables. */
    private static function valuesOf(object $run, array $variables): array
    {
        ['location' => $file, 'line' => $left] = $run->leftAt;
        $first = $run->frames[0]['line'];
        $conditions = preg_grep('/\b(?:if|elseif|switch|match|while)\s*\(/', \array_slice(Values::linesOf($file), $first, $left - $first, true));
        $values = [];
        foreach ([...\array_slice(array_reverse(array_keys($conditions)), 0, 3), $left - 1] as $index) {
            $values += Values::inLine($file, $index + 1, $variables);
        }
        foreach (array_reverse(array_filter($variables, static fn (mixed $value) => !\is_object($value) && !\is_array($value))) as $name => $value) {
            $values['$'.$name] ??= Values::text($value);
        }

        return \array_slice(array_diff_assoc($values, $run->args), 0, self::MOST_VALUES);
    }
}
