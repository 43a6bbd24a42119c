<?php

namespace WebDevMcp\Probe;

/** Finds the conditions that decide whether a function writes anything, and has them tell Skips when it does not. */
final class Branches
{
    /** The names of methods that change something which outlasts the request. */
    public const WRITE = '(?!create(?:From|Form|View|Query|Named|\w*Exception))(?:(?:save|update|create|insert|upsert|delete|destroy|remove|restore|store|attach|detach|sync'
        .'|toggle|increment|decrement|touch|dispatch|notify|send|mark|charge|refund|cancel|approve|reject|publish|archive|assign|submit|subscribe|unsubscribe|complete|confirm|transfer|import|process|redeem)(?:[A-Z]\w*)?|(?:put|addTo|place)[A-Z]\w*|ship|pay|checkout|forceDelete|firstOrCreate|queue|persist|flush|handle|execute)';
    /** Changes that no probe sees. A path that makes one has done something. */
    private const UNSEEN = '/\b(?:put|push|forget|pull|forever|set|setcookie|(?:with)?[cC]ookie|login\w*|logout|file_put_contents) \(|\bsession \( \[|\$_SESSION|\$this -> \w+ (?:[.+-]?=|\+\+|--) /';
    /** Each `if` looks through the rest of its function, which in a longer one would hold up the request. */
    private const MOST_TOKENS = 3000;

    /** `$body` is the opening of the function that the `if` at `$at` stands in. */
    public static function follow(Tokens $tokens, int $at, int $body): void
    {
        $paren = $tokens->end($at + 1);
        $start = $paren + 1;
        if (!$tokens->is($start, '{', \T_RETURN, \T_VARIABLE, \T_STRING) || $tokens->end($body) - $body > self::MOST_TOKENS) {
            return;
        }
        $end = $tokens->is($start, '{') ? $tokens->end($start) : $tokens->next($start, ';');
        [$inside, $after] = [self::writeIn($tokens, $start, $end), self::writeIn($tokens, $end + 1, $tokens->end($body))];
        $isUnseen = static fn (int $from, int $to) => preg_match(self::UNSEEN, $tokens->words($from, $to));
        $hook = static fn (int $write, string $how) => Rewriter::OURS."Skips::met({$tokens->line($at)}, '{$tokens->text($write)}', {$tokens->line($write)}, {$how}, \\get_defined_vars())";
        $isOn = Rewriter::OURS.'Story::$isWrite';
        $words = static fn (int $from, int $to) => $tokens->words($from, min($to, $tokens->end($body)));
        $condition = $words($at + 2, $paren);
        if ($inside && !$after && !$isUnseen($body, $at) && !$isUnseen($end, $tokens->end($body))) {
            if (Guards::isMeantToSkip($condition, $words($start, $end + 1), $words($end + 1, $tokens->count))) {
                return;
            }
            $tail = ") ||{$isOn} && !{$hook($inside, 'null')}";
        } elseif (!$inside && $after && ($return = self::givingUp($tokens, $start, $end)) && !$isUnseen($body, $end)) {
            $given = $words($return + 1, $tokens->next($return, ';'));
            // A middleware that sends a visitor away with an error has refused, even a page.
            $isOn = '$next' === $tokens->text($after) && Guards::isError($given) ? ' true' : $isOn;
            if (Guards::isMeantToReturn($condition, $given, $words($end + 1, $tokens->end($after + 1) + 1))) {
                return;
            }
            $tail = ") && (!{$isOn} ||{$hook($after, (string) ($tokens->has($start, $return, \T_RETURN) ? 0 : $tokens->line($return)))})";
        } else {
            return;
        }
        $tokens->putAfter($at + 1, '(');
        $tokens->putBefore($paren, $tail);
    }

    /** The first write that can be reached from there. Of a middleware, that is its `$next`. */
    private static function writeIn(Tokens $tokens, int $from, int $to): ?int
    {
        for ($at = $from, $innerEnd = $from - 1; $at < $to; ++$at) {
            // An event that is only a name is for the page, as Livewire's are.
            $isCalled = $tokens->is($at + 1, '(') && !('dispatch' === $tokens->text($at) && $tokens->is($at + 2, \T_CONSTANT_ENCAPSED_STRING));
            $isMethod = $tokens->is($at - 1, \T_OBJECT_OPERATOR, \T_NULLSAFE_OBJECT_OPERATOR, \T_DOUBLE_COLON);
            $isCalled = $isCalled && !($isMethod && preg_match('/(?:Carbon\w*|Date)$/', $tokens->text($at - 2)));
            if ($isCalled && preg_match($isMethod ? '/^'.self::WRITE.'$/' : '/^(?:\$next|dispatch|event)$/', $tokens->text($at))) {
                return $at;
            }
            $isOutside = $at > $innerEnd;
            if ($isOutside && $tokens->is($at, \T_CASE, \T_DEFAULT, \T_RETURN)) {
                $to = min($to, $tokens->is($at, \T_RETURN) ? (self::isUnconditional($tokens, $at) ? $tokens->next($at, ';') : $to) : $at);
            }
            // The other branches of a block that is being left.
            while ($isOutside && $tokens->is($at, '}') && $tokens->is($at + 1, \T_ELSE, \T_ELSEIF, \T_CATCH)) {
                $at = $innerEnd = $tokens->end($tokens->next($at + 1, '{', ';'));
            }
            $innerEnd = $at === $from && $tokens->end($at) === $to ? $innerEnd : max($innerEnd, $tokens->end($at));
        }

        return null;
    }

    private static function isUnconditional(Tokens $tokens, int $statement): bool
    {
        return $tokens->is($statement - 1, '{', ';', '}');
    }

    /** The `return` that ends a branch. */
    private static function givingUp(Tokens $tokens, int $start, int $end): ?int
    {
        $return = $tokens->next($tokens->is($start, '{') ? $start + 1 : $start, \T_RETURN);
        $isLast = $return < $end && ($return === $start || self::isUnconditional($tokens, $return));

        return $isLast && !$tokens->has($start, $end, \T_CONTINUE, \T_BREAK, \T_THROW, \T_GOTO) ? $return : null;
    }
}
