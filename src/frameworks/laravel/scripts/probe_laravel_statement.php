<?php

namespace WebDevMcp\Probe;

/** Counts rows, which Laravel's event leaves out. Its statement has been destroyed by then. */
final class LaravelStatement extends \PDOStatement
{
    /** @var ?array{string, ?int} */
    private static ?array $last = null;
    private ?int $fetched = null;

    public static function takeRows(string $sql): ?int
    {
        [$last, self::$last] = [self::$last, null];

        return $last && $last[0] === $sql ? $last[1] : null;
    }

    public function fetchAll(int $mode = \PDO::FETCH_DEFAULT, mixed ...$args): array
    {
        $rows = parent::fetchAll($mode, ...$args);
        $this->fetched = \count($rows);

        return $rows;
    }

    public function __destruct()
    {
        self::$last = safely(fn () => [$this->queryString, $this->fetched ?? (Sql::isWrite($this->queryString) ? $this->rowCount() : null)]);
    }
}
