<?php

namespace WebDevMcp\Probe;

/** Short texts for values. Nothing here runs the app's code: no __get, accessor, hook or __toString. */
final class Values
{
    private const LONGEST = 150;
    private const ITEMS = 5;
    private const STEP = '\??->\w++(?!\s*\()|\[(?:\'[^\'\\\\]*\'|"[^"\\\\$]*"|\d+|\$\w+)\]';

    /** @var ?callable(object, array): ?array What a library's object stands for, given its properties: a model's attributes. */
    public static $contents;

    /** @var array<string, list<string>> */
    private static array $lines = [];

    /** @return list<string> */
    public static function linesOf(string $file): array
    {
        return self::$lines[$file] ??= Loader::aside(static fn () => file($file) ?: []);
    }

    /** The code from the start of the named function that a frame is in to the start of the next. */
    public static function functionAt(array $frame): string
    {
        $lines = self::linesOf($frame['location']);
        $starts = array_keys(preg_grep('/\bfunction\s+\w/', $lines));
        $from = max([0, ...array_filter($starts, static fn (int $index) => $index < $frame['line'])]);
        $to = min([\count($lines), ...array_filter($starts, static fn (int $index) => $index >= $frame['line'])]);

        return implode('', \array_slice($lines, $from, $to - $from));
    }

    /** The code at a frame. */
    public static function lineAt(array $frame): string
    {
        return self::linesOf($frame['location'])[$frame['line'] - 1] ?? '';
    }

    public static function text(mixed $value, int $depth = 0): string
    {
        return substr(match (true) {
            \is_string($value) => json_encode(
                \strlen($value) > self::LONGEST ? substr($value, 0, self::LONGEST).'…' : $value,
                \JSON_THROW_ON_ERROR | \JSON_INVALID_UTF8_SUBSTITUTE | \JSON_UNESCAPED_SLASHES | \JSON_UNESCAPED_UNICODE,
            ),
            null === $value => 'null',
            \is_scalar($value) => var_export($value, true),
            \is_array($value) => '['.self::items($value, $depth, true).']',
            $value instanceof \UnitEnum => shortName($value).'::'.$value->name,
            $value instanceof \DateTimeInterface => shortName($value).' '.date_format($value, 'Y-m-d H:i:s'),
            \is_object($value) => self::objectText($value, $depth),
            default => get_debug_type($value),
        }, 0, 2 * self::LONGEST);
    }

    /** A function's variables, with the `$this` of its entry in a stack. */
    public static function scope(array $variables, array $caller): array
    {
        unset($variables['__wdm']);

        return $variables + (isset($caller['object']) ? ['this' => $caller['object']] : []);
    }

    /** For each name in a line, as much of `$a->b['c']` as can be read. */
    public static function inLine(string $file, int $line, array $variables): array
    {
        $code = self::linesOf($file)[$line - 1] ?? '';
        preg_match_all('/(?<!::)\$(\w+)((?:'.self::STEP.')*)(\??->|\s*=(?![=>]))?/', $code, $names, \PREG_SET_ORDER);
        // An arrow function's parameters hide the variables around it.
        preg_match_all('/\bfn\s*\([^)]*/', $code, $arrows);
        preg_match_all('/\$(\w+)/', implode(' ', $arrows[0]), $hidden);
        $variables = array_diff_key($variables, array_flip($hidden[1]));
        $values = [];
        foreach ($names as $match) {
            [, $name, $rest] = $match;
            if (!\array_key_exists($name, $variables) || str_starts_with($name, '__')) {
                continue;
            }
            [$path, $value] = ['$'.$name, $variables[$name]];
            preg_match_all('/'.self::STEP.'/', $rest, $steps);
            foreach ($steps[0] as $step) {
                $key = trim($step, '?->[]\'"');
                $key = str_starts_with($step, '[$') ? $variables[substr($key, 1)] ?? null : $key;
                $held = \is_object($value) ? self::fields($value, '[' !== $step[0]) : ('[' === $step[0] ? $value : null);
                if (!\is_array($held) || !(\is_string($key) || \is_int($key)) || !\array_key_exists($key, $held)) {
                    break;
                }
                [$path, $value] = [$path.ltrim($step, '?'), $held[$key]];
            }
            $text = self::text($value);
            $isOverwritten = str_ends_with($match[3] ?? '', '=') && '' === $rest;
            if ('$this' !== $path && !$isOverwritten && !(\is_object($value) && $text === shortName($value))) {
                $values[$path] = $text;
            }
            preg_match_all('/\[\$(\w+)\]/', $rest, $keys);
            foreach (array_intersect_key($variables, array_flip($keys[1])) as $key => $held) {
                $values['$'.$key] = self::text($held);
            }
        }

        return \array_slice($values, 0, 12);
    }

    /** The properties as they are stored, whatever their visibility. */
    public static function properties(object $object): array
    {
        $properties = [];
        foreach (get_mangled_object_vars($object) as $name => $value) {
            $properties[substr(strrchr("\0{$name}", "\0"), 1)] = $value;
        }

        return $properties;
    }

    private static function fields(object $object, bool $withProperties): array
    {
        $properties = self::properties($object);

        return (self::$contents ? (self::$contents)($object, $properties) : null) ?? ($withProperties ? $properties : []);
    }

    private static function objectText(object $object, int $depth): string
    {
        $file = (new \ReflectionClass($object))->getFileName();
        $fields = self::fields($object, $object instanceof \stdClass || ($file && Frames::isOwn($file)));

        return shortName($object).($fields ? ' {'.self::items($fields, $depth, false).'}' : '');
    }

    private static function items(array $items, int $depth, bool $isArray): string
    {
        if ($depth > 1) {
            return $items ? '…' : '';
        }
        $texts = [];
        foreach (\array_slice($items, 0, self::ITEMS, true) as $key => $item) {
            $label = array_is_list($items) ? '' : ($isArray ? self::text($key).' => ' : "{$key}: ");
            $texts[] = $label.self::text($item, $depth + 1);
        }

        return implode(', ', $texts).(\count($items) > self::ITEMS ? ', …' : '');
    }
}
