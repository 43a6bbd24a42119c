<?php

namespace WebDevMcp\Probe;

/** MySQL counts the rows that an UPDATE changed. This finds out how many it matched, where that can be known. */
final class Mysql
{
    private const MOST_CHECKS = 5;
    private const QUOTED = '/`[^`]*`|\'[^\'\\\\]*\'/';
    private const UPDATE = '/^\s*update\s+(?<table>[\w.]+(?:\s+(?:as\s+)?\w+)?)\s+set\s.*\swhere\s(?<condition>.*?)(?:\slimit\s+[1-9]\d*)?\s*$/is';
    /** Comparisons of columns with values. A condition that calls or assigns anything is not run a second time. */
    private const PLAIN = '/^(?:\b(?:in|and|or)\s*\(|\w++(?!\s*\()|[\s.,=?()])+$/i';
    private const UNCLEAR = '/["\'`\\\\#;]|--|\/\*|\b(?:select|next|previous)\b|\bwhere\b.*\bwhere\b/is';

    private static int $checks = 0;
    private static bool $isSessionOwn = false;

    /** After these, another connection need not mean the same by a statement, or would wait for the app's. */
    public static function saw(string $sql): void
    {
        self::$isSessionOwn = self::$isSessionOwn || preg_match('/^\s*(?:use|lock|create\s+(?:or\s+replace\s+)?temporary|set\b.*\b(?:names|time_zone|sql_mode|collation\w*|character\w*))\b/is', $sql);
    }

    /** Call it straight after the statement, with the connection that ran it. `$connect` opens another PDO like that one. */
    public static function matched(mixed $connection, ?\Closure $connect, string $sql, array $params, ?int $changed): ?int
    {
        if ($connection instanceof \mysqli) {
            // The sentence is in the server's language: "Rows matched: 1  Changed: 0  Warnings: 0".
            return preg_match('/^\D+(\d+)\D+\d+\D+\d+$/', (string) $connection->info, $match) ? (int) $match[1] : null;
        }

        return $connection instanceof \PDO && $connect && 0 === $changed && !self::$isSessionOwn && self::findsNothing($connect, $sql, $params) ? 0 : null;
    }

    /**
     * PDO does not pass that sentence on. Nothing has changed, so the condition finds now what it found then. It is asked
     * on a connection of ours: on the app's, any statement would reset FOUND_ROWS(), the warnings and the last insert's id.
     */
    private static function findsNothing(\Closure $connect, string $sql, array $params): bool
    {
        $masked = preg_replace_callback(self::QUOTED, static fn (array $quoted) => str_repeat('_', \strlen($quoted[0])), $sql);
        $isPlain = !preg_match(self::UNCLEAR, $masked) && preg_match(self::UPDATE, $masked, $parts, \PREG_OFFSET_CAPTURE)
            && preg_match(self::PLAIN, $parts['condition'][0]) && substr_count($masked, '?') === \count($params);
        if (!$isPlain || ++self::$checks > self::MOST_CHECKS) {
            return false;
        }
        [$table, $condition] = array_map(static fn (array $part) => substr($sql, $part[1], \strlen($part[0])), [$parts['table'], $parts['condition']]);
        ksort($params);
        $values = array_values(\array_slice($params, \count($params) - substr_count($parts['condition'][0], '?')));
        $pdo = $connect();
        // Such a read takes no row lock, and sees what the app's open transaction has written.
        $pdo->exec('SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED');
        $pdo->exec('SET SESSION lock_wait_timeout = 1');
        $statement = $pdo->prepare("SELECT 1 FROM {$table} WHERE {$condition} LIMIT 1");
        foreach ($values as $index => $value) {
            if (!\is_scalar($value) && null !== $value) {
                return false;
            }
            $statement->bindValue($index + 1, \is_bool($value) ? (int) $value : $value, \is_int($value) || \is_bool($value) ? \PDO::PARAM_INT : \PDO::PARAM_STR);
        }

        return $statement->execute() && [] === $statement->fetchAll();
    }
}
