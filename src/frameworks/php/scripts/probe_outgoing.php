<?php

namespace WebDevMcp\Probe;

use GuzzleHttp\Client;
use GuzzleHttp\Exception\ConnectException;
use GuzzleHttp\HandlerStack;
use GuzzleHttp\Promise\Create;
use GuzzleHttp\Psr7\Response;
use GuzzleHttp\Psr7\Utils;

/** One HTTP call of the server's, with the mock that fits it. */
final class Outgoing
{
    public const ABORTED = 'aborted by a mock';

    /** @var ?array{status: int, body: string, type: string} */
    public ?array $reply = null;
    public bool $isAborted = false;

    private static int $underWay = 0;
    private readonly int $start;
    private readonly array $frames;

    /** Waits for as long as the mock says. A null method fits any mock. */
    public function __construct(private readonly ?string $method, private readonly string $url)
    {
        $this->start = hrtime(true);
        $this->frames = safely(Frames::here(...)) ?? [];
        ++self::$underWay;
        foreach (array_reverse(Story::$orders['mocks'] ?? []) as $mock) {
            if ((null === $method || ($mock['method'] ?? $method) === $method) && self::fits($url, $mock['urlPattern'])) {
                usleep((int) (($mock['delayMs'] ?? 0) * 1000));
                $this->isAborted = !empty($mock['abort']);
                $this->reply = $this->isAborted ? null : self::replyOf($mock);
                break;
            }
        }
    }

    /** Told when an HTTP client has been loaded. */
    public static function noteClient(string $name): void
    {
        self::$underWay || Story::unobserved("outgoing calls through {$name}, which mocks do not reach either");
    }

    public function answered(int $status, string $body, ?string $timing = null): void
    {
        $this->end(['status' => $status, 'body' => $status >= 400 ? substr($body, 0, 500) : null, 'timing' => $timing ?: null]);
    }

    public function failed(string $failure): void
    {
        $this->end(['failure' => substr($failure, 0, 300)]);
    }

    public static function watchGuzzle(Client $client): void
    {
        $stack = Values::properties($client)['config']['handler'] ?? null;
        if ($stack instanceof HandlerStack) {
            $stack->remove(self::class);
            $stack->push(self::middleware(...), self::class);
        }
    }

    /** For Guzzle. */
    public static function middleware(callable $next): \Closure
    {
        return static function ($request, array $options) use ($next) {
            $call = new self($request->getMethod(), (string) $request->getUri());
            if ($call->reply && isset($options['sink'])) {
                Utils::streamFor(\is_string($options['sink']) ? Utils::tryFopen($options['sink'], 'w') : '')->write($call->reply['body']);
            }
            $promise = match (true) {
                $call->isAborted => Create::rejectionFor(new ConnectException(self::ABORTED, $request)),
                null !== $call->reply => Create::promiseFor(new Response($call->reply['status'], ['Content-Type' => $call->reply['type']], $call->reply['body'])),
                default => $next($request, $options),
            };

            return $promise->then(static function ($response) use ($call) {
                safely(static function () use ($call, $response): void {
                    [$status, $stream, $body] = [$response->getStatusCode(), $response->getBody(), ''];
                    if ($status >= 400 && $stream->isSeekable() && $stream->isReadable()) {
                        $position = $stream->tell();
                        $stream->rewind();
                        $body = $stream->read(500);
                        $stream->seek($position);
                    }
                    $call->answered($status, $body, $response->getHeaderLine('Server-Timing'));
                });

                return $response;
            }, static function ($reason) use ($call) {
                $call->failed($reason instanceof \Throwable ? $reason->getMessage() : 'rejected');

                return Create::rejectionFor($reason);
            });
        };
    }

    /** In place of curl_exec() in the app's own code. */
    public static function rawCurl(\CurlHandle $handle): string|bool
    {
        $call = new self(null, (string) curl_getinfo($handle, \CURLINFO_EFFECTIVE_URL));

        return $call->stops() ? false : $call->curl($handle);
    }

    /** A curl handle cannot be given a reply, so a mocked call only fails. True if this one has. */
    public function stops(): bool
    {
        $isMocked = $this->reply || $this->isAborted;
        $isMocked && $this->failed($this->reply ? "stopped, since curl cannot be given a mock's reply" : self::ABORTED);

        return $isMocked;
    }

    public function curl(\CurlHandle $handle, bool $hasHeaders = false): string|bool
    {
        $output = curl_exec($handle);
        $info = curl_getinfo($handle);
        $head = $hasHeaders ? substr((string) $output, 0, $info['header_size']) : '';
        preg_match_all('/^server-timing:(.*)/im', $head, $timings);
        $this->end(['method' => $this->method ?? $info['effective_method'] ?? 'curl'] + (false === $output
            ? ['failure' => curl_error($handle)]
            : ['status' => $info['http_code'], 'timing' => implode(',', $timings[1]), 'body' => $info['http_code'] >= 400 && \is_string($output) ? substr($output, \strlen($head), 500) : null]));

        return $output;
    }

    private function end(array $outcome): void
    {
        --self::$underWay;
        Story::add('outgoing', $outcome + [
            'method' => $this->method ?? 'curl',
            'url' => substr($this->url, 0, 1000),
            'ms' => round((hrtime(true) - $this->start) / 1e6, 1),
            'mocked' => $this->reply || $this->isAborted,
            'frames' => $this->frames,
        ]);
    }

    /** As src/protocol/mocks.ts has it. */
    private static function fits(string $url, string $pattern): bool
    {
        if (!str_contains($pattern, '*')) {
            return str_contains($url, $pattern);
        }
        preg_match('~^(\w+://)?(?:[^/@]*@)?([^/?#]*)([^?#]*)([^#]*)~', $url, $parts);
        [, $scheme, $host, $path, $query] = $parts;
        foreach ([$path ?: '/', ($path ?: '/').$query] as $tail) {
            foreach ([$scheme.$host.$tail, $host.$tail, $tail, substr($tail, 1)] as $text) {
                if (fnmatch(addcslashes($pattern, '\\?[]'), $text)) {
                    return true;
                }
            }
        }

        return false;
    }

    private static function replyOf(array $mock): ?array
    {
        $body = $mock['body'] ?? '';
        $guessed = preg_match('/^\s*(?:[[{"]|(?:null|true|false|-?[\d.]+)\s*$)/', $body) ? 'application/json' : (preg_match('/^\s*</', $body) ? 'text/html' : 'text/plain');

        return isset($mock['status']) || isset($mock['body'])
            ? ['status' => $mock['status'] ?? 200, 'body' => $body, 'type' => $mock['contentType'] ?? "{$guessed}; charset=utf-8"]
            : null;
    }
}
