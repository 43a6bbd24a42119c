<?php

namespace WebDevMcp\Probe;

/** Sections and pushes of a page's templates that none of them prints. */
final class LaravelViews
{
    /** @param list<string> $paths Of all the views that the page was made of. */
    public static function check(array $paths): void
    {
        $gives = static fn (string $path) => Frames::isOwn((string) realpath($path)) && preg_grep('/@(?:section|push|prepend)/', Values::linesOf($path));
        if (!array_filter($paths, $gives)) {
            return;
        }
        $blank = static fn (array $comment) => str_repeat("\n", substr_count($comment[0], "\n"));
        $read = static fn (string $path) => preg_replace_callback('/\{\{--.*?--\}\}|@verbatim.*?@endverbatim/s', $blank, implode('', Values::linesOf($path)));
        $sources = array_combine($paths, array_map($read, $paths));
        $all = implode('', $sources);
        $stacks = self::names('@stack|yieldPushContent', $all);
        $yields = self::names('@yield|yieldContent', $all);
        $unfilled = array_diff($yields ?? [], self::names('@section', $all) ?? $yields ?? []);
        foreach ($sources as $path => $source) {
            preg_match_all('/(?<!@)@(section|push|pushOnce|prepend)\s*\(\s*[\'"]([\w.-]+)[\'"]\s*\)/', $source, $matches, \PREG_SET_ORDER | \PREG_OFFSET_CAPTURE);
            foreach ($matches && Frames::isOwn((string) realpath($path)) ? $matches : [] as [[, $offset], [$directive], [$name]]) {
                $frames = [['location' => realpath($path), 'line' => 1 + substr_count($source, "\n", 0, $offset)]];
                if ('section' !== $directive) {
                    $isLost = null !== $stacks && !\in_array($name, $stacks, true) && false !== stripos($all, '</html>');
                    $isLost && Story::refused("@{$directive}('{$name}') is not printed: no view of this page has that @stack", $frames, ['expected' => true]);
                } elseif ($unfilled && !\in_array($name, $yields, true) && !str_contains($all, '@show') && !preg_match('/Section\(\s*[\'"]'.preg_quote($name, '/').'/', $all)) {
                    // A layout may well have no place for a page's sidebar, but one of its own has to be left empty too.
                    $empty = Names::like($name, $unfilled) ?? current(array_intersect($unfilled, ['content']));
                    $empty && Story::refused("@section('{$name}') is not printed: the layout yields '{$empty}'", $frames);
                }
            }
        }
    }

    /** The first arguments of these directives. Null if one is worked out as the page is made. */
    private static function names(string $directives, string $source): ?array
    {
        preg_match_all("/(?:{$directives})\\s*\\(\\s*(?:['\"]([^'\"$]+)['\"]\\s*[,)])?/", $source, $matches);

        return \in_array('', $matches[1], true) ? null : $matches[1];
    }
}
