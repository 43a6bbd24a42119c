<?php

namespace WebDevMcp\Probe;

use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Illuminate\Database\QueryException;

final class LaravelSql
{
    /** A quoted name without its table, where the query builder puts a column. */
    private const COLUMN = '/(?:\b(?:where|and|or|by|select)\s+\(*|\b(?:sum|avg|min|max)\(|"(?: asc| desc)?, )\K"(\w+)"(?!\.)/i';
    private const QUOTED_TEXT = '/(?:[=<>]|\b(?:like|between|then|else|in \())\s*"[^"]*"(?!\.)/i';

    /** @var array<string, array{Connection, array, int}> The outermost transaction that each connection began last, and the count of writes before it. */
    private static array $transactions = [];
    /** @var array<string, true> */
    private static array $checked = [];
    private static ?object $last = null;
    private static array $rolledBack = [];

    public static function listen(callable $on): void
    {
        Sql::$internal = '~Illuminate/(?:Session|Cache|Queue|Bus|Validation|Auth|Database/(?:Schema|Migrations))/|InteractsWithPivotTable|laravel/(?:telescope|pulse|sanctum|passport)/|debugbar~';
        $on('Illuminate\Database\Events\ConnectionEstablished', static fn (object $event) => self::connected($event->connection));
        $on('Illuminate\Database\Events\QueryExecuted', static function (object $event): void {
            $rows = class_exists(LaravelStatement::class, false) ? LaravelStatement::takeRows($event->sql) : null;
            $driver = $event->connection->getDriverName();
            $told = Sql::ran($driver, $event->sql, $event->bindings, (float) $event->time, $rows, native: $event->connection->getRawPdo(...), connect: static fn () => self::another($event->connection));
            if (Story::$isWrite && $told && !$told->internal) {
                self::$last = $told;
            }
            if ('sqlite' === $driver && $told && !$told->internal && \count(self::$checked) < 100 && !isset(self::$checked[$event->sql])) {
                self::$checked[$event->sql] = true;
                $told->fault = self::unknownColumn($event->connection->getRawPdo(), $event->sql);
            }
        });
        $on('Illuminate\Database\Events\TransactionBeginning', static function (object $event): void {
            if (1 === $event->connection->transactionLevel()) {
                self::$transactions[$event->connectionName] = [$event->connection, Frames::here(), \count(Sql::$writes)];
            }
        });
        $on('Illuminate\Database\Events\TransactionRolledBack', static function (object $event): void {
            $hasWritten = \count(Sql::$writes) > (self::$transactions[$event->connectionName][2] ?? \PHP_INT_MAX);
            // After an exception, that is what there is to tell.
            $isAfterError = Catches::$open || !Catches::$isOn || \in_array('handleTransactionException', array_column(Frames::stack(), 'function'), true);
            if ($hasWritten && !$isAfterError && 0 === $event->connection->transactionLevel()) {
                self::$rolledBack = Frames::here();
            }
        });
    }

    /** After a request that was not refused. */
    public static function tellUndone(): void
    {
        self::$rolledBack && Intent::isToChange() && Story::refused('rolled back what the transaction had written', self::$rolledBack);
        $frame = self::$last->frames[0] ?? null;
        if ($frame && 0 === self::$last->rows && !Story::hasActed()) {
            $code = implode('', \array_slice(Values::linesOf($frame['location']), $frame['line'] - 1, 4));
            if (preg_match('/(?|(?:\?|\boptional\(.*\))->('.Branches::WRITE.')|^.*::(destroy))\(/', $code, $call)) {
                self::$last->fault ??= "{$call[1]}() did nothing, after this found no row";
            }
        }
    }

    public static function tellUncommitted(): void
    {
        foreach (self::$transactions as [$connection, $frames]) {
            if ($frames && $connection->transactionLevel() > 0) {
                Story::refused('a transaction was still open at the response: what it wrote is not committed', $frames);
            }
        }
    }

    /** No event tells of a failure. One that a library catches for itself never comes here. */
    public static function failed(QueryException $error): void
    {
        Sql::ran('', $error->getSql(), $error->getBindings(), 0, null, ($error->getPrevious() ?? $error)->getMessage(), Frames::stackOf($error));
    }

    /** SQLite takes an unknown "name" for text, and an unknown `name` for an error. The copy is prepared, and never run. */
    private static function unknownColumn(\PDO $pdo, string $sql): ?string
    {
        $strict = preg_replace(self::COLUMN, '`$1`', $sql);
        try {
            $strict !== $sql && preg_match('/^(?:select|update|delete)\b/', $sql) && !preg_match(self::QUOTED_TEXT, $sql) && $pdo->prepare($strict);
        } catch (\PDOException $error) {
            return preg_match('/no such column: (\w+)$/', $error->getMessage(), $match) ? "there is no column {$match[1]}, so SQLite took that name for text" : null;
        }

        return null;
    }

    /** Made as the app's was, and without an event. A persistent one would be the app's own again. */
    private static function another(Connection $connection): \PDO
    {
        $config = array_replace_recursive($connection->getConfig(), ['options' => [\PDO::ATTR_PERSISTENT => false]]);

        return Container::getInstance()->make('db.factory')->make($config)->getPdo();
    }

    /** Most connect at their first statement. Up to Laravel 11, SQLite has connected already. */
    private static function connected(Connection $connection): void
    {
        Sql::connected($connection->getDriverName(), ...array_map($connection->getConfig(...), ['database', 'host', 'port', 'username', 'password']));
        $pdo = $connection->getRawPdo();
        $pdo instanceof \Closure ? $connection->setPdo(static fn () => self::counting($pdo())) : self::counting($pdo);
    }

    private static function counting(mixed $pdo): mixed
    {
        safely(static fn () => \PDOStatement::class === $pdo->getAttribute(\PDO::ATTR_STATEMENT_CLASS)[0]
            && $pdo->setAttribute(\PDO::ATTR_STATEMENT_CLASS, [LaravelStatement::class]));

        return $pdo;
    }
}
