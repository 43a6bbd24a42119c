<?php

namespace WebDevMcp\Probe;

/** Finds the comparisons, look-ups and statements that Slips is to see. */
final class SlipSites
{
    private const SLIPS = Rewriter::OURS.'Slips::';
    /** What binds less tightly than a comparison, so that an operand ends there. */
    private const LOOSER = [',', '?', ':', \T_BOOLEAN_AND, \T_BOOLEAN_OR, \T_LOGICAL_AND, \T_LOGICAL_OR];
    private const OPENERS = ['(', '[', '=', \T_RETURN, \T_DOUBLE_ARROW, ...self::LOOSER];
    private const CLOSERS = [')', ']', ';', \T_CLOSE_TAG, ...self::LOOSER];
    private const NAMES = [\T_STRING, \T_NAME_QUALIFIED, \T_NAME_FULLY_QUALIFIED];
    private const LITERALS = [\T_CONSTANT_ENCAPSED_STRING, \T_LNUMBER];
    private const RESPONSE = '/^(?:(?:redirect|back|to_route|inertia) \(|view \( [^)]|response \( \) -> json |Redirect :: (?:route|to|back) |Inertia :: render |\$this -> redirectToRoute )/';
    private const USED_UP = '/-> (?:send|throwResponse|setIntendedUrl|render) \(/';

    /** An operand may begin at `$at`. One of the two has to be a property, since those come from a database or a request. */
    public static function comparison(Tokens $tokens, int $at): void
    {
        $sign = $tokens->is($at - 1, ...self::OPENERS) ? self::afterOperand($tokens, $at) : null;
        $end = $sign && $tokens->is($sign, \T_IS_IDENTICAL, \T_IS_NOT_IDENTICAL, \T_IS_EQUAL, \T_IS_NOT_EQUAL) ? self::afterOperand($tokens, $sign + 1) : null;
        if (!$end || !$tokens->is($end, ...self::CLOSERS) || $tokens->line($at) !== $tokens->line($end - 1) || strpbrk($tokens->text($end - 1), "\r\n")) {
            return;
        }
        [$left, $right] = [$tokens->words($at, $sign), $tokens->words($sign + 1, $end)];
        $isProperty = static fn (string $code) => preg_match('/^\$.*-> \w+$/', $code);
        if ((!$isProperty($left) && !$isProperty($right)) || \in_array(strtolower($right), ['null', "''"], true) || self::triesOtherTypes($tokens, $at, $left)) {
            return;
        }
        if ($tokens->is($sign, \T_IS_EQUAL, \T_IS_NOT_EQUAL)) {
            if ($tokens->is($sign + 1, ...self::LITERALS) && $end === $sign + 2) {
                $tokens->putBefore($at, self::SLIPS.'compared(');
                $tokens->putBefore($sign, ", {$right})");
            }
        // PHP reads a plain variable only after it has worked out the other side, which could change it.
        } elseif ($sign > $at + 1 || !$tokens->has($sign, $end, '(', '[')) {
            $tokens->putBefore($at, ($tokens->is($sign, \T_IS_IDENTICAL) ? '' : ' !').self::SLIPS.'identical(');
            $tokens->instead[$sign] = ',';
            $tokens->putBefore($end, ')');
        }
    }

    /** `$array['key'] ??` may begin at `$at`. */
    public static function fallback(Tokens $tokens, int $at): void
    {
        $isLookUp = $tokens->is($at, \T_VARIABLE) && $tokens->is($at + 1, '[') && $tokens->is($at + 3, ']') && $tokens->is($at + 4, \T_COALESCE);
        if ($isLookUp && $tokens->is($at - 1, ...self::OPENERS) && preg_match('/^([\'"])[\w-]+\1$/', $tokens->text($at + 2)) && '$GLOBALS' !== $tokens->text($at)) {
            $tokens->putAfter($at + 4, self::SLIPS."absent({$tokens->text($at)} ?? null, {$tokens->text($at + 2)}) ??");
        }
    }

    /** A statement may begin at `$at`. */
    public static function statement(Tokens $tokens, int $at): void
    {
        if ($tokens->is($at - 1, '{', '}', ';', ')', \T_ELSE) && preg_match(self::RESPONSE, $tokens->words($at, min($at + 6, $tokens->count)))) {
            $end = $tokens->next($at, ';');
            if (self::afterOperand($tokens, $at) === $end && !preg_match(self::USED_UP, $tokens->words($at, $end))) {
                $tokens->putBefore($at, self::SLIPS.'dropped(');
                $tokens->putBefore($end, ')');
            }
        }
    }

    /** The token after a literal, or after a name with its members, keys and calls. */
    private static function afterOperand(Tokens $tokens, int $at): ?int
    {
        if (!$tokens->is($at, \T_VARIABLE, ...self::NAMES, ...self::LITERALS)) {
            return null;
        }
        for (++$at; ;) {
            if ($tokens->is($at, '(', '[')) {
                $at = $tokens->end($at) + 1;
            } elseif ($tokens->is($at, \T_OBJECT_OPERATOR, \T_NULLSAFE_OBJECT_OPERATOR, \T_DOUBLE_COLON) && $tokens->is($at + 1, \T_STRING)) {
                $at += 2;
            } else {
                return $at;
            }
        }
    }

    /** As in `$row->on === true || $row->on === 1`. */
    private static function triesOtherTypes(Tokens $tokens, int $at, string $operand): bool
    {
        $around = $tokens->words(max(0, $at - 24), min($at + 24, $tokens->count));
        preg_match_all('/'.preg_quote($operand, '/').' [!=]==? (?:([\'"])|(\d)|(true|false)|\S)/i', $around, $sides, \PREG_SET_ORDER);

        return \count(array_unique(array_map(\count(...), $sides))) > 1;
    }
}
