<?php

namespace WebDevMcp\Probe;

/** A file's tokens, without space and comments, and text to put around them. */
final class Tokens
{
    public readonly int $count;
    /** @var array<int, string> */
    private array $before = [];
    /** @var array<int, string> */
    private array $after = [];
    /** @var array<int, string> */
    public array $instead = [];

    /** @var list<\PhpToken> */
    private array $all;
    /** @var list<int> Where each is among all. */
    private array $places = [];
    /** @var list<int|string> A sign, or the number of a named token. */
    private array $kinds = [];
    /** @var array<int, int> */
    private array $ends = [];

    /** Throws for a syntax error. */
    public function __construct(string $source)
    {
        $this->all = \PhpToken::tokenize($source, \TOKEN_PARSE);
        $open = [];
        foreach ($this->all as $place => $token) {
            if ($token->isIgnorable()) {
                continue;
            }
            $index = \count($this->places);
            $this->places[] = $place;
            $this->kinds[] = $kind = $token->id < 256 ? \chr($token->id) : $token->id;
            $isQuote = '"' === $kind || '`' === $kind;
            if ($isQuote ? $open && $this->kinds[end($open)] === $kind : $this->is($index, ')', ']', '}', \T_END_HEREDOC)) {
                $this->ends[array_pop($open)] = $index;
            } elseif ($isQuote || $this->is($index, '(', '[', '{', \T_CURLY_OPEN, \T_DOLLAR_OPEN_CURLY_BRACES, \T_ATTRIBUTE, \T_START_HEREDOC)) {
                $open[] = $index;
            }
        }
        $this->count = \count($this->places);
    }

    public function kind(int $index): int|string|null
    {
        return $this->kinds[$index] ?? null;
    }

    public function is(int $index, int|string ...$kinds): bool
    {
        return \in_array($this->kinds[$index] ?? null, $kinds, true);
    }

    public function text(int $index): string
    {
        return $this->all[$this->places[$index]]->text;
    }

    public function line(int $index): int
    {
        return $this->all[$this->places[min($index, $this->count - 1)]]->line;
    }

    /** The end of the brackets or string that this token opens, or else the token itself. */
    public function end(int $index): int
    {
        return $this->ends[$index] ?? $index;
    }

    /** The next of these kinds that is in no further brackets. */
    public function next(int $index, int|string ...$kinds): int
    {
        while ($index < $this->count && !$this->is($index, ...$kinds)) {
            $index = $this->end($index) + 1;
        }

        return $index;
    }

    /** Whether one of these kinds lies in a range, at any depth. */
    public function has(int $from, int $to, int|string ...$kinds): bool
    {
        return (bool) array_intersect($kinds, \array_slice($this->kinds, $from, $to - $from));
    }

    public function words(int $from, int $to): string
    {
        return implode(' ', array_map($this->text(...), $from < $to ? range($from, $to - 1) : []));
    }

    /** What is put later comes first, so that what was opened last is closed first. */
    public function putBefore(int $index, string $code): void
    {
        $this->before[$index] = $code.($this->before[$index] ?? '');
    }

    public function putAfter(int $index, string $code): void
    {
        $this->after[$index] = ($this->after[$index] ?? '').$code;
    }

    public function code(): string
    {
        $texts = array_column($this->all, 'text');
        foreach (array_keys($this->before + $this->after + $this->instead) as $index) {
            $texts[$this->places[$index]] = ($this->before[$index] ?? '').($this->instead[$index] ?? $this->text($index)).($this->after[$index] ?? '');
        }

        return implode('', $texts);
    }
}
