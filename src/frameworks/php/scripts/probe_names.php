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

    /** The first of the others that differs only by its style, by one letter or by two that have changed places. `date` is no slip for `data`. */
    public static function like(string $name, array $others): ?string
    {
        $plain = self::plain($name);
        foreach ($others as $other) {
            $theirs = self::plain($other);
            $isSlip = \strlen($plain) > 3 && preg_replace('/\D/', '', $plain) === preg_replace('/\D/', '', $theirs)
                && levenshtein($plain, $theirs) <= (count_chars($plain, 1) === count_chars($theirs, 1) ? 2 : (int) (\strlen($plain) > 5 || \strlen($plain) !== \strlen($theirs)));
            if ((string) $other !== $name && ($plain === $theirs || $isSlip)) {
                return $other;
            }
        }

        return null;
    }

    /** Whether a line of code allows for a null. */
    public static function isTestedIn(string $code): bool
    {
        return (bool) preg_match('/\b(?:if|elseif|while|unless|when|empty|is_null|blank|filled)\s*\(|(?<!<)\?(?!>)|&&|\|\||[!=]=|!\s*\$|\(bool\)/', $code);
    }
}
