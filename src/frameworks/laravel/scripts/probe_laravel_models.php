<?php

namespace WebDevMcp\Probe {
    use Illuminate\Database\Eloquent\Model;

    /** What Eloquent loses or makes up without a word. Its own strict modes would change when it throws. */
    final class LaravelModels
    {
        private const MOST = 20;

        private static array $discards = [];
        /** @var array<string, array{Model, string, array}> What the app's own lines have set. */
        private static array $assigned = [];
        /** @var array<string, true> By plain name, what anyone has given to any model. */
        private static array $given = [];
        /** @var list<Model> */
        private static array $saved = [];

        public static function listen(callable $on): void
        {
            Story::$endings[] = self::tellDiscards(...);
            if (Story::$isWrite) {
                $on('eloquent.saved: *', static function (string $event, array $models): void {
                    Story::$hasActed = true;
                    \count(self::$saved) < self::MOST && self::$saved[] = $models[0];
                });
            }
        }

        /** Of a model, only what reads as it is stored, or as a plain cast of that. */
        public static function contents(Model $model, array $properties): array
        {
            $contents = [];
            foreach (array_diff_key($properties['attributes'], array_flip($properties['hidden'])) as $name => $value) {
                $method = str_replace('_', '', $name);
                $cast = null === $value ? null : $properties['casts'][$name] ?? (str_ends_with($name, '_at') ? 'date' : null);
                if (\is_string($cast) && enum_exists($cast, false) && is_subclass_of($cast, \BackedEnum::class)) {
                    $case = safely($cast::tryFrom(...), $value);
                    [$value, $cast] = $case ? [$case, null] : [$value, $cast];
                }
                $isPlain = null === $cast || (\in_array($cast, ['int', 'integer', 'bool', 'boolean', 'string'], true) && \is_scalar($value) && settype($value, $cast));
                if ($isPlain && !method_exists($model, "get{$method}Attribute") && !self::isAccessor($model, $method)) {
                    $contents[$name] = $value;
                }
            }

            return $contents + $properties['relations'];
        }

        /** A method of an attribute's name may also be a relation, as createdBy() is. */
        private static function isAccessor(Model $model, string $method): bool
        {
            return method_exists($model, $method) && str_ends_with((string) (new \ReflectionMethod($model, $method))->getReturnType(), 'Attribute');
        }

        public static function discarding(array $attributes, array $stack): void
        {
            $model = $stack[1]['object'] ?? null;
            if ($model instanceof Model && 'fillableFromArray' === $stack[1]['function'] && \count(self::$discards) < self::MOST && $frames = Frames::here()) {
                $isMeant = static fn (mixed $value, string|int $name) => null !== $value && !$value instanceof \SplFileInfo
                    && !preg_match(Fields::ROUTINE, $name) && !method_exists($model, str_replace('_', '', $name));
                $meant = array_filter($attributes, $isMeant, \ARRAY_FILTER_USE_BOTH);
                self::$given += array_fill_keys(array_map(Names::plain(...), array_keys($meant)), true);
                self::$discards[] = [$model, $meant, Values::properties($model)['attributes'], $frames];
            }
        }

        /** setAttribute() is looking for a mutator. */
        public static function setting(string $mutator, array $stack): void
        {
            $name = strtolower(substr($mutator, \strlen('set'), -\strlen('Attribute')));
            self::$given[$name] = true;
            $isAssignment = \in_array($stack[3]['function'] ?? '', ['__set', 'fill', 'associate'], true) && Frames::isOwn($stack[3]['file'] ?? __FILE__);
            if ($isAssignment && \count(self::$assigned) < self::MOST) {
                self::$assigned[spl_object_id($stack[1]['object'])." {$name}"] ??= [$stack[1]['object'], $name, Frames::here()];
            }
        }

        /** After a request that was not refused. A new model may be a mere bag of values, if the request stored anything else. */
        public static function tellUnsaved(): void
        {
            $unsaved = [];
            foreach (self::$assigned as [$model, $plain, $frames]) {
                ['attributes' => $now, 'original' => $stored] = Values::properties($model);
                $name = current(array_filter(array_keys($now), static fn (string|int $one) => Names::plain($one) === $plain));
                $isLost = $name && ($model->exists
                    ? \array_key_exists($name, $stored) && (\is_object($now[$name]) || $now[$name] != $stored[$name]) && !preg_grep('/\b'.preg_quote($model->getTable(), '/').'\b/', Sql::$writes)
                    : !$stored && !Story::hasActed() && !Story::has('announced') && !Story::has('outgoing'));
                if ($isLost && Intent::isToChange()) {
                    $unsaved[spl_object_id($model)] ??= ['model' => $model, 'frames' => $frames];
                    $unsaved[spl_object_id($model)]['names'][] = $name;
                }
            }
            foreach ($unsaved as ['model' => $model, 'names' => $names, 'frames' => $frames]) {
                Story::refused('set '.implode(', ', $names).(preg_match('/^[AEIO]/', shortName($model)) ? ' of an ' : ' of a ').shortName($model).' that this request did not save', $frames);
            }
        }

        /**
         * The fields of a form that have no rule, and that its model has a place for and was never given.
         *
         * @return ?array{string, list<string>} The model's name, and theirs.
         */
        public static function leftOut(array $ruled, array $unruled): ?array
        {
            foreach (self::$saved as $model) {
                $properties = Values::properties($model);
                $secrets = preg_grep('/password|token|secret/', $properties['hidden']);
                $all = array_map(static fn (mixed $value) => $value instanceof \BackedEnum ? $value->value : $value, self::contents($model, ['hidden' => $secrets] + $properties));
                // To compare a related model with a text would run its accessors.
                $held = array_filter($all, static fn (mixed $value) => !\is_object($value))
                    + array_fill_keys(array_diff($properties['fillable'], array_keys($properties['attributes'])), null);
                $isLeftOut = static fn (mixed $value, string|int $name) => \is_scalar($value) && \array_key_exists($name, $held) && $held[$name] != $value
                    && !isset(self::$given[Names::plain($name)]) && !preg_match(Fields::ROUTINE, $name);
                $isTheForms = static fn (mixed $value, string|int $name) => \is_scalar($value) && isset($held[$name], self::$given[Names::plain($name)]) && $held[$name] == $value;
                $names = array_keys(array_filter($unruled, $isLeftOut, \ARRAY_FILTER_USE_BOTH));
                if ($names && array_filter($ruled, $isTheForms, \ARRAY_FILTER_USE_BOTH)) {
                    return [shortName($model), $names];
                }
            }

            return null;
        }

        /** Not what had that value already, or was set in another way. */
        private static function tellDiscards(): void
        {
            foreach (array_splice(self::$discards, 0) as [$model, $attributes, $before, $frames]) {
                $now = Values::properties($model)['attributes'];
                $isLost = static fn (mixed $value, string|int $name) => ($now[$name] ?? null) === ($before[$name] ?? null)
                    && !(\is_scalar($now[$name] ?? null) && \is_scalar($value) && $now[$name] == $value)
                    && !isset(self::$assigned[spl_object_id($model).' '.Names::plain($name)]) && !self::isHandled($name, $frames);
                if (!$model::preventsSilentlyDiscardingAttributes() && $lost = array_filter($attributes, $isLost, \ARRAY_FILTER_USE_BOTH)) {
                    Story::refused(shortName($model).' discarded '.implode(', ', array_keys($lost)).': not in $fillable', $frames);
                }
            }
        }

        /** Whether a function on the way looks for the field itself, and not to pass it on. */
        private static function isHandled(string|int $name, array $frames): bool
        {
            [$code, $key] = [implode('', array_map(Values::functionAt(...), $frames)), '[\'"]'.preg_quote($name, '/').'[\'"]'];
            $looks = preg_grep("/(?:isset|empty)\\(\\$\\w+\\[{$key}]|array_key_exists\\({$key}|\\[{$key}]\\s*\\?\\?/", explode("\n", $code));

            return preg_grep("/{$key}\\s*=>/", $looks, \PREG_GREP_INVERT) && !preg_match("/\\[{$key}]\\s*=[^=]/", $code);
        }
    }
}

namespace Illuminate\Database\Eloquent\Concerns {
    use Illuminate\Database\Eloquent\Model;
    use WebDevMcp\Probe\LaravelModels;
    use WebDevMcp\Probe\LaravelReads;
    use WebDevMcp\Probe\Story;

    use function WebDevMcp\Probe\safely;

    /** A model keeps its fillable attributes with this. */
    function array_intersect_key(array $array, array ...$others): array
    {
        $kept = \array_intersect_key($array, ...$others);
        if (\count($kept) < \count($array)) {
            $stack = \debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 2);
            safely(LaravelModels::discarding(...), \array_diff_key($array, $kept), $stack);
        }

        return $kept;
    }

    /** A model asks this of its base class only about a name that is no attribute, and of itself before it sets one. */
    function method_exists($owner, $method): bool
    {
        if (Model::class === $owner) {
            $stack = \debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 4);
            \method_exists($stack[1]['object'] ?? $owner, $method) || safely(LaravelReads::missed(...), $method, $stack);
        } elseif (Story::$isWrite && \str_starts_with($method, 'set') && \str_ends_with($method, 'Attribute')) {
            safely(LaravelModels::setting(...), $method, \debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 4));
        }

        return \method_exists($owner, $method);
    }
}
