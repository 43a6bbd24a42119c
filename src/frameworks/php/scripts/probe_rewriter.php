<?php

namespace WebDevMcp\Probe;

/** Adds our hooks to one file's code. Every line keeps its number. */
final class Rewriter
{
    public const OURS = ' \\'.__NAMESPACE__.'\\';
    private const CATCHES = self::OURS.'Catches::';
    private const TRACE = self::OURS.'Trace::';
    private const NOTE_VALUES = self::CATCHES.'$isOn &&'.self::CATCHES.'passing($__wdm, \get_defined_vars());';
    /** For the ways to report that no framework tells of. */
    private const REPORTS = '/(?:^|[ \\\\$])(?:error_log|syslog|trigger_error|capture[A-Z]\w+|notifyException|log|logger|log_message|report|dd|dump|var_dump) (?:\(|::|\??->)/i';
    private const NAMES = [\T_STRING, \T_NAME_QUALIFIED, \T_NAME_FULLY_QUALIFIED];
    private const MEMBER = [\T_OBJECT_OPERATOR, \T_NULLSAFE_OBJECT_OPERATOR, \T_DOUBLE_COLON, '$'];
    private const CLASSES = [\T_CLASS, \T_INTERFACE, \T_TRAIT, \T_ENUM];

    public readonly Tokens $tokens;
    /** @var list<array{int, int}> Of each function, its keyword and the opening of its body. */
    public array $functions = [];
    /** @var list<array{int, int}> The tokens between which there are statements. */
    public array $blocks = [];
    /** The namespace and the imports, for code that is to read as the file's does. */
    public string $header = '';
    private bool $declares = false;
    /** The opening of the function that is being walked. */
    private ?int $body = null;

    public function __construct(private readonly string $source, private readonly bool $isTraced = false)
    {
        $this->tokens = new Tokens($source);
        $this->blocks[] = [-1, $this->tokens->count];
        $this->walk(0, $this->tokens->count, 'block', false);
    }

    /** Throws rather than give code that does not parse. */
    public function code(): string
    {
        if ($this->tokens->has(0, $this->tokens->count, \T_HALT_COMPILER)) {
            return $this->source;
        }
        $code = $this->declares || !$this->tokens->has(0, $this->tokens->count, \T_VARIABLE) ? $this->tokens->code() : $this->asOneBlock($this->tokens->code());
        \PhpToken::tokenize($code, \TOKEN_PARSE);

        return $code;
    }

    /** A view's lines are in no function. */
    private function asOneBlock(string $code): string
    {
        $all = \PhpToken::tokenize($code);
        // PHP drops the line break after a closing tag.
        $break = preg_match('/^(?:\r\n?|\n)/', $code, $match) ? 'echo '.json_encode($match[0], \JSON_THROW_ON_ERROR).';' : '';
        $reopening = end($all)->is([\T_INLINE_HTML, \T_CLOSE_TAG]) ? '<?php ' : ' ?><?php ';

        return str_starts_with($code, '#!') ? $code : "<?php try { {$break} ?>{$code}{$reopening}} catch (\\Throwable \$__wdm) {".self::NOTE_VALUES.' throw $__wdm; }';
    }

    /** `$within` is `block`, `expression`, or `class`, where expressions are constant and may call nothing. */
    private function walk(int $from, int $to, string $within, bool $tracesReturns): void
    {
        $tokens = $this->tokens;
        $nextBraces = null;
        for ($at = $from; $at < $to; ++$at) {
            $kind = $tokens->kind($at);
            if (\T_FUNCTION === $kind) {
                $at = $this->function($at);
            } elseif (\T_FN === $kind) {
                $at = $tokens->end($tokens->next($at, '('));
            } elseif ($tokens->is($at, \T_USE, \T_NAMESPACE, \T_CONST, \T_DECLARE) || (\T_STATIC === $kind && $tokens->is($at + 1, \T_VARIABLE) && 'class' !== $within)) {
                $at = $this->declaration($at, $within);
            } elseif (\T_MATCH === $kind || $tokens->is($at, ...self::CLASSES)) {
                $nextBraces = \T_MATCH === $kind ? 'expression' : 'class';
                $this->declares = $this->declares || (\T_MATCH !== $kind && $tokens->is($at + 1, \T_STRING));
            } elseif ('{' === $kind) {
                $inner = $nextBraces ?? ($tokens->is($at - 1, ...self::MEMBER) ? 'expression' : $within);
                if ('block' === $inner) {
                    $this->blocks[] = [$at, $tokens->end($at)];
                }
                $this->walk($at + 1, $tokens->end($at), $inner, $tracesReturns && 'class' !== $inner);
                [$at, $nextBraces] = [$tokens->end($at), null];
            } elseif ('(' === $kind && $at > 0 && 'assert' === ltrim($tokens->text($at - 1), '\\')) {
                // Its message is the text of its argument.
                $at = $tokens->end($at);
            } elseif ('(' === $kind || '[' === $kind) {
                $this->walk($at + 1, $tokens->end($at), 'class' === $within ? $within : 'expression', false);
                $at = $tokens->end($at);
            } elseif (\T_CATCH === $kind) {
                $this->catch($at);
            } elseif (\T_IF === $kind && null !== $this->body) {
                Branches::follow($tokens, $at, $this->body);
            } elseif (\T_RETURN === $kind && $tracesReturns) {
                $this->return($at);
            } elseif ($tokens->end($at) > $at) {
                $at = $tokens->end($at);
            } elseif ('class' !== $within) {
                SlipSites::comparison($tokens, $at);
                SlipSites::fallback($tokens, $at);
                'block' === $within && SlipSites::statement($tokens, $at);
                $this->call($at);
            }
        }
    }

    /** Gives its last token that needs no walk. */
    private function declaration(int $at, string $within): int
    {
        $tokens = $this->tokens;
        $mayHaveBlock = $tokens->is($at, \T_NAMESPACE, \T_DECLARE) || 'class' === $within;
        $end = $tokens->next($at, ';', \T_CLOSE_TAG, ...($mayHaveBlock ? ['{'] : []));
        if ('block' === $within && !$tokens->is($at, \T_STATIC)) {
            $this->declares = true;
            $this->header .= $tokens->is($at, \T_USE, \T_NAMESPACE) && $tokens->is($end, ';') ? $tokens->words($at, $end).';' : '';
        }

        return $end - 1;
    }

    /** Gives its last token. */
    private function function(int $at): int
    {
        $tokens = $this->tokens;
        $parameters = $tokens->next($at, '(');
        $open = $tokens->next($parameters, '{', ';');
        if (!$tokens->is($open, '{')) {
            return $open;
        }
        $close = $tokens->end($open);
        $this->declares = $this->declares || $tokens->is($parameters - 1, \T_STRING);
        $this->functions[] = [$at, $open];
        $this->blocks[] = [$open, $close];
        // A generator's runs do not nest, and a reference would not survive our hook.
        $isTraced = $this->isTraced && '&' !== $tokens->text($at + 1) && !$tokens->has($open, $close, \T_YIELD, \T_YIELD_FROM);
        if ($close === $open + 1 && !$isTraced) {
            return $close;
        }
        $tokens->putAfter($open, ($isTraced ? self::TRACE."enter({$tokens->line($at)}, \\get_defined_vars());" : '').' try {');
        [$outer, $this->body] = [$this->body, $open];
        $this->walk($open + 1, $close, 'block', $isTraced);
        $this->body = $outer;
        $threw = $isTraced ? self::TRACE.'threw($__wdm);' : '';
        $left = $isTraced ? ' finally {'.self::TRACE."leave({$tokens->line($close)}, \\get_defined_vars()); }" : '';
        $tokens->putBefore($close, '} catch (\Throwable $__wdm) {'.self::NOTE_VALUES."{$threw} throw \$__wdm; }{$left}");

        return $close;
    }

    private function return(int $at): void
    {
        $tokens = $this->tokens;
        $end = $tokens->next($at, ';', \T_CLOSE_TAG);
        if ($end === $at + 1) {
            $tokens->instead[$at] = 'if ('.self::TRACE."returns({$tokens->line($at)})) {} else return";

            return;
        }
        $tokens->putAfter($at, self::TRACE."returns({$tokens->line($at)}, (");
        $tokens->putBefore($end, '))');
    }

    private function catch(int $at): void
    {
        $tokens = $this->tokens;
        $paren = $tokens->end($at + 1);
        [$open, $close] = [$paren + 1, $tokens->end($paren + 1)];
        $isNamed = $tokens->is($paren - 1, \T_VARIABLE);
        if (!$isNamed) {
            $tokens->putBefore($paren, ' $__wdm');
        }
        $isBroad = preg_match('/(?:^| )\\\\?(?:Throwable|Exception|Error|ErrorException)(?: |$)/i', $tokens->words($at + 2, $paren));
        $body = $tokens->words($open, $close);
        $facts = [$isNamed ? $tokens->text($paren - 1) : '$__wdm', '\get_defined_vars()', $tokens->line($at), (int) !$isBroad, (int) preg_match(self::REPORTS, $body), (int) str_contains($body, "{$tokens->text($paren - 1)} -> getMessage (")];
        $tokens->putAfter($open, self::CATCHES.'$isOn &&'.self::CATCHES.'caught('.implode(', ', $facts).'); unset($__wdm); try {');
        $left = static fn (string $how): string => self::CATCHES.'$open &&'.self::CATCHES."left(__FILE__, {$tokens->line($at)}, {$how});";
        $tokens->putBefore($close, "} catch (\\Throwable \$__wdm) {{$left('true')} throw \$__wdm; } finally {{$left('false')} }");
    }

    /** Includes, and the calls that Calls asks to see. */
    private function call(int $at): void
    {
        $tokens = $this->tokens;
        if ($tokens->is($at, \T_INCLUDE, \T_INCLUDE_ONCE, \T_REQUIRE, \T_REQUIRE_ONCE)) {
            $end = $tokens->next($at, ';', ',', ')', ']', '}', ':', '?', \T_CLOSE_TAG, \T_DOUBLE_ARROW, \T_AS);
            if (!$tokens->is($end, '?') && $tokens->next($at + 1, \T_INCLUDE, \T_INCLUDE_ONCE, \T_REQUIRE, \T_REQUIRE_ONCE, ';') >= $end) {
                $tokens->putAfter($at, self::OURS.'Loader::expect(');
                $tokens->putBefore($end, $tokens->is($at, \T_INCLUDE_ONCE, \T_REQUIRE_ONCE) ? ', true)' : ')');
            }
        } elseif ($tokens->is($at, \T_NEW) && $tokens->is($at + 1, ...self::NAMES) && $tokens->is($at + 2, '(') && str_ends_with($tokens->text($at + 1), 'Client')) {
            $tokens->instead[$at] = self::OURS.'Calls::saw(new';
            $tokens->putAfter($tokens->end($at + 2), ')');
        } elseif ($at > 0 && ($tokens->is($at - 1, \T_NEW, ...self::MEMBER) || '&' === $tokens->text($at - 1))) {
            return;
        } elseif ($tokens->is($at, ...self::NAMES) && $tokens->is($at + 1, '(')) {
            $name = ltrim($tokens->text($at), '\\');
            if (isset(Calls::$functions[$name]) && !preg_match("/function\\s+[\\w\\\\]*\\b{$name}\\b/", $this->source)) {
                $tokens->instead[$at] = self::OURS.Calls::$functions[$name];
            } elseif (isset(Calls::$wrapped[$name])) {
                $isLiteral = $tokens->is($at + 2, \T_CONSTANT_ENCAPSED_STRING) && $tokens->is($at + 3, ',', ')') && !strpbrk($tokens->text($at + 2), "\r\n");
                $tokens->instead[$at] = self::OURS.Calls::$wrapped[$name].'('.$tokens->text($at);
                $tokens->putAfter($tokens->end($at + 1), ($isLiteral ? ", {$tokens->text($at + 2)}, ".(int) $tokens->is($at + 3, ')') : '').')');
            }
        } elseif ($tokens->is($at, \T_VARIABLE) && Calls::$methods) {
            for ($name = $at; $tokens->is($name + 1, \T_OBJECT_OPERATOR) && $tokens->is($name + 2, \T_STRING);) {
                $name += 2;
            }
            if ($name > $at && $tokens->is($name + 1, '(') && \in_array($tokens->text($name), Calls::$methods, true)) {
                $tokens->instead[$at] = self::OURS.'Calls::saw('.$tokens->text($at);
                $tokens->putAfter($tokens->end($name + 1), ", '{$tokens->text($name)}', {$tokens->text($at)})");
            }
        }
    }
}
