<?php

namespace WebDevMcp\Probe;

use Illuminate\Auth\Access\AuthorizationException;
use Illuminate\Contracts\Auth\Access\Gate;
use Illuminate\Contracts\Container\Container;
use Illuminate\Database\Eloquent\ModelNotFoundException;
use Illuminate\Foundation\Http\FormRequest;
use Illuminate\Session\TokenMismatchException;
use Illuminate\Validation\ValidationException;
use Illuminate\Validation\Validator;
use Symfony\Component\HttpKernel\Exception\HttpExceptionInterface;

/** What Laravel turns down without a word in the log. */
final class LaravelRefusals
{
    private ?string $formRequest = null;
    /** @var ?array{string, mixed} The ability that was asked about last, and the class that it was asked for. */
    private ?array $asked = null;
    /** @var ?array{array, array} The messages and frames of the last validator that failed. */
    private ?array $invalid = null;
    /** @var ?array{array, array, array} Of the validators that passed: the data, the fields with a rule, and the first one's frames. */
    private ?array $passed = null;
    private bool $isTold = false;

    public function __construct(private readonly Container $app, callable $on)
    {
        $app->resolving(FormRequest::class, listener(fn (object $request) => $this->formRequest = $request::class));
        $app->resolving('validator', listener($this->watchValidators(...)));
        $on('Illuminate\Auth\Access\Events\GateEvaluated', function (object $event): void {
            $subject = $event->arguments[0] ?? null;
            $this->asked = [$event->ability, \is_object($subject) ? $subject::class : $subject];
        });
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
        if ($this->isTold || $status >= 500) {
            return;
        }
        $session = $request->hasSession() ? $request->session() : null;
        $hasErrors = $session && \in_array('errors', $session->get('_flash.old', []), true);
        $isLivewire = $request->hasHeader('X-Livewire');
        if ($this->invalid && ($status >= 400 || $hasErrors || $isLivewire)) {
            $this->tellInvalid(...$this->invalid);
        } elseif ($hasErrors) {
            LaravelModels::$followsWrites && $this->tellSentBack($session->get('errors'));
        } elseif ($status < 400 && !$isLivewire && LaravelModels::$followsWrites) {
            LaravelModels::tellUnsaved();
            $this->passed && $this->tellUnruled(...$this->passed);
        }
    }

    /** By withErrors(). A session that is stored as JSON has made an array of the bags. */
    private function tellSentBack(object|array $errors): void
    {
        foreach (\is_array($errors) ? $errors : $errors->getBags() as $bag) {
            $messages = array_map(static fn (array $all) => (string) reset($all), \is_array($bag) ? $bag['messages'] : $bag->getMessages());
            $messages && Story::invalid($messages, [], 'sent back with an error for');
        }
    }

    private function tellUnruled(array $data, array $ruled, array $frames): void
    {
        if ([$model, $names] = LaravelModels::leftOut(array_intersect_key($data, $ruled), array_diff_key($data, $ruled))) {
            Story::refused('no validation rule for '.implode(', ', $names).", which the form sent and the {$model} was saved without", $frames ?: $this->ruleOf(''));
        }
    }

    private function watchValidators(object $factory): void
    {
        if (null === (Values::properties($factory)['resolver'] ?? null)) {
            $factory->resolver(fn (mixed ...$args) => (new Validator(...$args))->after(listener(function (Validator $validator): void {
                if ($messages = $validator->errors()->messages()) {
                    $this->invalid = [$messages, Frames::here()];
                } elseif (LaravelModels::$followsWrites) {
                    $ruled = array_flip(preg_replace('/\..*/', '', array_keys($validator->getRules())));
                    $this->passed ??= [$validator->getData(), [], Frames::here()];
                    $this->passed[1] += $ruled;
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
            $lines = \array_slice(Values::linesOf($rules->getFileName()), $rules->getStartLine() - 1, $rules->getEndLine() - $rules->getStartLine() + 1);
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
