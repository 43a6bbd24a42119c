<?php

namespace WebDevMcp\Probe;

/** Explains a request that was there to change something and changed nothing, by the condition that kept it from its write. */
final class Skips
{
    private const MOST = 10;

    /** @var list<array{message: string, frames: array, values: array, isReturn: bool, isMiddleware: bool}> */
    private static array $met = [];

    /** Stands in a condition, and so gives true. Without `$returnLine`, the write is in the branch that was not taken. It is 0 for a branch with several. */
    public static function met(int $line, string $write, int $writeLine, ?int $returnLine, array $variables): bool
    {
        if (\count(self::$met) < self::MOST && !Story::hasActed() && !Story::$isMuted) {
            $stack = debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 2);
            self::$met || Story::$endings[] = self::tell(...);
            safely(static fn () => self::$met[] = [
                'message' => null !== $returnLine
                    ? 'a condition held, so it returned'.($returnLine ? " at line {$returnLine}," : '')." before the {$write}() of line {$writeLine}"
                    : "a condition was false, so it skipped the {$write}() of line {$writeLine}",
                'frames' => array_replace_recursive(Frames::here(), [['line' => $line]]),
                'values' => Values::inLine($stack[0]['file'], $line, Values::scope($variables, $stack[1] ?? [])),
                'isReturn' => null !== $returnLine,
                'isMiddleware' => '$next' === $write,
            ]);
        }

        return true;
    }

    /** Whether the condition that will be told is in that line, or a few lines below it. */
    public static function follows(array $frames): bool
    {
        [$cause, $skip] = [$frames[0] ?? null, self::decisive()['frames'][0] ?? null];

        return $cause && $skip && $cause['location'] === $skip['location'] && \in_array($skip['line'] - $cause['line'], range(-2, 3), true);
    }

    /** The first early return, since the later ones follow from it. What runs around the handler decides nothing. */
    private static function decisive(): ?array
    {
        $handler = Story::$handler[0]['location'] ?? null;
        $own = array_filter(self::$met, static fn (array $one) => $one['isMiddleware'] || \in_array($handler, array_column($one['frames'], 'location'), true));

        return current(array_filter($own, static fn (array $one) => $one['isReturn'])) ?: current($own) ?: null;
    }

    private static function tell(int $status): void
    {
        [$skip, self::$met] = [self::decisive(), []];
        if ($skip && $status < 500 && !Story::hasActed() && !Story::has('refused') && !Story::has('exception') && ($skip['isMiddleware'] || Intent::isToChange())) {
            Story::$handler = $skip['isMiddleware'] ? [] : Story::$handler;
            Story::refused($skip['message'], $skip['frames'], ['values' => $skip['values']]);
        }
    }
}
