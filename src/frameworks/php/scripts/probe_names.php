<?php

namespace WebDevMcp\Probe;

/** Tells a slip in a name from a name that is meant to be absent. */
final class Names
{
    /** The same for `first_name` and `firstName`. */
    public static function plain(string|int $name): string
    {
        return strtolower(str_replace(['_', '-'], '', $name));
    }

    /** The first of the others that differs only by its style, by one letter or by two that have changed places. `date` is no slip for `data`, nor `offset_x` for `offset_y`. */
    public static function like(string $name, array $others): ?string
    {
        $plain = self::plain($name);
        foreach ($others as $other) {
            $theirs = self::plain($other);
            $hasSameEnds = substr($plain, 0, 1).substr($plain, -1) === substr($theirs, 0, 1).substr($theirs, -1);
            $isSlip = \strlen($plain) > 3 && preg_replace('/\D/', '', $plain) === preg_replace('/\D/', '', $theirs)
                && levenshtein($plain, $theirs) <= (count_chars($plain, 1) === count_chars($theirs, 1) ? 2 : (int) ((\strlen($plain) > 5 && $hasSameEnds) || \strlen($plain) !== \strlen($theirs)));
            if ((string) $other !== $name && ($plain === $theirs || $isSlip)) {
                return $other;
            }
        }

        return null;
    }

    /** Whether one is the other with an ending that makes a name of its own: `like`, `likes`, `liked`, `like_id`. */
    public static function areKin(string $one, string $other): bool
    {
        $stem = static fn (string $name) => preg_replace('/(?:s|d|_id)$/', '', $name);

        return $stem($one) === $other || $stem($other) === $one;
    }

    /** Whether a line of code allows for a null. */
    public static function isTestedIn(string $code): bool
    {
        return (bool) preg_match('/\b(?:if|elseif|while|unless|when\w*|empty|is_null|blank|filled)\s*\(|(?<!<)\?(?!>)|&&|\|\||[!=]=|!\s*\$|\(bool\)/', $code);
    }
}
