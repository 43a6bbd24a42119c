<?php

namespace WebDevMcp\Probe;

/** Tells statements and connections, whichever library ran them. */
final class Sql
{
    private const SCHEMES = ['/maria|mysql/i' => 'mysql', '/pgsql|postgre/i' => 'postgres', '/sqlite/i' => 'sqlite'];

    /** Matches the files of libraries that make statements for themselves. */
    public static string $internal = '~^$~';
    /** @var list<string> The openings of the app's own writes. */
    public static array $writes = [];

    /** `$rows` is as the driver counts them. `$native` gives the PDO or mysqli that has just run it, and `$connect` a new PDO like that. */
    public static function ran(string $driver, string $text, array $params, float $ms, ?int $rows, ?string $error = null, ?array $stack = null, ?\Closure $native = null, ?\Closure $connect = null): ?object
    {
        return Story::add('sql', static function () use ($driver, $text, $params, $ms, $rows, $error, $stack, $native, $connect): array {
            $stack ??= Frames::stack();
            $isInternal = Frames::passes($stack, self::$internal);
            $isMysql = 'mysql' === self::scheme($driver);
            $isMysql && Mysql::saw($text);
            if ($isMysql && preg_match('/^\s*update\b/i', $text)) {
                $rows = $native && null !== $rows && !$isInternal ? safely(static fn () => Mysql::matched($native(), $connect, $text, $params, $rows)) : null;
            }
            if (!$isInternal && \PHP_SAPI !== 'cli' && preg_match('/^\s*(?:insert|update|delete|replace)\b.{0,100}/is', $text, $opening)) {
                self::$writes[] = $opening[0];
            }

            return [
                'text' => substr($text, 0, 4000),
                'params' => array_map(static fn (mixed $value) => Values::text($value), array_values(\array_slice($params, 0, 100))),
                'rows' => $rows < 0 ? null : $rows,
                'ms' => round($ms, 2),
                'error' => null === $error ? null : substr($error, 0, 500),
                'internal' => $isInternal,
                'frames' => Frames::of($stack),
            ];
        });
    }

    public static function isWrite(string $text): bool
    {
        return (bool) preg_match('/^\s*(?:insert|update|delete|replace)\b(?!.*\breturning\b)/is', $text);
    }

    public static function connected(string $driver, mixed $database, mixed $host, mixed $port, mixed $user, mixed $password): void
    {
        $scheme = self::scheme($driver);
        if ('sqlite' === $scheme) {
            $file = realpath((string) $database) ?: realpath(Frames::root().$database);
            $url = $database && $file ? "sqlite:{$file}" : null;
        } elseif ($scheme && \is_string($host)) {
            [$user, $password, $database] = array_map(static fn (mixed $part) => rawurlencode((string) $part), [$user, $password, $database]);
            $url = "{$scheme}://{$user}:{$password}@{$host}".($port ? ":{$port}" : '')."/{$database}";
        }
        isset($url) && Story::add('connection', ['url' => $url]);
    }

    private static function scheme(string $driver): ?string
    {
        foreach (self::SCHEMES as $pattern => $scheme) {
            if (preg_match($pattern, $driver)) {
                return $scheme;
            }
        }

        return null;
    }
}
