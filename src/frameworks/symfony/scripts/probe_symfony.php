<?php

namespace WebDevMcp\Probe {
    use Symfony\Component\Form\FormInterface;
    use Symfony\Component\HttpKernel\Exception\HttpExceptionInterface;
    use Symfony\Component\HttpKernel\KernelInterface;
    use Symfony\Component\Security\Core\Exception\AccessDeniedException;
    use Symfony\Component\Security\Core\Exception\InvalidCsrfTokenException;
    use Symfony\Component\Validator\ConstraintViolationListInterface;
    use Symfony\Component\Validator\Exception\ValidationFailedException;

    /** Nothing is added to the container, whose compiled form is kept in the app. */
    final class Symfony
    {
        private const CSRF = 'the CSRF check refused it: the token is missing, or not that of the session';

        /** @var list<callable(int): void> Each tells a refusal, if the status shows that it was one. */
        private static array $doubts = [];
        private static array $denyingVoter = [];

        public static function attach(): void
        {
            if (\PHP_SAPI === 'cli') {
                return;
            }
            Frames::$notOwn = '~^public/index\.php$|^var/~';
            Frames::$template = self::templateAt(...);
            Calls::$methods = ['isValid', 'validate', 'isCsrfTokenValid'];
            Calls::$onResult = self::checked(...);
            Classes::when('Symfony\Component\HttpKernel\Event\RequestEvent', static function (): void {
                $objects = array_column(debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS), 'object');
                self::listen(current(array_filter($objects, static fn (object $one) => $one instanceof KernelInterface))->getContainer());
            });
            Clients::attach();
        }

        private static function listen(object $container): void
        {
            $events = $container->get('event_dispatcher');
            $on = static fn (string $event, callable $work, int $priority = 0) => $events->addListener($event, listener($work), $priority);
            Trace::$isOn = true;
            // The container includes the classes of its services itself, most of them as it makes the controller.
            Loader::hasOrders() ? Loader::open('services') : $on('kernel.request', static fn () => Loader::open('services'), -4096);
            $on('kernel.controller', static function (object $event): void {
                if (null === Story::$handler) {
                    Story::$handler = Frames::ofFunction($event->getController());
                    [$controller, $others] = [$event->getController(), $event->getRequest()->attributes->keys()];
                    self::$doubts[] = static fn () => ($_GET || $_POST) && !Story::has('refused') && Fields::checkGlobals($controller, $others);
                }
            }, 4096);
            $on('kernel.controller_arguments', static function () use ($container): void {
                Loader::hasOrders() || Loader::close('services');
                self::followLog($container);
            }, 4096);
            $on('kernel.response', static fn () => Loader::close('services'), 4096);
            // The firewall, at 1, turns a denial into a redirect or another exception. The logger is at 0.
            $on('kernel.exception', static fn (object $event) => self::thrown($event->getThrowable()), 2);
            $on('debug.security.authorization.vote', static function (object $event): void {
                self::$denyingVoter = ($event->getVote() < 0 ? Frames::ofFunction([$event->getVoter(), 'voteOnAttribute']) : []) ?: self::$denyingVoter;
            });
            $on('Symfony\Component\Mailer\Event\SentMessageEvent', static fn () => Story::announce('sent a mail'));
            $on('Symfony\Component\Messenger\Event\SendMessageToTransportsEvent', static fn (object $event) => Story::announce('queued '.$event->getEnvelope()->getMessage()::class));
            Story::$endings[] = static function (int $status): void {
                array_map(static fn (callable $tell) => $tell($status), array_splice(self::$doubts, 0));
            };
            if ($container->has('doctrine')) {
                array_map(SymfonyDoctrine::watch(...), $container->get('doctrine')->getConnections());
            }
        }

        private static function followLog(object $container): void
        {
            static $isFollowed = false;
            ['services' => $public, 'privates' => $private] = Values::properties($container);
            $logger = $public['monolog.logger'] ?? $private['monolog.logger'] ?? null;
            if (!$isFollowed && $isFollowed = $logger instanceof \Monolog\Logger) {
                $logger->pushProcessor(static function (mixed $record): mixed {
                    safely(static fn () => Story::log($record['level_name'], $record['message']));

                    return $record;
                });
            }
        }

        private static function thrown(\Throwable $error): void
        {
            Loader::close('services');
            $cause = $error->getPrevious();
            $frames = Frames::thrown($error);
            $status = $error instanceof HttpExceptionInterface ? $error->getStatusCode() : 500;
            if ($error instanceof InvalidCsrfTokenException) {
                Story::refused(self::CSRF, $frames);
            } elseif ($error instanceof AccessDeniedException) {
                [$what, $frames] = [implode(', ', array_filter($error->getAttributes(), is_string(...))), [...self::$denyingVoter, ...$frames]];
                // One who is not logged in is sent to the login page.
                self::$doubts[] = static fn (int $status) => 403 === $status && Story::refused('authorisation refused '.($what ? "\"{$what}\"" : 'it'), $frames);
            } elseif ($status < 500 && $cause instanceof ValidationFailedException) {
                Story::invalid(self::messagesOf($cause->getViolations()), $frames);
            } elseif (404 === $status && preg_match('/^"(.+?)" object not found by/', $error->getMessage(), $match)) {
                Story::refused('no '.shortName($match[1]).' was found', []);
            } elseif ($status < 500) {
                $frames && $status >= 400 && Story::refused(rtrim("aborted with {$status}: {$error->getMessage()}", ': '), $frames);
            } elseif (!$error instanceof \Symfony\Component\Security\Core\Exception\ExceptionInterface) {
                Story::exception($error);
            }
        }

        /** The app has asked a form, the validator or the CSRF check. */
        private static function checked(mixed $result, string $method, mixed $receiver): void
        {
            if ('isCsrfTokenValid' === $method && false === $result) {
                Story::refused(self::CSRF, Frames::here());
            } elseif ('isValid' === $method && false === $result && $receiver instanceof FormInterface) {
                $messages = [];
                foreach ($receiver->getErrors(true) as $error) {
                    $messages[$error->getOrigin()?->getName() ?? ''] ??= $error->getMessage();
                }
                Story::invalid($messages, Frames::here());
            } elseif ($result instanceof ConstraintViolationListInterface && \count($result) > 0) {
                [$messages, $frames] = [self::messagesOf($result), Frames::here()];
                self::$doubts[] = static fn (int $status) => 4 === intdiv($status, 100) && Story::invalid($messages, $frames);
            }
        }

        private static function messagesOf(iterable $violations): array
        {
            $messages = [];
            foreach ($violations as $violation) {
                $messages[$violation->getPropertyPath()] ??= (string) $violation->getMessage();
            }

            return $messages;
        }

        private static function templateAt(string $file, int $line, string $class): ?array
        {
            if (!str_starts_with($class, '__TwigTemplate_')) {
                return null;
            }
            $template = (new \ReflectionClass($class))->newInstanceWithoutConstructor();
            $path = $template->getSourceContext()->getPath();
            foreach ($path && Frames::isOwn($path) ? $template->getDebugInfo() : [] as $compiled => $source) {
                if ($compiled <= $line) {
                    return [$path, $source];
                }
            }

            return null;
        }
    }
}

namespace Symfony\Component\HttpKernel\Log {
    /** The logger of an app without Monolog writes with this. */
    function error_log(string $message, mixed ...$rest): bool
    {
        if (\PHP_SAPI !== 'cli' && preg_match('/^\[(\w+)\] (.*)/s', $message, $match)) {
            \WebDevMcp\Probe\Story::log($match[1], $match[2]);
        }

        return \error_log($message, ...$rest);
    }
}
