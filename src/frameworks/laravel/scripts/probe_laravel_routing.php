<?php

namespace WebDevMcp\Probe;

use Illuminate\Database\Eloquent\Model;
use Illuminate\Routing\Route;
use Illuminate\Support\Str;

/** Names that have to agree between a route, its handler and its page, and that nothing checks. */
final class LaravelRouting
{
    /** A model whose name no parameter of the route has is made new, while the parameter goes unused. */
    public static function checkBindings(Route $route): void
    {
        [$given, $unbound, $taken] = [$route->parameters(), null, 0];
        foreach ($route->signatureParameters() as $parameter) {
            $type = $parameter->getType();
            $class = $type instanceof \ReflectionNamedType && !$type->isBuiltin() ? $type->getName() : null;
            $isNamed = array_intersect([$parameter->name, Str::snake($parameter->name)], $route->parameterNames());
            if (!$class || $isNamed || array_filter($given, static fn (mixed $value) => $value instanceof $class)) {
                ++$taken;
            } elseif (class_exists($class, false) && is_subclass_of($class, Model::class) && !$parameter->isOptional()) {
                $unbound ??= shortName($class).' $'.$parameter->name;
            }
        }
        if ($unbound && $taken < \count($given)) {
            Story::refused("{$unbound} is a new, empty model: the route names its parameter {".implode('}, {', array_keys($given)).'}', []);
        }
    }

    /** Only where the entry script spells out one place for all pages, as Inertia's guide and the starter kits do. */
    public static function checkInertiaPage(): void
    {
        $isRender = static fn (array $entry) => 'render' === $entry['function'] && 'Inertia\ResponseFactory' === ($entry['class'] ?? '');
        $name = current(array_filter(debug_backtrace(0, 12), $isRender))['args'][0] ?? null;
        $entries = array_filter(array_map(static fn (string $end) => Frames::root()."resources/js/app.{$end}", ['js', 'ts', 'jsx', 'tsx']), is_file(...));
        $code = implode('', preg_grep('/createInertiaApp/', array_map(file_get_contents(...), $entries)));
        $hasOnePlace = 1 === substr_count($code, 'import.meta.glob') && 1 === substr_count($code, '`./') && !preg_match('/\bname\s*(?:=(?!>)|\.)/', $code);
        if (\is_string($name) && $hasOnePlace && preg_match('~`\./([\w/]+)/\$\{name\}(\.\w+)`~', $code, $match)) {
            $file = "resources/js/{$match[1]}/{$name}{$match[2]}";
            is_file(Frames::root().$file) || Story::refused("the Inertia page \"{$name}\" has no file: {$file} is missing", Frames::here());
        }
    }
}
