<?php

namespace WebDevMcp\Probe;

/** Calls in the app's own code that no library tells of. */
final class Calls
{
    /** @var array<string, string> Global functions, and the methods of ours that are called in their place. */
    public static array $functions = ['curl_exec' => 'Outgoing::rawCurl'];
    /** @var array<string, string> Global functions, and the methods of ours that take and give their result, with a literal first argument and whether that is the only one. */
    public static array $wrapped = ['error_log' => 'Story::sawLog', 'syslog' => 'Story::sawLog'];
    /** @var list<string> The methods whose results $onResult is told, with the variable that the call began with. */
    public static array $methods = [];
    /** @var ?callable(mixed, string, mixed): void */
    public static $onResult;

    /** Takes and gives the result of such a method, or a new object whose class is called …Client. */
    public static function saw(mixed $result, ?string $method = null, mixed $receiver = null): mixed
    {
        if ($method && self::$onResult) {
            safely(self::$onResult, $result, $method, $receiver);
        } elseif ($result instanceof \GuzzleHttp\Client) {
            safely(Outgoing::watchGuzzle(...), $result);
        }

        return $result;
    }
}
