<?php

namespace WebDevMcp\Probe;

/** Compares the fields that a handler's code reads with those that the request has. */
final class Fields
{
    /** Fields of a form that are not meant for a model. */
    public const ROUTINE = '/^_|csrf|_confirmation$|^(?:id|created_at|updated_at|deleted_at|current_password|remember|terms|submit)$/';
    /** As Laravel, CodeIgniter and Symfony spell it: the method, the field, and what follows that. */
    private const READ = '/(?|(?:(?:\$|\$this->)request->(?:request->|query->|files->|getPayload\(\)->)?|\brequest\(\)->|\bRequest::)'
        .'(input|get(?:Post|Get|Var|File|String|Int)?|post|query|string|str|integer|float|boolean|date|enum|file|hasFile|has|filled)\(\s*[\'"](\w+)[\'"]\s*([,)])'
        .'|(?<![\w>:$])(request)\(\s*[\'"](\w+)[\'"]\s*([,)])|\$request->()(\w++)(?!\s*(?:\(|=[^=>]))())/';
    /** After these, any field may have been read. */
    private const WHOLE = '/(?<!Request )\$(?:this->)?request\b(?!->)|(?:->|::)(?:all|validated|safe|collect|input|post|toArray|get(?:Post|Var|Validated))\(\s*[^\'"\s]|->except\(|\$_(?:POST|REQUEST)/';
    /** Fields that a form has for its own sake, and those that it sends only when they are ticked. */
    private const INCIDENTAL = '/^(?:action|save|button|redirect\w*|timezone)$|captcha|turnstile/';
    private const CHECKBOX = '/^(?:is|has|can|remember)(?:_|[A-Z]|$)/';
    private const BAGS = ['attributes', 'request', 'query', 'server', 'files', 'cookies', 'headers'];

    /** For a framework that takes them as PHP gives them, which holds only for a query and a posted form. */
    public static function checkGlobals(mixed $handler, array $others = []): void
    {
        if (!Story::$isWrite || $_POST) {
            self::check($_POST + $_GET + $_FILES, $others, $handler);
        }
    }

    /**
     * @param list<string> $others The names that can be read like fields: a route's parameters.
     * @param list<string> $ruled  The fields that have a validation rule.
     */
    public static function check(array $sent, array $others, mixed $handler, array $ruled = []): void
    {
        // A route's `$request` may be a model of that name.
        $code = $sent && !\in_array('request', $others, true) ? Frames::codeOf($handler) : [];
        $reads = self::readsIn($code);
        $known = [...array_keys($sent), ...$others, ...self::BAGS];
        $unread = array_diff(array_keys(array_filter($sent, static fn (mixed $value) => null !== $value)), array_keys($reads));
        $absent = array_diff_key($reads, array_flip($known));
        $tell = static fn (string $message, int $line) => Story::refused($message, [['line' => $line] + Frames::ofFunction($handler)[0]]);
        foreach ($reads as $name => ['method' => $method, 'line' => $line]) {
            $isUpload = \in_array($method, ['file', 'hasFile', 'getFile'], true) && \is_string($sent[$name] ?? null) && preg_match('/^[^\/]+\.\w{2,5}$/', $sent[$name]);
            if ($isUpload && str_contains($_SERVER['CONTENT_TYPE'] ?? '', 'urlencoded')) {
                $tell("{$name} came as a file's name, without the file: the form lacks enctype=\"multipart/form-data\"", $line);
            }
        }
        $needed = array_filter($absent, static fn (array $read) => $read['isNeeded']);
        $text = implode('', $code);
        foreach ($absent as $name => ['line' => $line, 'method' => $method, 'isNeeded' => $isNeeded]) {
            if ($other = Names::like($name, $unread) ?? current(array_intersect($unread, ["{$name}_id", preg_replace('/_id$/', '', $name)]))) {
                // A form may have both, and leave the optional one out.
                $isKnown = \in_array($other, $ruled, true) || preg_match('/[\'"]'.preg_quote($other, '/').'[\'"](?!\s*=>)/', $text);
                $hasBoth = $isKnown && (\in_array($name, $ruled, true) || (!$isNeeded && Names::areKin($name, $other)));
                $hasBoth || $tell("the code reads the field {$name}, but the request has {$other} instead", $line);
            } elseif (($other = self::leftOver(array_diff($unread, $ruled), $text)) && self::standsFor($sent[$other], $name, $method, [$name] === array_keys($needed))) {
                $tell("the code reads the field {$name}, which the request lacks, and does not read its {$other}", $line);
            }
        }
    }

    /** @return array<string, array{method: string, line: int, isNeeded: bool}> */
    private static function readsIn(array $code): array
    {
        $reads = [];
        foreach (preg_grep('/request/i', $code) as $line => $text) {
            preg_match_all(self::READ, $text, $matches, \PREG_SET_ORDER);
            foreach ($matches as [, $method, $name, $end]) {
                $isNeeded = ',' !== $end && \in_array($method, ['', 'request', 'input', 'get', 'post', 'string', 'integer', 'getPost', 'getVar'], true) && !Names::isTestedIn($text);
                $reads[$name] ??= compact('method', 'line', 'isNeeded');
            }
        }

        return $reads;
    }

    /** Whether the value that nothing reads is of the sort that the absent field would have. */
    private static function standsFor(mixed $value, string $name, string $method, bool $isOnlyNeed): bool
    {
        if (\in_array($method, ['file', 'hasFile', 'getFile'], true)) {
            return $value instanceof \SplFileInfo || (\is_array($value) && !empty($value['tmp_name']));
        }

        return \in_array($method, ['has', 'filled', 'boolean'], true) || preg_match(self::CHECKBOX, $name) ? 'on' === $value : $isOnlyNeed;
    }

    /** The one field of a form that the handler has no use for. */
    private static function leftOver(array $unread, string $code): ?string
    {
        $isUnused = static fn (string|int $name) => !preg_match(self::ROUTINE, $name) && !preg_match(self::INCIDENTAL, $name)
            && !preg_match('/[\'"]'.preg_quote($name, '/').'[\'".](?!\s*=>\s*(?:\$(?:this->)?request|request\())/', $code);
        $unused = array_filter($unread, $isUnused);

        return Story::$isWrite && 1 === \count($unused) && !preg_match(self::WHOLE, $code) ? current($unused) : null;
    }
}
