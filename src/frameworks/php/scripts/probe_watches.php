<?php

namespace WebDevMcp\Probe;

/** Tells the values at watched lines, just before each runs. */
final class Watches
{
    private const CONTROL = [\T_IF, \T_ELSEIF, \T_FOR, \T_FOREACH, \T_WHILE, \T_SWITCH, \T_CATCH, \T_DECLARE];
    private const BARE = [\T_ELSE, \T_DO, \T_TRY, \T_FINALLY];
    /** Nothing may be put before these. */
    private const FIXED = [
        \T_ELSE, \T_ELSEIF, \T_CATCH, \T_FINALLY, \T_CASE, \T_DEFAULT, \T_ENDIF, \T_ENDFOR, \T_ENDFOREACH, \T_ENDWHILE,
        \T_ENDSWITCH, \T_ENDDECLARE, \T_DECLARE, \T_USE, \T_CONST,
    ];
    private const BRANCHING = [
        \T_FUNCTION, \T_MATCH, '?', \T_COALESCE, \T_COALESCE_EQUAL, \T_BOOLEAN_AND, \T_BOOLEAN_OR, \T_LOGICAL_AND, \T_LOGICAL_OR,
        \T_NULLSAFE_OBJECT_OPERATOR,
    ];
    private const DECLARING = [\T_NAMESPACE, \T_FUNCTION, \T_CLASS, \T_INTERFACE, \T_TRAIT, \T_ENUM, \T_ABSTRACT, \T_FINAL, \T_READONLY, \T_ATTRIBUTE];

    /** @var array<string, string> By file. */
    private static array $headers = [];

    /** Says so where a file ran without the hooks that the orders ask for. */
    public static function start(): void
    {
        Story::$endings[] = static function (): void {
            foreach (get_included_files() as $file) {
                if (!isset(self::$headers[$file]) && self::in($file)) {
                    self::$headers[$file] = '';
                    Story::unobserved('watches in '.Frames::relative($file).', which a library loads in its own way');
                }
            }
        };
        foreach (Story::$orders['watches'] ?? [] as ['relative' => $name]) {
            if (preg_match('/\.(?:blade\.php|twig)$/', $name)) {
                Story::unobserved("watches in {$name}, which is compiled");
            }
        }
    }

    public static function in(string $file): array
    {
        // A container has the file elsewhere.
        $isHere = static fn (array $watch) => $watch['file'] === $file
            || (str_ends_with('/'.Frames::relative($file), "/{$watch['relative']}") && \in_array(realpath($watch['file']), [false, $file], true));

        return array_filter(Story::$orders['watches'] ?? [], $isHere);
    }

    /** A file's code, with all that the orders ask for. */
    public static function instrument(string $file, string $source): string
    {
        $rewriter = new Rewriter($source, !empty(Story::$orders['trace']));
        $watches = self::in($file);
        $placed = array_filter($watches, static fn (int $index) => self::place($rewriter, $index, $watches[$index]['line'], $watches[$index]['expressions']), \ARRAY_FILTER_USE_KEY);
        $code = $rewriter->code();
        foreach (isset(self::$headers[$file]) ? [] : $watches as $index => $watch) {
            isset($placed[$index])
                ? Story::add('watched', ['watch' => $watch['id']])
                : Story::unobserved('the watch at '.Frames::relative($file).":{$watch['line']}, where no statement begins");
        }
        self::$headers[$file] = $rewriter->header;

        return $code;
    }

    public static function hit(int $index, array $variables): bool
    {
        $stack = debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 2);
        safely(static fn () => Story::add('watched', static function () use ($index, $variables, $stack): array {
            ['id' => $id, 'line' => $line, 'expressions' => $expressions] = Story::$orders['watches'][$index];
            [$file, $caller] = [$stack[0]['file'], $stack[1] ?? []];
            $evaluate = static fn (string $code) => self::evaluate(self::$headers[$file]."return {$code}\n;", $variables, $caller);
            $values = $expressions
                ? array_combine($expressions, array_map($evaluate, $expressions))
                : Values::inLine($file, $line, Values::scope($variables, $caller));

            return ['watch' => $id, 'values' => $values];
        }));

        return false;
    }

    private static function evaluate(string $code, array $variables, array $caller): string
    {
        Story::$isMuted = true;
        set_error_handler(static fn (int $level, string $message) => throw new \ErrorException($message));
        ob_start();
        try {
            return Values::text(\Closure::bind(evaluator(), $caller['object'] ?? null, $caller['class'] ?? null)($code, $variables));
        } catch (\Throwable $error) {
            return 'threw '.shortName($error).': '.substr($error->getMessage(), 0, 150);
        } finally {
            ob_end_clean();
            restore_error_handler();
            Story::$isMuted = false;
        }
    }

    /** At the first statement that begins in the line, or else at the function or the statement that the line is part of. */
    private static function place(Rewriter $rewriter, int $index, int $line, array $expressions): bool
    {
        $tokens = $rewriter->tokens;
        $hook = 'if ('.Rewriter::OURS."Watches::hit({$index}, \\get_defined_vars())) {}";
        if ($open = self::bodyThatKnows($tokens, $line, $expressions)) {
            $tokens->putAfter($open, $hook.';');

            return true;
        }
        $statements = [];
        foreach ($rewriter->blocks as [$open, $close]) {
            $statements += self::statements($tokens, $open + 1, $close);
        }
        ksort($statements);
        $around = null;
        foreach ($statements as $start => $end) {
            if ($tokens->line($start) === $line) {
                self::precede($tokens, $start, $hook);

                return true;
            }
            $around = $tokens->line($start) < $line && $tokens->line($end) >= $line ? $start : $around;
        }
        foreach ($rewriter->functions as [$keyword, $open]) {
            if ($tokens->line($keyword) <= $line && $line <= $tokens->line($open)) {
                $tokens->putAfter($open, $hook.';');

                return true;
            }
        }
        // A line in a function or a branch of that statement need not run when the statement does.
        for ($at = $around; null !== $at && $at < $statements[$around] && $tokens->line($at) <= $line; ++$at) {
            if ($tokens->is($at, \T_FN) || ($tokens->line($at - 1) < $line && $tokens->is($at, ...self::BRANCHING))) {
                return false;
            }
        }
        null === $around || self::precede($tokens, $around, $hook);

        return null !== $around;
    }

    /** The opening of the line's loop or closure, if the expressions name a variable that is set only there. */
    private static function bodyThatKnows(Tokens $tokens, int $line, array $expressions): ?int
    {
        preg_match_all('/\$\w+/', implode(' ', $expressions), $asked);
        for ($at = 0; $asked[0] && $at < $tokens->count && $tokens->line($at) <= $line; ++$at) {
            if ($tokens->line($at) < $line || !$tokens->is($at, \T_FOR, \T_FOREACH, \T_FUNCTION) || !$tokens->is($at + 1, '(')) {
                continue;
            }
            $close = $tokens->end($at + 1);
            $open = $tokens->is($at, \T_FUNCTION) ? $tokens->next($close + 1, '{') : $close + 1;
            $head = explode(' ', preg_replace('/^.* as | ;.*/is', '', $tokens->words($at + 2, $close)));
            if ($tokens->is($open, '{') && array_intersect($asked[0], $head)) {
                return $open;
            }
        }

        return null;
    }

    /** As one statement with it, since it may be a body without braces. */
    private static function precede(Tokens $tokens, int $start, string $hook): void
    {
        if ($tokens->is($start, \T_OPEN_TAG_WITH_ECHO)) {
            $tokens->instead[$start] = "<?php {$hook} else ".substr($tokens->instead[$start] ?? '<?php echo ', \strlen('<?php '));
        } else {
            $tokens->putBefore($start, "{$hook} else ");
        }
    }

    /** @return array<int, int> The first and last token of each; of one that has a body, only its head. */
    private static function statements(Tokens $tokens, int $at, int $to): array
    {
        for ($found = []; $at < $to; $at = $end + 1) {
            if ($tokens->is($at, '{', ':', ';', \T_INLINE_HTML, \T_CLOSE_TAG)) {
                $end = $tokens->end($at);
                continue;
            }
            $isDeclaration = $tokens->is($at, ...self::DECLARING);
            $end = match (true) {
                $tokens->is($at, ...self::CONTROL) => $tokens->end($at + 1),
                $tokens->is($at, ...self::BARE) => $at,
                $tokens->is($at, \T_CASE, \T_DEFAULT) => $tokens->next($at, ':', ';'),
                $isDeclaration => $tokens->end($tokens->next($at, '{', ';')),
                default => $tokens->next($at, ';', \T_CLOSE_TAG),
            };
            $endsLoop = $tokens->is($at, \T_WHILE) && $tokens->is($end + 1, ';');
            if (!$isDeclaration && !$endsLoop && !$tokens->is($at, ...self::FIXED)) {
                $found[$at] = $end;
            }
        }

        return $found;
    }
}

/** Outside the class, so that it can be bound to any object or to none. */
function evaluator(): \Closure
{
    return function () {
        extract(func_get_arg(1), \EXTR_SKIP);

        return eval(func_get_arg(0));
    };
}
