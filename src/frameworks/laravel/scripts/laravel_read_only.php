<?php

// Stops a booted Laravel app before it changes data, sends a message or starts a job. Needs php_read_only.php.

namespace WebDevMcp;

use Illuminate\Database\Connection;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Events\NullDispatcher;
use Illuminate\Redis\Connectors\PhpRedisConnector;
use Illuminate\Redis\Connectors\PredisConnector;

/** Sets a protected property. */
function put(object $object, string $property, mixed $value): void
{
    (fn () => $this->$property = $value)->call($object);
}

/** The database refuses writes itself. Statements are read too, for a refusal that names them and cannot be caught. */
final class Databases
{
    private const READ_ONLY = [
        'sqlite' => 'PRAGMA query_only = ON',
        'mysql' => 'SET SESSION TRANSACTION READ ONLY',
        'mariadb' => 'SET SESSION TRANSACTION READ ONLY',
        // Not for the session: a pooler would pass that on to its next client.
        'pgsql' => 'BEGIN READ ONLY',
    ];
    private const QUOTED = '~\'[^\']*\'|"[^"]*"|`[^`]*`|/\*.*?\*/|--[^\n]*~s';
    /** A statement that does not begin as a read or a setting of the session does, or that holds a write. */
    private const WRITES = '/(?:^|;)[\s(]*+(?!(?:select|with|values|table|show|desc|describe|explain|use)\b|pragma\b[^=;]*(?:;|$)'
        . '|set\b(?![^;]*(?:transaction|read_only|global|persist|password))|;|$)|\binto\b|\bdelete\s+from\b|\bupdate\s+(?:\S+\s+)?set\b/i';
    private const REFUSED_BY_ENGINE = '/readonly database|read.only transaction/i';

    private static \WeakMap $guarded;

    public static function guard($app): void
    {
        self::$guarded = new \WeakMap();
        // The factory makes every connection, also one that the code builds from a config of its own.
        foreach (['sqlite' => 'SQLite', 'mysql' => 'MySql', 'mariadb' => 'MariaDb', 'pgsql' => 'Postgres', 'sqlsrv' => 'SqlServer'] as $driver => $name) {
            $make = Connection::getResolver($driver) ?? fn (...$args) => new ("Illuminate\\Database\\{$name}Connection")(...$args);
            Connection::resolverFor($driver, fn (...$args) => self::readOnly($make(...$args)));
        }
        $app['events']->listen('Illuminate\Database\Events\ConnectionEstablished', fn ($event) => self::readOnly($event->connection));
        foreach (['TransactionCommitted', 'TransactionRolledBack'] as $name) {
            $app['events']->listen("Illuminate\\Database\\Events\\$name", fn ($event) => self::keepTransaction($event->connection));
        }
        array_map(self::readOnly(...), $app['db']->getConnections());
    }

    /** For a write that only the database recognised, whether or not the code caught its error. */
    public static function refuseFailedWrite(?\Throwable $error = null): void
    {
        $messages = [$error?->getMessage()];
        foreach (self::$guarded ?? [] as $connection => $_) {
            if ($connection->getRawPdo() instanceof \PDO) $messages[] = $connection->getRawPdo()->errorInfo()[2] ?? '';
        }
        if (preg_match(self::REFUSED_BY_ENGINE, implode("\n", $messages))) Guard::refuse('write to the database');
    }

    /** PostgreSQL is read-only for as long as our transaction lasts, and the code may end that. */
    private static function keepTransaction(Connection $connection): void
    {
        if ($connection->getDriverName() !== 'pgsql') return;
        $pdo = $connection->getRawPdo();
        if ($pdo instanceof \PDO && !$pdo->inTransaction()) $pdo->exec(self::READ_ONLY['pgsql']);
        if ($connection->transactionLevel() === 0) put($connection, 'transactions', 1);
    }

    private static function readOnly(Connection $connection): Connection
    {
        if (isset(self::$guarded[$connection])) return $connection;
        self::$guarded[$connection] = true;
        $statement = self::READ_ONLY[$connection->getDriverName()] ?? null;
        // A connection stays lazy: an unreachable database must not stop code that does not use it.
        $locked = fn ($pdo) => $statement && $pdo ? fn () => tap(value($pdo), fn ($open) => $open->exec($statement)) : $pdo;
        $connection->setPdo($locked($connection->getRawPdo()))->setReadPdo($locked($connection->getRawReadPdo()));
        // The code's own transactions then become savepoints in ours.
        if ($connection->getDriverName() === 'pgsql') put($connection, 'transactions', 1);
        $connection->beforeExecuting(function ($sql) use ($connection) {
            $isWrite = preg_match(self::WRITES, preg_replace(self::QUOTED, ' ', $sql));
            $isSkipped = $isWrite && Guard::isExpiring();
            put($connection, 'pretending', $isSkipped || Guard::isWithin('/Connection::pretend$/'));
            if ($isWrite && !$connection->pretending()) Guard::refuse('write to the database (' . mb_strimwidth($sql, 0, 200, '…') . ')');
            self::keepTransaction($connection);
        });
        return $connection;
    }
}

/** Refuses a model's change before any of its hooks runs. */
final class ModelEvents extends NullDispatcher
{
    public function dispatch($event, $payload = [], $halt = false)
    {
        if (is_string($event) && preg_match('/^eloquent\.(saving|deleting|forceDeleting|restoring): (.*)/', $event, $found)) {
            Guard::refuse((['saving' => 'save', 'restoring' => 'restore'][$found[1]] ?? 'delete') . " a record of $found[2]");
        }
        return $this->dispatcher->dispatch($event, $payload, $halt);
    }

    public function until($event, $payload = [])
    {
        return $this->dispatch($event, $payload, true);
    }
}

/** Stands between a Redis connection and its client, and passes on the commands that only read. */
final class RedisReader
{
    private const READS = '/^(?:_\w+|get(?!set|del|ex)\w*|is\w+|mget|exists|type|p?ttl|strlen|keys|[hsz]?scan|dbsize|info|ping|time|select'
        . '|h(?:get|getall|mget|keys|vals|len|exists|strlen)|l(?:len|range|index|pos)|s(?:members|m?ismember|card|randmember|inter|union|diff)'
        . '|z(?:card|count|lexcount|m?score|(?:rev)?(?:rank|range(?:byscore|bylex)?))|x(?:len|(?:rev)?range|info|read)|bitcount|pfcount|setOption|close|disconnect)$/i';

    public function __construct(private object $client) {}

    public function __call(string $command, array $args): mixed
    {
        $isRead = preg_match(self::READS, $command) || Guard::isWithin('/RedisQueue::size$/');
        if (!$isRead) Guard::refuse('send ' . strtoupper($command) . ' to Redis');
        return $this->client->$command(...$args);
    }

    // PhpRedis moves a scan's cursor by reference, which __call cannot pass on.
    public function scan(&$cursor, ...$args): mixed { return $this->client->scan($cursor, ...$args); }
    public function hscan($key, &$cursor, ...$args): mixed { return $this->client->hscan($key, $cursor, ...$args); }
    public function sscan($key, &$cursor, ...$args): mixed { return $this->client->sscan($key, $cursor, ...$args); }
    public function zscan($key, &$cursor, ...$args): mixed { return $this->client->zscan($key, $cursor, ...$args); }

    public static function guard($manager): void
    {
        $reading = fn ($connection) => tap($connection, fn () => put($connection, 'client', new self($connection->client())));
        array_map($reading, $manager->connections() ?? []);
        foreach (['phpredis' => PhpRedisConnector::class, 'predis' => PredisConnector::class] as $driver => $class) {
            $connector = new class (new $class(), $reading) {
                public function __construct(private object $connector, private \Closure $reading) {}

                public function __call(string $method, array $args): object
                {
                    return ($this->reading)($this->connector->$method(...$args));
                }
            };
            $manager->extend($driver, fn () => $connector);
        }
    }
}

/** Predis is written in PHP and needs a socket. A path after the port keeps its connections apart. */
Guard::$standIns['stream_socket_client'] = function (string $address) {
    if (!Guard::isWithin('/^Predis\\\\Connection\\\\/')) return null;
    $socket = @pfsockopen(str_starts_with($address, 'unix:') ? $address : $address . '/' . uniqid(), -1, $code, $message, 5);
    return $socket ?: throw new \RuntimeException("Redis at $address cannot be reached: $message");
};

function guardLaravel($app): void
{
    if ($views = $app['config']['view.compiled']) Guard::allow("$views/");
    Guard::allow($app->storagePath('framework/cache/facade-'));
    Databases::guard($app);
    Model::setEventDispatcher(new ModelEvents($app['events']));
    $app->resolved('redis') ? RedisReader::guard($app['redis']) : $app->afterResolving('redis', RedisReader::guard(...));

    \Illuminate\Queue\Queue::createPayloadUsing(fn ($connection, $queue, $job) => Guard::refuse("dispatch the job {$job['displayName']}"));
    $app->make(\Illuminate\Contracts\Bus\Dispatcher::class)->pipeThrough([fn ($job) => Guard::refuse('run the job ' . get_debug_type($job))]);
    $events = $app['events'];
    $events->listen('Illuminate\Mail\Events\MessageSending', fn () => Guard::refuse('send a mail'));
    $events->listen('Illuminate\Notifications\Events\NotificationSending', fn () => Guard::refuse('send a notification'));
    // Memcached and APCu are written by extensions, which nothing else sees.
    foreach (['WritingKey', 'WritingManyKeys', 'ForgettingKey', 'CacheFlushing'] as $name) {
        $events->listen("Illuminate\\Cache\\Events\\$name", function ($event) use ($app) {
            $driver = $app['config']["cache.stores.$event->storeName.driver"];
            if (!in_array($driver, [null, 'array', 'null'], true)) Guard::refuse('change the cache');
        });
    }
    Guard::arm();
}
