<?php

namespace WebDevMcp\Probe {
    use CodeIgniter\Entity\Entity;
    use CodeIgniter\Events\Events;
    use CodeIgniter\Router\Router;

    final class Codeigniter
    {
        /** Fields of a form that are not meant for the model. */
        private const NO_FIELD = '/^_|csrf|confirm|^(?:id|created_at|updated_at|deleted_at|remember|terms|submit)$/';

        /** @var ?array{object, array} The validation that ran last, and its frames. */
        private static ?array $validation = null;
        private static array $discarded = [];
        private static array $connections = [];
        private static int $logsTold = 0;

        public static function attach(): void
        {
            if (\PHP_SAPI === 'cli') {
                return;
            }
            Frames::$notOwn = '~^public/index\.php$|^(?:system|writable|app/Views/errors)/~';
            Classes::when(Events::class, self::listen(...));
            Classes::when('CodeIgniter\Security\Exceptions\SecurityException', static function (): void {
                if (\in_array('verify', array_column(Frames::stack(), 'function'), true)) {
                    Story::refused('the CSRF check refused it: the token is missing, or not that of the session', []);
                }
            });
            Classes::when('CodeIgniter\Exceptions\PageNotFoundException', static function (): void {
                $frames = Frames::here();
                Story::$endings[] = static function (int $status) use (&$frames): void {
                    404 === $status && $frames && Story::refused('answered 404 by a PageNotFoundException', array_splice($frames, 0));
                };
            });
            Clients::attach();
        }

        /** A validation begins to run. It has no event, and forgets its errors when it is used again. */
        public static function validating(array $caller): void
        {
            if ('run' === ($caller['function'] ?? null)) {
                self::tellInvalid();
                self::$validation = [$caller['object'], Frames::here()];
            }
        }

        /** A model has found that it does not allow this field. */
        public static function discarding(mixed $field, array $caller): void
        {
            if (str_starts_with($caller['function'], 'doProtectFields') && !preg_match(self::NO_FIELD, $field)) {
                $isKey = Values::properties($caller['object'])['primaryKey'] === $field;
                $frames = Frames::here();
                if (!$isKey && $frames && \count(self::$discarded) < 20) {
                    $entry = &self::$discarded[implode(':', $frames[0])];
                    $entry = [shortName($caller['object']), $frames, [$field => true] + ($entry[2] ?? [])];
                }
            }
        }

        /** In place of curl_exec() in CURLRequest, which asks for the headers with the body. */
        public static function send(\CurlHandle $handle, array $options): string|bool
        {
            $call = new Outgoing($options[\CURLOPT_CUSTOMREQUEST] ?? 'GET', $options[\CURLOPT_URL] ?? '');
            if (!$call->reply && !$call->isAborted) {
                return $call->curl($handle, true);
            }
            if ($call->isAborted) {
                $call->failed(Outgoing::ABORTED);

                return false;
            }
            ['status' => $status, 'body' => $body, 'type' => $type] = $call->reply;
            $call->answered($status, $body);
            if ($status >= 400 && !empty($options[\CURLOPT_FAILONERROR])) {
                throw \CodeIgniter\HTTP\Exceptions\HTTPException::forCurlError('22', "The requested URL returned error: {$status}");
            }

            return "HTTP/1.1 {$status} Mocked\r\nContent-Type: {$type}\r\n\r\n{$body}";
        }

        private static function listen(): void
        {
            Sql::$internal = '~system/(?:Session|Cache|Validation|Database/(?:\w+/)?(?:Forge|Migration\w*|Connection))[/.]|codeigniter4/(?:shield|settings|queue)/~';
            Values::$contents = static fn (object $object, array $properties) => $object instanceof Entity
                ? array_filter($properties['attributes'], static fn (string|int $name) => !isset($properties['casts'][$name])
                    && !\in_array($name, $properties['dates'], true) && !method_exists($object, 'get'.str_replace('_', '', $name)), \ARRAY_FILTER_USE_KEY)
                : null;
            Events::on('DBQuery', listener(self::queried(...)), 0);
            Events::on('email', listener(static fn (array $mail) => Story::announce('sent the mail '.Values::text($mail['subject'] ?? ''))), 0);
            Events::on('pre_system', listener(static function (): void {
                Trace::$isOn = true;
                Loader::expect(APPPATH.'Config/Routes.php', true);
            }), \PHP_INT_MAX);
            $own = set_exception_handler(static function (\Throwable $error) use (&$own): void {
                $isRefusal = $error instanceof \CodeIgniter\Exceptions\HTTPExceptionInterface && $error->getCode() >= 300 && $error->getCode() < 500;
                $isRefusal || safely(Story::exception(...), $error);
                $own ? $own($error) : throw $error;
            });
            Story::$endings[] = self::end(...);
            Story::$unreadLogs = static fn () => \count(self::shared()['logger']->logCache ?? []) - self::$logsTold;
        }

        /** The services that have been made so far. */
        private static function shared(): array
        {
            return (new \ReflectionProperty(\CodeIgniter\Config\BaseService::class, 'instances'))->getValue();
        }

        private static function queried(object $query): void
        {
            [$db, $text] = [$query->db, $query->getQuery()];
            if (!isset(self::$connections[spl_object_id($db)])) {
                self::$connections[spl_object_id($db)] = true;
                Sql::connected($db->DBDriver, $db->database, $db->hostname, $db->port, $db->username, $db->password);
            }
            // A failed statement is given no duration.
            $hasFailed = false === $db->resultID && 0.0 === (float) $query->getDuration(9);
            // PostgreSQL's errors have no code, and SQLite has a message where there is no error.
            $error = $hasFailed ? (0 !== $db->error()['code'] && $db->error()['message'] ? $db->error()['message'] : 'see the log') : null;
            $isCounted = !$hasFailed && $db->getLastQuery() === $query && Sql::isWrite($text);
            Sql::ran($db->DBDriver, $text, [], 1000 * (float) $query->getDuration(6), $isCounted ? $db->affectedRows() : null, $error, native: static fn () => $db->connID);
        }

        private static function tellInvalid(): void
        {
            [[$validation, $frames], self::$validation] = [self::$validation ?? [null, []], null];
            if ($errors = $validation?->getErrors()) {
                Story::invalid($errors, $frames);
            }
        }

        private static function end(): void
        {
            self::tellInvalid();
            foreach (array_splice(self::$discarded, 0) as [$model, $frames, $fields]) {
                Story::refused("{$model} discarded ".implode(', ', array_reverse(array_keys($fields))).': not in $allowedFields', $frames);
            }
            $shared = self::shared();
            foreach (\array_slice($shared['logger']->logCache ?? [], self::$logsTold) as ['level' => $level, 'msg' => $text]) {
                ++self::$logsTold;
                Story::log($level, $text);
            }
            if (($shared['router'] ?? null) instanceof Router && $controller = $shared['router']->controllerName()) {
                $isRouted = $controller instanceof \Closure || class_exists($controller, false) || $shared['router']->getMatchedRoute();
                $handler = $controller instanceof \Closure ? $controller : [$controller, $shared['router']->methodName()];
                if ($isRouted && null === Story::$handler) {
                    Story::$handler = Frames::ofFunction($handler);
                    ($_GET || $_POST) && !Story::has('refused') && Fields::checkGlobals($handler);
                }
            }
        }
    }
}

namespace CodeIgniter\Autoloader {
    use WebDevMcp\Probe\Classes;
    use WebDevMcp\Probe\Loader;

    function spl_autoload_register(mixed ...$args): bool
    {
        return Classes::register(...$args);
    }

    /** The locator has found a helper, which is then included. */
    function is_file(string $path): bool
    {
        return \is_file(str_ends_with($path, '_helper.php') ? Loader::expect($path, true) : $path);
    }
}

namespace CodeIgniter\View {
    function is_file(string $path): bool
    {
        return \is_file(\WebDevMcp\Probe\Loader::expect($path));
    }
}

namespace CodeIgniter\Validation {
    function helper(mixed $names): void
    {
        $stack = debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 2);
        \PHP_SAPI === 'cli' || \WebDevMcp\Probe\safely(\WebDevMcp\Probe\Codeigniter::validating(...), $stack[1]);
        \helper($names);
    }
}

namespace CodeIgniter {
    function in_array(mixed $needle, array $haystack, bool $strict = false): bool
    {
        $isIn = \in_array($needle, $haystack, $strict);
        if (!$isIn && \PHP_SAPI !== 'cli') {
            $stack = debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 2);
            \WebDevMcp\Probe\safely(\WebDevMcp\Probe\Codeigniter::discarding(...), $needle, $stack[1]);
        }

        return $isIn;
    }
}

namespace CodeIgniter\HTTP {
    function curl_exec(\CurlHandle $handle): string|bool
    {
        $options = debug_backtrace(0, 2)[1]['args'][0] ?? null;

        return \PHP_SAPI !== 'cli' && \is_array($options) ? \WebDevMcp\Probe\Codeigniter::send($handle, $options) : \curl_exec($handle);
    }
}

namespace CodeIgniter\Commands\Server {
    /** `spark serve` starts another PHP, with the router script as its last argument. */
    function passthru(string $command, ?int &$status = null): ?bool
    {
        foreach ([SYSTEMPATH.'rewrite.php', SYSTEMPATH.'Commands/Server/rewrite.php'] as $router) {
            if (str_ends_with($command, escapeshellarg($router))) {
                putenv(\WebDevMcp\Probe\ROUTER_VARIABLE."={$router}");
                $command = substr($command, 0, -\strlen(escapeshellarg($router))).escapeshellarg(\WebDevMcp\Probe\ROUTER);
            }
        }

        return \passthru($command, $status);
    }
}
