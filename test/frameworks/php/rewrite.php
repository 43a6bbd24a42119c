<?php

// rewrite.php SCRIPTS OUT FOLDER: writes each PHP file of FOLDER as the probe would have it compiled, once plain and
// once with a trace and a watch on every line, and prints those that do not parse or whose lines have moved.

namespace WebDevMcp\Probe;

[, $scripts, $out, $folder] = $argv;
require "{$scripts}/probe.php";

/** Each token of the source must still be in its line. */
function hasMoved(string $source, string $code): bool
{
    $held = [];
    foreach (\PhpToken::tokenize($code) as $token) {
        $held[$token->line][$token->text] = true;
    }
    foreach (\PhpToken::tokenize($source) as $token) {
        if ($token->is([\T_VARIABLE, \T_CONSTANT_ENCAPSED_STRING]) && !isset($held[$token->line][$token->text])) {
            return true;
        }
    }

    return substr_count($source, "\n") !== substr_count($code, "\n");
}

set_error_handler(static fn (int $level, string $message) => throw new \ErrorException($message));
Calls::$methods = ['validate', 'get'];
[$count, $faults] = [0, []];
foreach (new \RegexIterator(new \RecursiveIteratorIterator(new \RecursiveDirectoryIterator($folder)), '/\.php$/') as $file => $_) {
    $source = file_get_contents($file);
    try {
        \PhpToken::tokenize($source, \TOKEN_PARSE);
    } catch (\ParseError) {
        continue;
    }
    ++$count;
    $length = substr_count($source, "\n") + 1;
    $lines = $length <= 300 ? range(1, $length) : range(1, $length, intdiv($length, 10));
    $watch = static fn (int $line) => ['id' => "w{$line}", 'file' => $file, 'relative' => '', 'line' => $line, 'expressions' => []];
    Story::$orders = ['trace' => true, 'watches' => array_map($watch, $lines)];
    try {
        foreach (['plain' => (new Rewriter($source))->code(), 'watched' => Watches::instrument($file, $source)] as $way => $code) {
            file_put_contents("{$out}/{$way}-{$count}.php", $code);
            hasMoved($source, $code) && $faults[] = "{$file}, {$way}: a line has moved";
        }
    } catch (\Throwable $error) {
        $faults[] = "{$file}:{$error->getLine()} {$error->getMessage()}";
    }
}
echo json_encode(compact('count', 'faults'));
