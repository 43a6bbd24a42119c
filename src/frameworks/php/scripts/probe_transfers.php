<?php

namespace WebDevMcp\Probe {
    /** The calls of Symfony's HttpClient, which gives them to a curl multi handle and reads them when it is asked to. */
    final class Transfers
    {
        /** @var ?array<int, array{\CurlHandle, Outgoing}> */
        private static ?array $open = null;

        public static function begin(\CurlHandle $handle, mixed $method): void
        {
            if (null === self::$open) {
                self::$open = [];
                Story::$endings[] = static fn () => array_map(self::settle(...), array_column(self::$open, 0));
            }
            $call = new Outgoing(\is_string($method) ? $method : null, (string) curl_getinfo($handle, \CURLINFO_EFFECTIVE_URL));
            if ($call->stops()) {
                // curl refuses this before it looks up a name.
                curl_setopt($handle, \CURLOPT_URL, 'stopped-by-a-mock://localhost');
            } else {
                self::$open[spl_object_id($handle)] = [$handle, $call];
            }
        }

        public static function end(\CurlHandle $handle): void
        {
            self::settle($handle);
            unset(self::$open[spl_object_id($handle)]);
        }

        /** Tells it if its outcome is known. One that the app cancels has none. */
        private static function settle(\CurlHandle $handle): void
        {
            $call = self::$open[spl_object_id($handle)][1] ?? null;
            $status = curl_getinfo($handle, \CURLINFO_RESPONSE_CODE);
            if ($call && ($status >= 200 || curl_errno($handle))) {
                unset(self::$open[spl_object_id($handle)]);
                $status >= 200 ? $call->answered($status, '') : $call->failed(curl_error($handle) ?: curl_strerror(curl_errno($handle)));
            }
        }
    }
}

namespace Symfony\Component\HttpClient\Response {
    use WebDevMcp\Probe\Transfers;

    use function WebDevMcp\Probe\safely;

    /** The response's constructor has the method as its fifth argument. */
    function curl_multi_add_handle(\CurlMultiHandle $multi, \CurlHandle $handle): int
    {
        safely(Transfers::begin(...), $handle, debug_backtrace(0, 2)[1]['args'][4] ?? null);

        return \curl_multi_add_handle($multi, $handle);
    }

    function curl_multi_remove_handle(\CurlMultiHandle $multi, \CurlHandle $handle): int
    {
        safely(Transfers::end(...), $handle);

        return \curl_multi_remove_handle($multi, $handle);
    }
}
