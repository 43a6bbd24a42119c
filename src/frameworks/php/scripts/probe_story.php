<?php

namespace WebDevMcp\Probe;

/** What happens in this request, and the file through which it is told. */
final class Story
{
    private const RECORDS_BYTES = 4_000_000;
    private const MOST_OF_A_KIND = ['sql' => 1000, 'ran' => 1000, 'log' => 100, 'outgoing' => 100, 'watched' => 100];
    private const MOST_OF_OTHERS = 30;

    /** @var array{mocks?: list<array>, trace?: bool, watches?: list<array>} */
    public static array $orders = [];
    /** The frames of the function that was given the request. */
    public static ?array $handler = null;
    /** @var list<callable(int): void> Told the status before each record, so that they can add what had to wait for it. */
    public static array $endings = [];
    /** How many of the app's log lines were errors. */
    public static int $errorsLogged = 0;
    /** @var ?callable(): int Counts the lines of a logger that is only read as the request ends. */
    public static $unreadLogs;
    /** Whether the request is there to change something. */
    public static bool $isWrite = false;
    /** Set by what it changes other than through SQL, and by a save that found nothing to write. */
    public static bool $hasActed = false;
    /** Set while code runs that the app did not ask for. */
    public static bool $isMuted = false;

    private static ?array $request = null;
    private static array $events = [];
    private static array $counts = [];
    private static int $dropped = 0;
    private static int $logged = 0;
    private static bool $isWritten = false;

    /** Not before the app sets up its autoloader: a static file has no story. */
    public static function begin(): void
    {
        if (self::$request) {
            return;
        }
        self::$request = [
            'id' => bin2hex(random_bytes(6)),
            'time' => round($_SERVER['REQUEST_TIME_FLOAT'] * 1000),
            'method' => $_SERVER['REQUEST_METHOD'],
            'url' => substr($_SERVER['REQUEST_URI'], 0, 1000),
        ];
        self::$isWrite = !\in_array(self::$request['method'], ['GET', 'HEAD', 'OPTIONS'], true);
        self::readOrders();
        header_register_callback(listener(self::sign(...)));
        // From inside a shutdown function, ours comes after the app's, which report fatal errors.
        register_shutdown_function(static fn () => register_shutdown_function(listener(self::flush(...))));
        Loader::start();
    }

    /** Begins a piece of background work in a process that lives on. */
    public static function beginJob(): void
    {
        [self::$events, self::$counts] = [[], []];
        self::readOrders();
    }

    public static function file(string $name): string
    {
        return (get_cfg_var('web_dev_mcp.folder') ?: throw new \LogicException('No folder')).'/'.$name;
    }

    /** Whether an event of this kind would be kept. One that would not is counted. */
    public static function takes(string $kind): bool
    {
        if (self::$isMuted) {
            return false;
        }
        self::$counts[$kind] = (self::$counts[$kind] ?? 0) + 1;
        $hasRoom = self::$counts[$kind] <= (self::MOST_OF_A_KIND[$kind] ?? self::MOST_OF_OTHERS);
        self::$dropped += (int) !$hasRoom;

        return $hasRoom;
    }

    public static function has(string $kind): bool
    {
        return isset(self::$counts[$kind]);
    }

    /** Gives the event, which can be filled in until it is written. A closure is called only if there is room. */
    public static function add(string $kind, array|\Closure $fields): ?object
    {
        return self::takes($kind) ? self::$events[] = (object) (['kind' => $kind] + (\is_array($fields) ? $fields : $fields())) : null;
    }

    public static function log(string $level, string $text): void
    {
        ++self::$logged;
        $levels = ['debug' => 'debug', 'info' => 'info', 'notice' => 'info', 'warning' => 'warn'];
        $level = $levels[strtolower($level)] ?? 'error';
        self::$errorsLogged += (int) ('error' === $level);
        self::add('log', ['level' => $level, 'text' => substr($text, 0, 500)]);
    }

    /** Takes and gives the result of a call that logs past the framework. */
    public static function sawLog(mixed $result): mixed
    {
        ++self::$logged;

        return $result;
    }

    /** How many lines the app has logged. */
    public static function logged(): int
    {
        return self::$logged + (self::$unreadLogs ? (int) safely(self::$unreadLogs) : 0);
    }

    public static function hasActed(): bool
    {
        return self::$hasActed || Sql::$writes;
    }

    /** @param array{values?: array, expected?: bool} $more */
    public static function refused(string $message, array $frames, array $more = []): void
    {
        self::add('refused', ['message' => substr($message, 0, 400), 'frames' => $frames] + $more);
    }

    /** @param array<string, string> $messages By field. */
    public static function invalid(array $messages, array $frames, string $lead = 'validation refused'): void
    {
        $fields = array_map(static fn ($field, $text) => ltrim("{$field} ({$text})"), array_keys($messages), $messages);
        $rest = array_keys(\array_slice($messages, 3, null, true));
        self::refused("{$lead} ".implode(', ', [...\array_slice($fields, 0, 3), ...$rest]), $frames);
    }

    public static function announce(string $message, bool $isAct = true): void
    {
        self::$hasActed = self::$hasActed || $isAct;
        self::add('announced', static fn () => ['message' => substr($message, 0, 300), 'frames' => Frames::here()]);
    }

    public static function unobserved(string $what): void
    {
        self::add('unobserved', ['what' => $what]);
    }

    public static function exception(\Throwable $error): void
    {
        Catches::report($error) && self::thrown(Catches::describe($error));
    }

    /** Written at once, so that it is known before the log's account of it. */
    public static function thrown(array $description): void
    {
        if (self::takes('exception')) {
            self::write(['time' => round(microtime(true) * 1000), 'events' => [['kind' => 'exception'] + $description]] + (self::$request ?? []));
        }
    }

    public static function flush(): void
    {
        $status = (int) http_response_code();
        foreach (self::$endings as $ending) {
            safely($ending, $status);
        }
        if (!self::$events && (self::$isWritten || !self::$request)) {
            return;
        }
        $now = microtime(true) * 1000;
        $about = self::$request
            ? self::$request + ['status' => $status, 'handler' => self::$handler, 'ms' => self::$isWritten ? null : round(max(0, $now - self::$request['time']), 1)]
            : ['time' => round($now)];
        $record = $about + ['events' => self::$events, 'dropped' => self::$dropped];
        [self::$events, self::$dropped] = [[], 0];
        self::$isWritten = self::write($record) || self::$isWritten;
    }

    private static function readOrders(): void
    {
        $file = self::file('orders.json');
        clearstatcache();
        $orders = is_file($file) ? json_decode(file_get_contents($file), true, flags: \JSON_THROW_ON_ERROR) : [];
        $isWhole = static fn (array $watch) => isset($watch['id'], $watch['file'], $watch['relative'], $watch['line'], $watch['expressions']);
        self::$orders = ['watches' => array_filter($orders['watches'] ?? [], $isWhole)] + $orders;
    }

    /** Runs as the headers are about to go out. */
    private static function sign(): void
    {
        self::flush();
        if (!self::$isWritten) {
            return;
        }
        header('Server-Timing: wdm;desc='.self::$request['id'], false);
        if (preg_grep('/^Access-Control-Allow-Origin:/i', headers_list())) {
            header('Access-Control-Expose-Headers: Server-Timing', false);
        }
    }

    private static function write(array $record): bool
    {
        // With JSON_THROW_ON_ERROR, json_last_error() stays the app's.
        $line = json_encode($record, \JSON_THROW_ON_ERROR | \JSON_INVALID_UTF8_SUBSTITUTE | \JSON_UNESCAPED_SLASHES)."\n";

        return Loader::aside(static function () use ($line): bool {
            $file = self::file('records.jsonl');
            clearstatcache();
            $size = filesize($file);
            $isNew = false === $size || ($size > self::RECORDS_BYTES && rename($file, "{$file}.1"));
            $isWritten = false !== file_put_contents($file, $line, \FILE_APPEND);
            if ($isNew) {
                // A container's web server and its workers may be different users. The folder above is private.
                chmod($file, 0o666);
            }

            return $isWritten;
        });
    }
}
