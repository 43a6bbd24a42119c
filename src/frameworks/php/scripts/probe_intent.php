<?php

namespace WebDevMcp\Probe;

/** Tells a request that is to change something from one that posts a question, of which no write is to be expected. */
final class Intent
{
    private const ASKING = '/^(?!save|store|create|add|update|delete|send|accept)(?:.*[-_])?(?:search|filter|preview|quote|estimate|calculate|lookup|suggest|autocomplete|simulate|validate)(?![a-z])/';
    private const TRIALS = ['preview', 'dry_run', 'dryRun'];

    /** By its method, the end of its path, and its button or checkbox. */
    public static function isToChange(): bool
    {
        if (!Story::$isWrite) {
            return false;
        }
        $action = strtolower(preg_replace('/(?<=[a-z])(?=[A-Z])/', '_', basename(explode('?', $_SERVER['REQUEST_URI'])[0])));
        $sent = $_POST + $_GET;
        $isTrial = array_filter(self::TRIALS, static fn (string $name) => !\in_array($sent[$name] ?? '0', ['0', 'false'], true));

        return !preg_match(self::ASKING, $action) && !$isTrial && 'preview' !== ($sent['action'] ?? null);
    }
}
