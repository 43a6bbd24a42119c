<?php

namespace WebDevMcp\Probe;

use Illuminate\Database\Eloquent\Model;

/** Reads of a stored model that give something else than was meant: null for an attribute that it lacks, or a number cut short. */
final class LaravelReads
{
    private const MOST = 40;
    private const ROWS_CHECKED = 3;
    /** A collection's methods that expect the key in every item, and those that may be asking whether it is there. */
    private const EXPECTING = '/^(?:sum|avg|average|min|max|pluck|sortBy|sortByDesc|groupBy|keyBy)$/';
    private const ASKING = '/^(?:where\w*|firstWhere|contains|__isset)$/';

    /** @var array<string, true> */
    private static array $judged = [];
    /** @var array<string, int> By class. */
    private static array $loaded = [];

    /** Looks at the first few of each class for a fraction that its cast cuts off. */
    public static function retrieved(string $event, array $models): void
    {
        if ((self::$loaded[$event] = (self::$loaded[$event] ?? 0) + 1) <= self::ROWS_CHECKED) {
            safely(self::checkCasts(...), $models[0], $event);
        }
    }

    private static function checkCasts(Model $model, string $event): void
    {
        ['attributes' => $attributes, 'casts' => $casts] = Values::properties($model);
        foreach (array_keys(array_filter($casts, static fn (mixed $cast) => 'int' === $cast || 'integer' === $cast)) as $name) {
            $value = $attributes[$name] ?? null;
            if (is_numeric($value) && (int) $value != $value && self::hasKey($model)) {
                $file = (string) (new \ReflectionClass($model))->getFileName();
                $index = Frames::isOwn($file) ? array_key_first(preg_grep('/[\'"]'.preg_quote($name, '/').'[\'"]\s*=>\s*[\'"]int/', Values::linesOf($file))) : null;
                $index && Story::refused('the integer cast of '.shortName($model)."'s {$name} cuts {$value} to ".(int) $value, [['location' => $file, 'line' => $index + 1]]);
                self::$loaded[$event] = self::ROWS_CHECKED;
            }
        }
    }

    /** getAttribute() has found no attribute of that name. */
    public static function missed(string $name, array $stack): void
    {
        $model = $stack[1]['object'];
        $reader = $stack['__get' === $stack[2]['function'] ? 2 : 1]['file'];
        $key = $model::class." {$name} {$reader}";
        if (!$model->exists || $model->wasRecentlyCreated || isset(self::$judged[$key]) || \count(self::$judged) >= self::MOST) {
            return;
        }
        ['attributes' => $attributes, 'relations' => $relations, 'fillable' => $fillable, 'with' => $with] = Values::properties($model);
        if (\array_key_exists($name, $relations) || $model->relationResolver($model::class, $name) || $model::preventsAccessingMissingAttributes()) {
            return;
        }
        self::$judged[$key] = true;
        $held = array_keys($attributes + $relations);
        $lack = 'this '.shortName($model)." has no attribute {$name}";
        if (preg_match('~Eloquent.Relations.\w+\.php$~', $reader)) {
            // What a model always loads is also loaded for a query of one column, which has no use for it.
            $frames = $with ? [] : Frames::here();
            $frames && Story::refused("a relation can find nothing by its key: {$lack}", $frames);

            return;
        }
        $slip = Names::like($name, $held);
        $like = 'offsetExists' === $stack[2]['function'] ? $slip : $slip ?? self::near($name, $held);
        if (!isset(self::$judged[$lack]) && self::isMeant($name, $model, $stack, $slip && !Names::areKin($name, $slip), \in_array($name, $fillable, true))) {
            self::$judged[$lack] = true;
            Story::refused("read null: {$lack}".($like ? ", but has {$like}" : ''), Frames::here());
        }
    }

    /** Whether it is the app's own read, and counts on a value. An API resource passes the read on through a __get of its own. */
    private static function isMeant(string $name, Model $model, array $stack, bool $isSlip, bool $isFillable): bool
    {
        if ('offsetExists' === $stack[2]['function']) {
            $call = current(array_filter(Frames::stack(), static fn (array $entry) => Frames::isOwn($entry['file'] ?? __FILE__)));
            $isNamed = $call && preg_match('/\b'.preg_quote($name, '/').'\b/', Values::linesOf($call['file'])[$call['line'] - 1]);

            return $isNamed && (preg_match(self::EXPECTING, $call['function']) || ($isSlip && preg_match(self::ASKING, $call['function'])));
        }
        $isPassedOn = '__get' === ($stack[3]['function'] ?? '');
        $read = $stack[$isPassedOn ? 3 : 2];
        if ('__get' !== $stack[2]['function'] || ($isPassedOn && $read['object'] === $model) || !Frames::isOwn($read['file'])) {
            return false;
        }
        // What a model appends is worked out for every row that is sent, also for a total or a few columns that have no use for it.
        if (!$isSlip && self::isAppending() && (!self::hasKey($model) || $isFillable)) {
            return false;
        }

        $code = Values::linesOf($read['file'])[$read['line'] - 1];

        return $isSlip || $isFillable || !Names::isTestedIn($code) || self::isComparedKey($name, $code);
    }

    /** As in `$user->id === $post->user_id`, which tests for no null. */
    private static function isComparedKey(string $name, string $code): bool
    {
        $read = '\$[\w>-]+->'.preg_quote($name, '/').'\b';

        return str_ends_with($name, '_id') && preg_match("/{$read} [!=]==? (?:\\$|auth\\(|Auth::)|(?:id|\\)) [!=]==? {$read}/", $code);
    }

    private static function isAppending(): bool
    {
        return \in_array('mutateAttributeForArray', array_column(Frames::stack(), 'function'), true);
    }

    /** A row of totals has none. */
    private static function hasKey(Model $model): bool
    {
        ['attributes' => $attributes, 'primaryKey' => $key] = Values::properties($model);

        return !\is_string($key) || isset($attributes[$key]);
    }

    private static function near(string $name, array $held): ?string
    {
        $isNear = static fn (string|int $other) => levenshtein(Names::plain($name), Names::plain($other)) <= (\strlen($name) > 4 ? 2 : 0);

        return current(array_filter($held, $isNear)) ?: null;
    }
}
