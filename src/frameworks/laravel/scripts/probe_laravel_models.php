<?php

namespace WebDevMcp\Probe {
    use Illuminate\Database\Eloquent\Model;

    /** What Eloquent loses or makes up without a word. Its own strict modes would change when it throws. */
    final class LaravelModels
    {
        /** Fields of a form that are not meant for the model. */
        private const NO_ATTRIBUTE = '/^_|_confirmation$|^(?:id|created_at|updated_at|deleted_at|current_password|remember|terms|submit)$/';
        /** A line that allows for a null. */
        private const TESTS = '/\b(?:if|elseif|while|unless|when|empty|is_null|blank|filled)\s*\(|(?<!<)\?(?!>)|&&|\|\||[!=]=|!\s*\$|\(bool\)/';
        private const MOST = 20;

        /** Only in a request that is there to change something. */
        public static bool $followsWrites = false;

        private static array $discards = [];
        private static array $missing = [];
        /** @var array<string, array{Model, string, array}> What the app's own lines have set. */
        private static array $assigned = [];
        /** @var array<string, true> By plain name, what anyone has given to any model. */
        private static array $given = [];
        /** @var list<Model> */
        private static array $saved = [];

        public static function listen(callable $on): void
        {
            Story::$endings[] = self::tellDiscards(...);
            self::$followsWrites = !\in_array($_SERVER['REQUEST_METHOD'] ?? 'GET', ['GET', 'HEAD', 'OPTIONS'], true);
            if (self::$followsWrites) {
                $on('eloquent.saved: *', static fn (string $event, array $models) => \count(self::$saved) < self::MOST && self::$saved[] = $models[0]);
            }
        }

        /** Of a model, only what reads as it is stored, or as a plain cast of that. */
        public static function contents(Model $model, array $properties): array
        {
            $contents = [];
            foreach (array_diff_key($properties['attributes'], array_flip($properties['hidden'])) as $name => $value) {
                $method = str_replace('_', '', $name);
                $cast = null === $value ? null : $properties['casts'][$name] ?? (str_ends_with($name, '_at') ? 'date' : null);
                $isPlain = null === $cast || (\in_array($cast, ['int', 'integer', 'bool', 'boolean', 'string'], true) && \is_scalar($value) && settype($value, $cast));
                if ($isPlain && !method_exists($model, "get{$method}Attribute") && !method_exists($model, $method)) {
                    $contents[$name] = $value;
                }
            }

            return $contents + $properties['relations'];
        }

        public static function discarding(array $attributes, array $stack): void
        {
            $model = $stack[1]['object'] ?? null;
            if ($model instanceof Model && 'fillableFromArray' === $stack[1]['function'] && \count(self::$discards) < self::MOST && $frames = Frames::here()) {
                $isMeant = static fn (mixed $value, string|int $name) => null !== $value && !$value instanceof \SplFileInfo
                    && !preg_match(self::NO_ATTRIBUTE, $name) && !method_exists($model, str_replace('_', '', $name));
                $meant = array_filter($attributes, $isMeant, \ARRAY_FILTER_USE_BOTH);
                self::$given += array_fill_keys(array_map(self::plain(...), array_keys($meant)), true);
                self::$discards[] = [$model, $meant, Values::properties($model)['attributes'], $frames];
            }
        }

        /** getAttribute() has found no attribute of that name. An API resource passes the read on through a __get of its own. */
        public static function reading(string $name, array $stack): void
        {
            $model = $stack[1]['object'];
            $isPassedOn = '__get' === ($stack[3]['function'] ?? '');
            $read = $stack[$isPassedOn ? 3 : 2];
            $key = $model::class.' '.$name;
            if ('__get' !== $stack[2]['function'] || ($isPassedOn && $read['object'] === $model) || isset(self::$missing[$key]) || !Frames::isOwn($read['file'])) {
                return;
            }
            ['attributes' => $attributes, 'relations' => $relations, 'fillable' => $fillable] = Values::properties($model);
            $isAbsent = $model->exists && !$model->wasRecentlyCreated && !\array_key_exists($name, $relations) && !$model->relationResolver($model::class, $name);
            if (!$isAbsent || $model::preventsAccessingMissingAttributes() || \count(self::$missing) >= self::MOST) {
                return;
            }
            self::$missing[$key] = true;
            $isLike = static fn (string|int $other) => levenshtein(self::plain($name), self::plain($other)) <= (\strlen($name) > 4 ? 2 : 0);
            $like = current(array_filter(array_keys($attributes + $relations), $isLike));
            if ($like || \in_array($name, $fillable, true) || !preg_match(self::TESTS, Values::linesOf($read['file'])[$read['line'] - 1])) {
                Story::refused('read null: this '.shortName($model)." has no attribute {$name}".($like ? ", but has {$like}" : ''), Frames::here());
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
            foreach (array_splice(self::$assigned, 0) as [$model, $plain, $frames]) {
                ['attributes' => $now, 'original' => $stored] = Values::properties($model);
                $name = current(array_filter(array_keys($now), static fn (string|int $one) => self::plain($one) === $plain));
                $isLost = $name && ($model->exists
                    ? \array_key_exists($name, $stored) && $now[$name] != $stored[$name] && !preg_grep('/\b'.preg_quote($model->getTable(), '/').'\b/', Sql::$writes)
                    : !$stored && !Sql::$writes && !Story::has('announced') && !Story::has('outgoing'));
                if ($isLost) {
                    $unsaved[spl_object_id($model)] ??= ['model' => $model, 'frames' => $frames];
                    $unsaved[spl_object_id($model)]['names'][] = $name;
                }
            }
            foreach ($unsaved as ['model' => $model, 'names' => $names, 'frames' => $frames]) {
                Story::refused('set '.implode(', ', $names).' of a '.shortName($model).' that this request did not save', $frames);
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
                $held = self::contents($model, $properties) + array_fill_keys(array_diff($properties['fillable'], array_keys($properties['attributes'])), null);
                $isLeftOut = static fn (mixed $value, string|int $name) => \is_scalar($value) && \array_key_exists($name, $held) && $held[$name] != $value
                    && !isset(self::$given[self::plain($name)]) && !preg_match(self::NO_ATTRIBUTE, $name);
                $isTheForms = static fn (mixed $value, string|int $name) => \is_scalar($value) && isset($held[$name], self::$given[self::plain($name)]) && $held[$name] == $value;
                $names = array_keys(array_filter($unruled, $isLeftOut, \ARRAY_FILTER_USE_BOTH));
                if ($names && array_filter($ruled, $isTheForms, \ARRAY_FILTER_USE_BOTH)) {
                    return [shortName($model), $names];
                }
            }

            return null;
        }

        /** Not what had that value already, or was then set in another way. */
        private static function tellDiscards(): void
        {
            foreach (array_splice(self::$discards, 0) as [$model, $attributes, $before, $frames]) {
                $now = Values::properties($model)['attributes'];
                $isLost = static fn (mixed $value, string|int $name) => ($now[$name] ?? null) === ($before[$name] ?? null)
                    && !(isset($now[$name]) && \is_scalar($value) && $now[$name] == $value);
                if (!$model::preventsSilentlyDiscardingAttributes() && $lost = array_filter($attributes, $isLost, \ARRAY_FILTER_USE_BOTH)) {
                    Story::refused(shortName($model).' discarded '.implode(', ', array_keys($lost)).': not in $fillable', $frames);
                }
            }
        }

        /** The same for `first_name` and `firstName`. */
        private static function plain(string|int $name): string
        {
            return strtolower(str_replace(['_', '-'], '', $name));
        }
    }
}

namespace Illuminate\Database\Eloquent\Concerns {
    use Illuminate\Database\Eloquent\Model;
    use WebDevMcp\Probe\LaravelModels;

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
            \method_exists($stack[1]['object'] ?? $owner, $method) || safely(LaravelModels::reading(...), $method, $stack);
        } elseif (LaravelModels::$followsWrites && \str_starts_with($method, 'set') && \str_ends_with($method, 'Attribute')) {
            safely(LaravelModels::setting(...), $method, \debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 4));
        }

        return \method_exists($owner, $method);
    }
}
