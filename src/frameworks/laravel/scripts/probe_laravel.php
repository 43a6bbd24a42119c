<?php

namespace WebDevMcp\Probe;

use Illuminate\Container\Container;
use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Database\QueryException;
use Illuminate\Foundation\Console\ServeCommand;
use Illuminate\Http\Request;
use Illuminate\Support\Collection;

final class Laravel
{
    private const BOOTSTRAP = 'Illuminate\Foundation\Bootstrap\\';

    /** The function that the route, or Livewire, was to call. */
    private static mixed $handler = null;
    /** @var array<string, true> The files of the views that have been rendered. */
    private static array $views = [];

    public static function attach(): void
    {
        $command = \PHP_SAPI === 'cli' ? array_values(preg_grep('/^-/', $_SERVER['argv'] ?? [], \PREG_GREP_INVERT))[1] ?? '' : null;
        if ('serve' === $command) {
            Classes::when(self::BOOTSTRAP.'LoadConfiguration', self::wrapServer(...));
        } elseif (\in_array($command, [null, 'queue:work', 'horizon:work'], true)) {
            Frames::$notOwn = '~^(?:public/index\.php|server\.php|artisan)$|^bootstrap/cache/~';
            Frames::$boundary = '~Illuminate.Pipeline.Pipeline\.php$~';
            Calls::$functions['rescue'] = 'Laravel::rescue';
            Classes::when(self::BOOTSTRAP.'LoadConfiguration', static fn () => self::listen(Container::getInstance()));
            Clients::attach();
        }
    }

    /** In place of rescue() in the app's own code. */
    public static function rescue(callable $callback, mixed $rescue = null, mixed $report = true): mixed
    {
        ['file' => $location, 'line' => $line] = debug_backtrace(\DEBUG_BACKTRACE_IGNORE_ARGS, 1)[0] + ['file' => '', 'line' => 0];

        return \rescue($report ? $callback : static function () use ($callback, $location, $line) {
            try {
                return $callback();
            } catch (\Throwable $error) {
                safely(Catches::silenced(...), $error, compact('location', 'line'));
                throw $error;
            }
        }, $rescue, $report);
    }

    /** `artisan serve` starts another PHP, with few of its own variables. */
    private static function wrapServer(): void
    {
        array_push(ServeCommand::$passthroughVariables, 'PHP_INI_SCAN_DIR', ROUTER_VARIABLE, ...preg_grep('/^WEB_DEV_MCP_/', array_keys(getenv())));
        Container::getInstance()->extend(ServeCommand::class, static fn (object $own) => ServeCommand::class !== $own::class ? $own : new class extends ServeCommand {
            protected function serverCommand(): array
            {
                $command = parent::serverCommand();
                $_ENV[ROUTER_VARIABLE] = array_pop($command);

                return [...$command, ROUTER];
            }
        });
    }

    private static function listen(Container $app): void
    {
        $on = static fn (string $event, callable $work) => $app['events']->listen($event, listener($work));
        Values::$contents = self::contents(...);
        Catches::$onSeen = self::causeOf(...);
        LaravelSql::listen($on);
        LaravelModels::listen($on);
        LaravelFalses::listen($on);
        LaravelKeys::attach();
        Story::$isWrite && class_exists(LaravelSession::class);
        $app['events']->listen('eloquent.retrieved: *', LaravelReads::retrieved(...));
        Classes::when('Inertia\Response', static fn () => LaravelRouting::checkInertiaPage());
        $refusals = new LaravelRefusals($app, $on);

        $app->resolving(ExceptionHandler::class, listener(static function (object $handler) use ($refusals): void {
            // Laravel reads from a callback's type which exceptions it is for.
            $handler->reportable(static function (\Throwable $error): void {
                safely(Story::exception(...), $error);
            });
            $handler->renderable(static function (\Throwable $error) use ($refusals): void {
                safely($refusals->endedBy(...), $error);
            });
        }));
        $on('Illuminate\Foundation\Http\Events\RequestHandled', static function (object $event) use ($refusals): void {
            if ($error = $event->response->exception ?? null) {
                $event->response->getStatusCode() >= 500 ? Story::exception($error) : $refusals->endedBy($error);
            }
            $route = $event->request->route();
            if ($route?->parameters) {
                safely(LaravelRouting::checkBindings(...), $route);
            }
            $error || LaravelSql::tellUncommitted();
            if (self::$views && !Story::$isWrite && 200 === $event->response->getStatusCode()) {
                safely(LaravelViews::check(...), array_keys(self::$views));
            }
            safely(static fn () => $event->response->isSuccessful() && LaravelKeys::tellSessionSlips((string) $event->response->getContent(), array_keys(self::$views)));
            $refusals->answered($event->request, $event->response->getStatusCode(), self::$handler, (bool) self::$views);
        });
        $on('Illuminate\Log\Events\MessageLogged', static function (object $event): void {
            Story::log($event->level, \is_string($event->message) ? $event->message : Values::text($event->message));
            $error = $event->context['exception'] ?? null;
            if ($error instanceof \Throwable) {
                \in_array($event->level, ['error', 'critical', 'alert', 'emergency'], true) ? Story::exception($error) : Catches::report($error);
            }
        });
        $on('Illuminate\Routing\Events\RouteMatched', static fn (object $event) => self::handledBy($event->route->getAction('uses')));
        $app->resolving('Livewire\EventBus', listener(static fn (object $bus) => $bus->on('call', listener(static fn (object $component, string $method) => self::handledBy([$component, $method])))));
        $app->resolving('Illuminate\Http\Client\Factory', listener(static fn (object $http) => method_exists($http, 'globalMiddleware')
            ? $http->globalMiddleware(Outgoing::middleware(...))
            : Outgoing::noteClient("this version of Laravel's HTTP client")));
        $app->resolving('GuzzleHttp\Client', listener(static fn (object $client) => Outgoing::watchGuzzle($client)));
        self::followJobsAndMail($on);
        self::followFiles($on);
    }

    private static function handledBy(mixed $handler): void
    {
        if ($frames = Frames::ofFunction($handler)) {
            [self::$handler, Story::$handler] = [$handler, $frames];
        }
    }

    private static function followJobsAndMail(callable $on): void
    {
        $on('Illuminate\Mail\Events\MessageSent', static fn (object $event) => Story::announce('sent the mail '.Values::text($event->message->getSubject())));
        $on('Illuminate\Queue\Events\JobQueued', static fn (object $event) => Story::announce('queued '.(\is_object($event->job) ? $event->job::class : $event->job)));
        $on('Illuminate\Queue\Events\JobProcessed', static fn (object $event) => Story::announce("ran {$event->job->resolveName()}", false));
        $on('Illuminate\Queue\Events\JobFailed', static fn (object $event) => Story::announce("{$event->job->resolveName()} failed"));
        if (\PHP_SAPI === 'cli') {
            $on('Illuminate\Queue\Events\JobProcessing', static fn (object $event) => 'sync' === $event->connectionName || Story::beginJob());
            $on('Illuminate\Queue\Events\JobProcessed', static fn () => Story::flush());
            $on('Illuminate\Queue\Events\JobExceptionOccurred', static fn () => Story::flush());
        }
    }

    /** The app's files that no autoloader loads. */
    private static function followFiles(callable $on): void
    {
        Classes::when('Illuminate\Routing\RouteFileRegistrar', static fn () => Trace::$isOn || Loader::open('routes'));
        $on('bootstrapped: '.self::BOOTSTRAP.'BootProviders', static function (): void {
            Loader::close('routes');
            Trace::$isOn = true;
            Trace::$declaring = ['casts'];
        });
        $on('composing:*', static function (string $event, array $views): void {
            [$path, $engine] = [$views[0]->getPath(), $views[0]->getEngine()];
            self::$views[$path] = true;
            $compiler = method_exists($engine, 'getCompiler') ? $engine->getCompiler() : null;
            $file = $compiler?->getCompiledPath($path) ?? $path;
            if (!Frames::isOwn((string) realpath($path))) {
                $compiler && Frames::disown($file);
            } else {
                $compiler?->isExpired($path) ? Loader::open(realpath(\dirname($file)).\DIRECTORY_SEPARATOR.basename($file)) : Loader::expect($file);
            }
        });
    }

    /** Each view that an exception passes through wraps it once more. */
    private static function causeOf(\Throwable $error): ?\Throwable
    {
        if ($error instanceof QueryException) {
            LaravelSql::failed($error);
        }

        return str_ends_with($error::class, '\ViewException') ? $error->getPrevious() : null;
    }

    private static function contents(object $object, array $properties): ?array
    {
        return match (true) {
            $object instanceof Model => LaravelModels::contents($object, $properties),
            $object instanceof Collection => $properties['items'],
            $object instanceof Request => self::inputOf($object),
            default => null,
        };
    }

    /** `$request->name` reads the input, unless the request has such a public property, as it has `query`. */
    private static function inputOf(Request $request): array
    {
        [$input, $public] = [[], get_object_vars($request)];
        foreach (array_diff_key($request->request->all() + $request->query->all(), ['_token' => 1, '_method' => 1]) as $name => $value) {
            $input[\array_key_exists($name, $public) ? "input('{$name}')" : $name] = $value;
        }

        return $input;
    }
}
