<?php

namespace WebDevMcp\Probe;

use Illuminate\Database\Connection;
use Illuminate\Database\QueryException;

final class LaravelSql
{
    public static function listen(callable $on): void
    {
        Sql::$internal = '~Illuminate/(?:Session|Cache|Queue|Bus|Validation|Auth|Database/(?:Schema|Migrations))/|InteractsWithPivotTable|laravel/(?:telescope|pulse|sanctum|passport)/|debugbar~';
        $on('Illuminate\Database\Events\ConnectionEstablished', static fn (object $event) => self::connected($event->connection));
        $on('Illuminate\Database\Events\QueryExecuted', static function (object $event): void {
            $rows = class_exists(LaravelStatement::class, false) ? LaravelStatement::takeRows($event->sql) : null;
            Sql::ran($event->connection->getDriverName(), $event->sql, $event->bindings, (float) $event->time, $rows);
        });
    }

    /** No event tells of a failure. One that a library catches for itself never comes here. */
    public static function failed(QueryException $error): void
    {
        Sql::ran('', $error->getSql(), $error->getBindings(), 0, null, ($error->getPrevious() ?? $error)->getMessage(), Frames::stackOf($error));
    }

    /** It connects at its first statement. */
    private static function connected(Connection $connection): void
    {
        Sql::connected($connection->getDriverName(), ...array_map($connection->getConfig(...), ['database', 'host', 'port', 'username', 'password']));
        $connect = $connection->getRawPdo();
        if ($connect instanceof \Closure) {
            $connection->setPdo(static function () use ($connect) {
                $pdo = $connect();
                safely(static fn () => \PDOStatement::class === $pdo->getAttribute(\PDO::ATTR_STATEMENT_CLASS)[0]
                    && $pdo->setAttribute(\PDO::ATTR_STATEMENT_CLASS, [LaravelStatement::class]));

                return $pdo;
            });
        }
    }
}
