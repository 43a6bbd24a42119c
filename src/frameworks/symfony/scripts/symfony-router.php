<?php

// The router script of PHP's built-in server for a Symfony app. Symfony logs an exception without its trace, and without
// Monolog even without its folder, so this prints one in Monolog's form.

namespace WebDevMcp;

use Symfony\Component\HttpKernel\Exception\HttpExceptionInterface;
use Symfony\Component\HttpKernel\KernelInterface;
use Symfony\Component\Runtime\RunnerInterface;
use Symfony\Component\Runtime\SymfonyRuntime;

$requested = $_SERVER['DOCUMENT_ROOT'].rawurldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);
if (is_file($requested) && 'index.php' !== basename($requested)) {
    return false;
}

function report(\Throwable $thrown, KernelInterface $kernel): void
{
    $entries = [];
    for ($error = $thrown; $error; $error = $error->getPrevious()) {
        $isSource = fn (array $frame) => isset($frame['file']) && !str_starts_with($frame['file'], $kernel->getCacheDir());
        $entry = sprintf("[object] (%s(code: 0): %s at %s:%d)\n[stacktrace]\n", $error::class, $error->getMessage(), $error->getFile(), $error->getLine());
        foreach (array_filter($error->getTrace(), $isSource) as $index => $frame) {
            $entry .= "#{$index} {$frame['file']}({$frame['line']}): ".($frame['class'] ?? '').($frame['type'] ?? '')."{$frame['function']}()\n";
        }
        $entries[] = $entry;
    }
    $chain = str_replace('\\', '\\\\', implode("\n[previous exception] ", $entries));
    file_put_contents('php://stderr', '['.date('c')."] request.CRITICAL: Uncaught {\"exception\":\"{$chain}\"}\n");
}

/** Prints the errors that this request adds to Monolog's file, but for those that report() has printed. */
function forwardLog(string $file, bool $isWatched): void
{
    $start = is_file($file) ? filesize($file) : 0;
    register_shutdown_function(function () use ($file, $start, $isWatched) {
        $added = is_file($file) ? (string) file_get_contents($file, offset: $start, length: 8 << 20) : '';
        foreach (preg_split('/^(?=\[\d{4}-)/m', $added) as $entry) {
            $isError = preg_match('/^\S+ [\w.-]+\.(ERROR|CRITICAL|ALERT|EMERGENCY): (Uncaught PHP Exception)?/', $entry, $match);
            if ($isError && !($isWatched && isset($match[2]))) {
                file_put_contents('php://stderr', $entry);
            }
        }
    });
}

function watch(KernelInterface $kernel): void
{
    try {
        $kernel->boot();
    } catch (\Throwable $error) {
        report($error, $kernel);
        throw $error;
    }
    // After the firewall, which turns some exceptions into redirects, and before the error page.
    $kernel->getContainer()->get('event_dispatcher')->addListener('kernel.exception', function ($event) use ($kernel) {
        $error = $event->getThrowable();
        if (!$error instanceof HttpExceptionInterface || $error->getStatusCode() >= 500) {
            report($error, $kernel);
        }
    }, -1);
}

// Its parent can be loaded only once the app has set up its autoloader.
spl_autoload_register(function (string $class) {
    if (Runtime::class === $class) {
        class Runtime extends SymfonyRuntime
        {
            public function getRunner(?object $application): RunnerInterface
            {
                if ($application instanceof KernelInterface) {
                    watch($application);
                }

                return parent::getRunner($application);
            }
        }
    }
});

// Real variables win over .env, but this server passes none on.
$_ENV += getenv();
forwardLog(\dirname($_SERVER['DOCUMENT_ROOT']).'/var/log/dev.log', isset($_ENV['WATCH_SYMFONY_KERNEL']));
if (isset($_ENV['WATCH_SYMFONY_KERNEL'])) {
    $_SERVER['APP_RUNTIME'] = Runtime::class;
}
$_SERVER['SCRIPT_FILENAME'] = $_SERVER['DOCUMENT_ROOT'].\DIRECTORY_SEPARATOR.'index.php';
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';

require $_SERVER['SCRIPT_FILENAME'];
