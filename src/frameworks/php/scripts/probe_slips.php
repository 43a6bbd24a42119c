<?php

namespace WebDevMcp\Probe;

/** Slips that PHP lets pass in the app's own code: a comparison that fails by type alone, a wrong key before `??`, and a response that is dropped. */
final class Slips
{
    private const MOST = 10;
    private const MOST_KEYS = 100;

    /** @var array<string, true> */
    private static array $told = [];
    private static int $absences = 0;

    /** In place of `===`. */
    public static function identical(mixed $left, mixed $right): bool
    {
        if ($left === $right) {
            return true;
        }
        if (null !== $left && null !== $right && \gettype($left) !== \gettype($right)) {
            (self::isMeantAs($left, $right) || self::isMeantAs($right, $left)) && self::tellUnequal($left, $right);
        }

        return false;
    }

    /** Takes and gives the left side of a `==` with a literal, which converts all but an enum. */
    public static function compared(mixed $left, mixed $literal): mixed
    {
        $left instanceof \BackedEnum && $left->value === $literal && self::tellUnequal($left, $literal);

        return $left;
    }

    /** Stands between `$array['key'] ??` and its fallback, and so gives null. */
    public static function absent(mixed $array, string $key): mixed
    {
        if (\is_array($array) && \count($array) <= self::MOST_KEYS && ++self::$absences <= self::MOST_KEYS && !\array_key_exists($key, $array) && $like = Names::like($key, array_keys($array))) {
            // Code that names both knows of both.
            $around = static fn (array $frame) => Names::areKin($key, $like) ? implode('', Values::linesOf($frame['location'])) : Values::functionAt($frame);
            self::tell(static fn () => preg_match('/\[[\'"]'.preg_quote($like, '/').'[\'"]]/', $around(Frames::here()[0])) ? null : "read null: the array has no {$key}, but has {$like}");
        }

        return null;
    }

    /** Takes the value of a statement. Livewire's redirect() acts by itself, and gives no response. */
    public static function dropped(mixed $value): void
    {
        if (\is_object($value) ? preg_match('/Response$|\\\\View$/', $value::class) : \is_string($value)) {
            self::tell(static fn () => 'made '.(\is_object($value) ? 'a '.shortName($value) : 'a view').' and dropped it: there is no return before it');
        }
    }

    private static function isMeantAs(mixed $one, mixed $other): bool
    {
        return match (true) {
            $one instanceof \BackedEnum => \is_scalar($other) && (string) $one->value === (string) $other,
            \is_bool($one) => \in_array($other, [(int) $one, (string) (int) $one], true),
            default => (\is_int($one) || \is_float($one)) && is_numeric($other) && $one == $other,
        };
    }

    private static function tellUnequal(mixed $left, mixed $right): void
    {
        // The values may be secrets, and their types say it all.
        self::tell(static fn () => 'compared '.shortName(get_debug_type($left)).' with '.shortName(get_debug_type($right)).': they have the same value, and are unequal only by type');
    }

    private static function tell(\Closure $message): void
    {
        if (\count(self::$told) < self::MOST) {
            ['file' => $file, 'line' => $line] = current(array_filter(debug_backtrace(\DEBUG_BACKTRACE_IGNORE_ARGS, 3), static fn (array $entry) => __FILE__ !== ($entry['file'] ?? __FILE__)));
            isset(self::$told["{$file}:{$line}"]) || safely(static fn () => ($text = $message()) && Story::refused($text, Frames::here()));
            self::$told["{$file}:{$line}"] = true;
        }
    }
}
