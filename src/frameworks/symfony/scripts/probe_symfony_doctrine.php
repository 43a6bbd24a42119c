<?php

namespace WebDevMcp\Probe;

use Doctrine\DBAL\Driver;
use Doctrine\DBAL\Driver\Middleware\AbstractConnectionMiddleware;
use Doctrine\DBAL\Driver\Middleware\AbstractDriverMiddleware;
use Doctrine\DBAL\Driver\Middleware\AbstractStatementMiddleware;

/** A middleware around a connection's driver. Its signatures fit DBAL 3 and 4. */
final class SymfonyDoctrine
{
    public function __construct(private readonly string $driver, private readonly Driver\Connection $connection, private readonly \Closure $connect)
    {
    }

    public static function watch(object $connection): void
    {
        Sql::$internal = '~symfony/(?:cache|lock|[\w-]*messenger|http-foundation|validator)/|doctrine/(?:migrations|dbal/src/Schema)/|Persisters/Collection/~';
        if (!class_exists(AbstractDriverMiddleware::class) || $connection->isConnected()) {
            Story::unobserved('SQL through a Doctrine connection that was opened while the kernel booted');

            return;
        }
        $property = new \ReflectionProperty($connection, property_exists($connection, '_driver') ? '_driver' : 'driver');
        $property->setValue($connection, new class($property->getValue($connection)) extends AbstractDriverMiddleware {
            public function connect(#[\SensitiveParameter] array $params): Driver\Connection
            {
                $connection = parent::connect($params);
                $parts = array_map(static fn (string $name) => $params[$name] ?? null, ['host', 'port', 'user', 'password']);
                safely(Sql::connected(...), $params['driver'] ?? '', $params['path'] ?? $params['dbname'] ?? '', ...$parts);
                // A persistent connection would be the app's own again.
                $connect = fn () => parent::connect(array_replace_recursive($params, ['persistent' => false, 'driverOptions' => [\PDO::ATTR_PERSISTENT => false]]))->getNativeConnection();

                return (new SymfonyDoctrine($params['driver'] ?? $params['driverClass'] ?? '', $connection, $connect))->around();
            }
        });
    }

    public function around(): Driver\Connection
    {
        return new class($this->connection, $this) extends AbstractConnectionMiddleware {
            public function __construct(Driver\Connection $connection, private readonly SymfonyDoctrine $probe)
            {
                parent::__construct($connection);
            }

            public function prepare(string $sql): Driver\Statement
            {
                return $this->probe->statement($sql, $this->probe->run($sql, [], fn () => parent::prepare($sql)));
            }

            public function query(string $sql): Driver\Result
            {
                return $this->probe->run($sql, [], fn () => parent::query($sql));
            }

            public function exec(string $sql): int
            {
                return (int) $this->probe->run($sql, [], fn () => parent::exec($sql));
            }
        };
    }

    public function statement(string $sql, Driver\Statement $statement): Driver\Statement
    {
        return new class($statement, $sql, $this) extends AbstractStatementMiddleware {
            private array $params = [];

            public function __construct(Driver\Statement $statement, private readonly string $sql, private readonly SymfonyDoctrine $probe)
            {
                parent::__construct($statement);
            }

            public function bindValue(mixed $param, mixed $value, mixed ...$type): void
            {
                $this->params[$param] = $value;
                parent::bindValue($param, $value, ...$type);
            }

            public function execute(mixed ...$args): Driver\Result
            {
                return $this->probe->run($this->sql, $args[0] ?? $this->params, fn () => parent::execute(...$args));
            }
        };
    }

    /** Preparing a statement is told only if it fails. */
    public function run(string $sql, array $params, callable $work): mixed
    {
        $start = hrtime(true);
        try {
            $result = $work();
        } catch (\Throwable $error) {
            safely(Sql::ran(...), $this->driver, $sql, $params, (hrtime(true) - $start) / 1e6, null, $error->getMessage());
            throw $error;
        }
        $result instanceof Driver\Statement || safely(function () use ($sql, $params, $start, $result): void {
            $rows = Sql::isWrite($sql) ? (int) (\is_object($result) ? $result->rowCount() : $result) : null;
            Sql::ran($this->driver, $sql, $params, (hrtime(true) - $start) / 1e6, $rows, native: fn () => $this->connection->getNativeConnection(), connect: $this->connect);
        });

        return $result;
    }
}
