<?php

namespace WebDevMcp\Probe;

/** Knows the conditions that leave a write out because there is nothing to write. All code is given as tokens with spaces between. */
final class Guards
{
    private const OPTIONAL = '/^(?:\$(?:this -> )?request|request \( \)) -> (?:has|hasFile|filled|boolean) \( \S+ \)$/';
    private const UNCHANGED = '/\b(?:isDirty|isClean|wasChanged|getDirty|wasRecentlyCreated)\b/';
    private const PAGE = '/\b(?:view|render|inertia|download|stream\w*) \(/';
    private const NO_RESULTS = '/^(?:(?:response \( \) -> json|\$this -> json|collect) \( (?:\[ \] )?\)|\[ \])$/';
    private const NEGATION = '/^! |^(?:is_null|empty) \(|^null ===? | ===? (?:null|false)$|-> (?:doesntExist|isEmpty) \( \)$/';
    /** The first letters of words that any two lines may share. */
    private const COMMON = ['wher', 'auth', 'requ', 'inpu', 'firs', 'find', 'quer', 'null', 'true', 'fals', 'self'];

    /** Of `if (condition) { inside } rest`, with the write inside. */
    public static function isMeantToSkip(string $condition, string $inside, string $rest): bool
    {
        $isAside = !preg_match('/\breturn\b/', $inside) && self::showsPage($condition, $rest);

        return $isAside || preg_match(self::OPTIONAL, $condition) || preg_match(self::UNCHANGED, $condition) || self::isDone($condition, false, $inside);
    }

    /** Of `if (condition) return given; writing`. A page, or the very thing that it looked for, is an answer. */
    public static function isMeantToReturn(string $condition, string $given, string $writing): bool
    {
        $isFound = '' !== $given && preg_match('/^(?:isset \( |null !== )?'.preg_quote($given, '/').'(?: \)| !== null| = .*)?$/s', $condition);
        if ($isFound || self::showsPage($condition, $given) || preg_match(self::NO_RESULTS, $given) || preg_match(self::UNCHANGED, $condition)) {
            return true;
        }
        $saysDone = false !== stripos($given, 'already') && !preg_match(self::NEGATION, $condition);

        return !self::isError($given) && ($saysDone || self::isDone($condition, true, $writing));
    }

    /** Of the code that a `return` gives. */
    public static function isError(string $given): bool
    {
        return (bool) preg_match('/error|\b4\d\d\b/i', $given);
    }

    private static function showsPage(string $condition, string $code): bool
    {
        return preg_match(self::PAGE, $code) && !preg_match('/method|isSubmitted/i', $condition);
    }

    /** Whether the condition, by coming out so, has found the state that the write would bring about. */
    private static function isDone(string $condition, bool $outcome, string $writing): bool
    {
        if (preg_match('/&&|\|\|| [<>]=? /', $condition)) {
            return false;
        }
        // The stored value against the new one of that name.
        if (preg_match('/-> (\w+) ([!=])==? .*\b\1\b/', $condition, $match)) {
            return ('=' === $match[2]) === $outcome && preg_match("/-> {$match[1]} = |['\"]{$match[1]}['\"] => /", $writing);
        }
        if (preg_match('/^(! )?\$(?:exist|already)\w*$/', $condition, $match)) {
            return isset($match[1]) !== $outcome && preg_match('/\b(?:create|insert|attach) \(/', $writing);
        }
        if (preg_match('/^(?:! )?\$request -> (?!user \()/', $condition)) {
            return false;
        }
        if (preg_match('/ (?|(=)==?|(!)==?) (?!null$|false$)(.+)$/', $condition, $match)) {
            return ('=' === $match[1]) === $outcome && !str_starts_with($match[2], '$') && preg_match('/(?: =>?| \() '.preg_quote($match[2], '/').' /', $writing);
        }
        // What is asked about is the last member, or for a row that may exist, the way to it.
        $subject = preg_match('/\b(?:exists|doesntExist|contains) \(/', $condition) ? $condition : preg_replace('/^.*(?:->|::) (\w+).*$/s', '$1', $condition);

        return (bool) preg_match(self::NEGATION, $condition) !== $outcome && array_intersect(self::stems($subject), self::stems($writing));
    }

    /** `hasVerifiedEmail` and `email_verified_at` share two. Variables have none. */
    private static function stems(string $code): array
    {
        preg_match_all('/[A-Za-z][a-z]{3,}/', preg_replace('/\$\w+|\buser \( \)/', '', $code), $words);

        return array_diff(array_map(static fn (string $word) => strtolower(substr($word, 0, 4)), $words[0]), self::COMMON);
    }
}
