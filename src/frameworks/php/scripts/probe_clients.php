<?php

namespace WebDevMcp\Probe;

use Stripe\ApiRequestor;
use Stripe\Exception\ApiConnectionException;
use Stripe\HttpClient\ClientInterface;
use Stripe\HttpClient\CurlClient;

/** HTTP clients that an app of any framework may use. */
final class Clients
{
    public static function attach(): void
    {
        Classes::when('GuzzleHttp\Handler\EasyHandle', static fn () => Outgoing::noteClient("a library's own Guzzle client"));
        foreach (['NativeResponse', 'AmpResponse', 'AmpResponseV4', 'AmpResponseV5'] as $name) {
            Classes::when("Symfony\\Component\\HttpClient\\Response\\{$name}", static fn () => Outgoing::noteClient("Symfony's HttpClient without curl"));
        }
        Classes::when('Symfony\Component\HttpClient\Internal\CurlClientState', static fn () => class_exists(Transfers::class));
        Classes::when(ApiRequestor::class, self::watchStripe(...));
    }

    private static function watchStripe(): void
    {
        // A method that does not fit its interface is a fatal error.
        if ((new \ReflectionMethod(ClientInterface::class, 'request'))->hasReturnType() || 1 !== \count(get_class_methods(ClientInterface::class))) {
            Outgoing::noteClient("this version of Stripe's SDK");

            return;
        }
        ApiRequestor::setHttpClient(new class implements ClientInterface {
            /** @return array */
            public function request(...$args)
            {
                $call = new Outgoing(strtoupper($args[0]), $args[1]);
                try {
                    $reply = match (true) {
                        $call->isAborted => throw new ApiConnectionException(Outgoing::ABORTED),
                        null !== $call->reply => [$call->reply['body'], $call->reply['status'], []],
                        default => CurlClient::instance()->request(...$args),
                    };
                } catch (\Throwable $error) {
                    $call->failed($error->getMessage());
                    throw $error;
                }
                $call->answered((int) $reply[1], (string) $reply[0]);

                return $reply;
            }
        });
    }
}
