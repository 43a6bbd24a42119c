<?php

namespace WebDevMcp\Probe {
    use Illuminate\Auth\Access\AuthorizationException;
    use Illuminate\Contracts\Auth\Access\Gate;
    use Illuminate\Contracts\Container\Container;
    use Illuminate\Database\Eloquent\Model;
    use Illuminate\Database\Eloquent\ModelNotFoundException;
    use Illuminate\Foundation\Http\FormRequest;
    use Illuminate\Session\TokenMismatchException;
    use Illuminate\Validation\ValidationException;
    use Illuminate\Validation\Validator;
    use Symfony\Component\HttpKernel\Exception\HttpExceptionInterface;

    /** What Laravel turns down without a word in the log. */
    final class LaravelRefusals
    {
        /** Fields of a form that are not meant for the model. */
        private const NO_ATTRIBUTE = '/^_|_confirmation$|^(?:id|created_at|updated_at|deleted_at|current_password|remember|terms|submit)$/';

        private static array $discards = [];
        private ?string $formRequest = null;
        /** @var ?array{string, mixed} The ability that was asked about last, and the class that it was asked for. */
        private ?array $asked = null;
        /** @var ?array{array, array} The messages and frames of the last validator that failed. */
        private ?array $invalid = null;
        private bool $isTold = false;

        public function __construct(private readonly Container $app, callable $on)
        {
            $app->resolving(FormRequest::class, listener(fn (object $request) => $this->formRequest = $request::class));
            $app->resolving('validator', listener($this->watchValidators(...)));
            $on('Illuminate\Auth\Access\Events\GateEvaluated', function (object $event): void {
                $subject = $event->arguments[0] ?? null;
                $this->asked = [$event->ability, \is_object($subject) ? $subject::class : $subject];
            });
            Story::$endings[] = self::tellDiscards(...);
        }

        /** The exception has ended the request. */
        public function endedBy(\Throwable $rendered): void
        {
            if ($this->isTold) {
                return;
            }
            $error = ($rendered instanceof HttpExceptionInterface ? $rendered->getPrevious() : null) ?? $rendered;
            $frames = Frames::thrown($error);
            $this->isTold = true;
            if ($error instanceof ValidationException) {
                $this->tellInvalid($error->errors(), $frames);
            } elseif ($error instanceof AuthorizationException) {
                $this->tellDenied($error, $frames);
            } elseif ($error instanceof TokenMismatchException) {
                Story::refused('the CSRF check refused it: the token is missing, or not that of the session', []);
            } elseif ($error instanceof ModelNotFoundException) {
                $ids = $error->getIds() ? ' for '.implode(', ', array_map(static fn (mixed $id) => Values::text($id), $error->getIds())) : '';
                Story::refused('no '.shortName($error->getModel())." was found{$ids}", $frames);
            } elseif ($error instanceof HttpExceptionInterface && $frames && 4 === intdiv($error->getStatusCode(), 100)) {
                Story::refused(rtrim("aborted with {$error->getStatusCode()}: {$error->getMessage()}", ': '), $frames);
            } else {
                $this->isTold = false;
            }
        }

        /** A validator that failed without throwing counts only if the reply is a refusal: it may have been a mere question. */
        public function answered(object $request, int $status): void
        {
            if ($this->isTold || !$this->invalid) {
                return;
            }
            $hasErrors = $request->hasSession() && \in_array('errors', $request->session()->get('_flash.old', []), true);
            if (4 === intdiv($status, 100) || $hasErrors || $request->hasHeader('X-Livewire')) {
                $this->tellInvalid(...$this->invalid);
            }
        }

        /** Eloquent's own handler for this would change when it throws. */
        public static function discarding(array $attributes, array $stack): void
        {
            $model = $stack[1]['object'] ?? null;
            if ($model instanceof Model && 'fillableFromArray' === $stack[1]['function'] && \count(self::$discards) < 20 && $frames = Frames::here()) {
                $isMeant = static fn (mixed $value, string|int $name) => null !== $value && !$value instanceof \SplFileInfo
                    && !preg_match(self::NO_ATTRIBUTE, $name) && !method_exists($model, str_replace('_', '', $name));
                $meant = array_filter($attributes, $isMeant, \ARRAY_FILTER_USE_BOTH);
                self::$discards[] = [$model, $meant, $model->getAttributes(), $frames];
            }
        }

        /** Not what had that value already, or was then set in another way. */
        private static function tellDiscards(): void
        {
            foreach (array_splice(self::$discards, 0) as [$model, $attributes, $before, $frames]) {
                $now = $model->getAttributes();
                $isLost = static fn (mixed $value, string|int $name) => ($now[$name] ?? null) === ($before[$name] ?? null)
                    && !(isset($now[$name]) && \is_scalar($value) && $now[$name] == $value);
                if (!$model::preventsSilentlyDiscardingAttributes() && $lost = array_filter($attributes, $isLost, \ARRAY_FILTER_USE_BOTH)) {
                    Story::refused(shortName($model).' discarded '.implode(', ', array_keys($lost)).': not in $fillable', $frames);
                }
            }
        }

        private function watchValidators(object $factory): void
        {
            if (null === (Values::properties($factory)['resolver'] ?? null)) {
                $factory->resolver(fn (mixed ...$args) => (new Validator(...$args))->after(listener(function (Validator $validator): void {
                    if ($messages = $validator->errors()->messages()) {
                        $this->invalid = [$messages, Frames::here()];
                    }
                })));
            }
        }

        private function tellInvalid(array $errors, array $frames): void
        {
            $messages = array_map(static fn (array $all) => (string) reset($all), $errors);
            Story::invalid($messages, $frames ?: $this->ruleOf((string) array_key_first($messages)));
        }

        /** The field's line in the form request's rules, or their first. */
        private function ruleOf(string $field): array
        {
            $frames = $this->formRequest ? Frames::ofFunction([$this->formRequest, 'rules']) : [];
            if ($frames) {
                $rules = new \ReflectionMethod($this->formRequest, 'rules');
                $lines = \array_slice(file($rules->getFileName()), $rules->getStartLine() - 1, $rules->getEndLine() - $rules->getStartLine() + 1);
                $key = preg_quote(preg_replace('/\.\d+\b/', '.*', $field), '/');
                $frames[0]['line'] += array_key_first(preg_grep("/['\"]{$key}['\"]\\s*=>/", $lines)) ?? 0;
            }

            return $frames;
        }

        private function tellDenied(AuthorizationException $error, array $frames): void
        {
            $calls = array_map(Frames::nameOf(...), \array_slice($error->getTrace(), 0, 2));
            $reason = 'This action is unauthorized.' === $error->getMessage() ? '' : " ({$error->getMessage()})";
            if ($this->asked && \in_array('Gate->authorize', $calls, true)) {
                [$ability, $subject] = $this->asked;
                $gate = $this->app->make(Gate::class);
                $policy = \is_string($subject) ? $gate->getPolicyFor($subject) : null;
                $method = str_replace('-', '', $ability);
                $rule = $policy && method_exists($policy, $method) ? [$policy, $method] : Values::properties($gate)['stringCallbacks'][$ability] ?? $gate->abilities()[$ability] ?? null;
                $why = $rule ? $reason : ', which no policy or gate defines';
                Story::refused("authorisation refused \"{$ability}\"{$why}", [...($rule ? Frames::ofFunction($rule) : []), ...$frames]);
            } elseif (!$frames && $this->formRequest) {
                Story::refused('authorisation refused by '.shortName($this->formRequest).$reason, Frames::ofFunction([$this->formRequest, 'authorize']));
            } else {
                Story::refused("authorisation refused it{$reason}", $frames);
            }
        }
    }
}

namespace Illuminate\Database\Eloquent\Concerns {
    /** A model keeps its fillable attributes with this. */
    function array_intersect_key(array $array, array ...$others): array
    {
        $kept = \array_intersect_key($array, ...$others);
        if (\count($kept) < \count($array)) {
            $stack = debug_backtrace(\DEBUG_BACKTRACE_PROVIDE_OBJECT | \DEBUG_BACKTRACE_IGNORE_ARGS, 2);
            \WebDevMcp\Probe\safely(\WebDevMcp\Probe\LaravelRefusals::discarding(...), array_diff_key($array, $kept), $stack);
        }

        return $kept;
    }
}
