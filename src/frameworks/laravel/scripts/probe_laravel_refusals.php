<?php

namespace WebDevMcp\Probe;

use Illuminate\Auth\Access\AuthorizationException;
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
    private ?FormRequest $formRequest = null;
    /** @var ?array{array, array} The messages and frames of the last validator that failed. */
    private ?array $invalid = null;
    /** @var ?array{array, array, array} Of the validators that passed: the data, the fields with a rule, and the first one's frames. */
    private ?array $passed = null;
    private bool $isTold = false;

    public function __construct(Container $app, callable $on)
    {
        $app->resolving(FormRequest::class, listener(fn (object $request) => $this->formRequest = $request));
        $app->resolving('validator', listener($this->watchValidators(...)));
        $on('Illuminate\Auth\Access\Events\GateEvaluated', static fn (object $event) => LaravelGate::evaluated($event));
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
            (403 === $error->getStatusCode() && LaravelGate::tellAborted($frames)) || Story::refused(rtrim("aborted with {$error->getStatusCode()}: {$error->getMessage()}", ': '), $frames);
        } else {
            $this->isTold = false;
        }
    }

    /** A validator that failed without throwing counts only if the reply is a refusal, or nothing was done: it may have been a mere question. */
    public function answered(object $request, int $status, mixed $handler, bool $hasViews): void
    {
        if ($this->isTold || $status >= 500) {
            return;
        }
        $session = $request->hasSession() ? $request->session() : null;
        $hasErrors = $session && \in_array('errors', $session->get('_flash.old', []), true);
        $isLivewire = $request->hasHeader('X-Livewire');
        $isInVain = $this->invalid && Story::$isWrite && !Story::hasActed() && ($status >= 300 || Skips::follows($this->invalid[1]));
        if ($this->invalid && ($status >= 400 || $hasErrors || $isLivewire || $isInVain)) {
            $this->tellInvalid(...$this->invalid);

            return;
        }
        if ($hasErrors && Story::$isWrite) {
            $this->tellSentBack($session->get('errors'), $handler);
        } else {
            LaravelFalses::tellFailedLogin();
            class_exists(LaravelGate::class, false) && LaravelGate::tellQuiet($status);
            Story::$isWrite && LaravelSql::tellUndone();
        }
        if (!$hasErrors && $status < 400 && !$isLivewire && Story::$isWrite) {
            // A form that is answered with a page, and not sent on, is a preview or the next step.
            $isShown = $hasViews && 200 === $status && str_starts_with($_SERVER['HTTP_ACCEPT'] ?? '', 'text/html');
            $isShown || LaravelModels::tellUnsaved();
            $this->passed && $this->tellUnruled(...$this->passed);
        }
        if (!$isLivewire && (Story::$isWrite || $request->query->count())) {
            $given = $this->formRequest ?? $request;
            $sent = $given->request->all() + $given->query->all() + $given->files->all() + (Values::properties($given)['json']?->all() ?? []);
            Fields::check($sent, array_keys($request->route()?->parameters ?? []), $handler, array_keys($this->passed[1] ?? []));
        }
    }

    /** By withErrors(). A session that is stored as JSON has made an array of the bags. */
    private function tellSentBack(object|array $errors, mixed $handler): void
    {
        foreach (\is_array($errors) ? $errors : $errors->getBags() as $bag) {
            $messages = array_map(static fn (array $all) => (string) reset($all), \is_array($bag) ? $bag['messages'] : $bag->getMessages());
            $messages && Story::invalid($messages, Frames::ofFunction($handler, '/withErrors\(/'), 'sent back with an error for');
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
                } elseif (Story::$isWrite) {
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
        $rules = $this->formRequest ? [$this->formRequest, 'rules'] : null;
        $frames = Frames::ofFunction($rules);
        $key = preg_quote(preg_replace('/\.\d+\b/', '.*', $field), '/');
        $line = array_key_first(preg_grep("/['\"]{$key}['\"]\\s*=>/", Frames::codeOf($rules)));

        return $line ? [['line' => $line] + $frames[0]] : $frames;
    }

    private function tellDenied(AuthorizationException $error, array $frames): void
    {
        $reason = 'This action is unauthorized.' === $error->getMessage() ? '' : " ({$error->getMessage()})";
        if (LaravelGate::tellThrown($error, $reason, $frames)) {
            return;
        }
        if (!$frames && $this->formRequest) {
            Story::refused('authorisation refused by '.shortName($this->formRequest).$reason, Frames::ofFunction([$this->formRequest, 'authorize'], LaravelGate::VERDICT));
        } else {
            Story::refused("authorisation refused it{$reason}", $frames);
        }
    }
}
