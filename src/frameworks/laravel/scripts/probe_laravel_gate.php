<?php

namespace WebDevMcp\Probe;

use Illuminate\Auth\Access\AuthorizationException;
use Illuminate\Auth\Access\Response;
use Illuminate\Container\Container;
use Illuminate\Contracts\Auth\Access\Gate;

/** What gates and policies deny, at the line that decides. */
final class LaravelGate
{
    public const VERDICT = '/\breturn\b/';

    /** @var ?array{ability: string, subject: mixed, frames: array} The last denial. It has frames only in a request that writes. */
    private static ?array $denied = null;
    /** @var array<string, ?array> By ability, the frames of a question that nothing defines. */
    private static array $undefined = [];

    public static function evaluated(object $event): void
    {
        if ($event->result instanceof Response ? $event->result->allowed() : $event->result) {
            return;
        }
        [$ability, $subject] = [$event->ability, $event->arguments[0] ?? null];
        $subject = \is_object($subject) ? $subject::class : $subject;
        self::$denied = ['ability' => $ability, 'subject' => $subject, 'frames' => Story::$isWrite ? Frames::here() : []];
        if (null === $event->result && $event->user && !\array_key_exists($ability, self::$undefined)) {
            $frames = self::ruleOf($ability, $subject) || self::hasCatchAll($subject) ? [] : Frames::here();
            self::$undefined[$ability] = $frames && str_contains(Values::lineAt($frames[0]), $ability) ? $frames : null;
        }
    }

    /** False unless the gate threw it. */
    public static function tellThrown(AuthorizationException $error, string $reason, array $frames): bool
    {
        $calls = array_map(Frames::nameOf(...), \array_slice($error->getTrace(), 0, 2));

        return self::$denied && \in_array('Gate->authorize', $calls, true) && self::tell($frames, $reason);
    }

    /** False unless the app aborted just after it had asked. */
    public static function tellAborted(array $frames): bool
    {
        $asked = self::$denied['frames'][0] ?? null;

        return $asked && $asked['location'] === $frames[0]['location'] && \in_array($frames[0]['line'] - $asked['line'], [0, 1], true) && self::tell($frames);
    }

    /** A denial that the app dealt with itself counts if the request then did nothing: it may only have chosen what to show. */
    public static function tellQuiet(int $status): void
    {
        $frames = self::$denied['frames'] ?? [];
        $isDecisive = $frames && !Story::hasActed() && Intent::isToChange() && (Skips::follows($frames) || ($status >= 300 && preg_match('/\bif\s*\(/', Values::lineAt($frames[0]))));
        if ($isDecisive) {
            unset(self::$undefined[self::$denied['ability']]);
            self::tell($frames);
        }
        foreach (array_filter(self::$undefined) as $ability => $asked) {
            // A policy may leave out what it allows to nobody.
            Story::refused(self::wording($ability, null), $asked, ['expected' => !Names::like($ability, array_keys(self::gate()->abilities()))]);
        }
    }

    private static function tell(array $frames, string $reason = ''): bool
    {
        $rule = self::ruleOf(self::$denied['ability'], self::$denied['subject']);
        Story::refused(self::wording(self::$denied['ability'], $rule ? $reason : null), [...Frames::ofFunction($rule, self::VERDICT), ...$frames]);

        return true;
    }

    /** `$reason` is null where nothing defines the ability. */
    private static function wording(string $ability, ?string $reason): string
    {
        $like = null === $reason ? Names::like($ability, array_keys(self::gate()->abilities())) : null;

        return "authorisation refused \"{$ability}\"".($reason ?? ', which no policy or gate defines').($like ? ", but there is \"{$like}\"" : '');
    }

    private static function ruleOf(string $ability, mixed $subject): mixed
    {
        $policy = \is_string($subject) ? self::policyOf($subject) : null;
        $method = str_replace('-', '', $ability);

        return $policy && (method_exists($policy, $method) || method_exists($policy, '__call'))
            ? [$policy, $method]
            : Values::properties(self::gate())['stringCallbacks'][$ability] ?? self::gate()->abilities()[$ability] ?? null;
    }

    /** Its class. The gate itself would build one, whose constructor is the app's. */
    private static function policyOf(string $subject): ?string
    {
        $names = new class {
            public function make(string $class): string
            {
                return $class;
            }
        };
        $gate = clone self::gate();
        (fn () => $this->container = $names)->call($gate);

        return $gate->getPolicyFor($subject);
    }

    /** Packages for permissions define no ability, and answer for all. */
    private static function hasCatchAll(mixed $subject): bool
    {
        ['beforeCallbacks' => $before, 'afterCallbacks' => $after] = Values::properties(self::gate());

        return $before || $after || self::ruleOf('before', $subject);
    }

    private static function gate(): Gate
    {
        return Container::getInstance()->make(Gate::class);
    }
}
