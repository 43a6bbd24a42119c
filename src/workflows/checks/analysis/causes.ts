import type { CheckDiagnostic } from '../check-run.ts';

export interface Cause {
  name: string;
  guidance: string;
  /** Matched against the code and the message. Its first group, if any, tells one case from another. */
  pattern?: RegExp;
  when?(diagnostic: CheckDiagnostic): boolean;
}

const OTHER_ERROR: Cause = { name: 'error', guidance: 'Read the line, fix it, and run the check again.' };

/** The first that fits applies. What tends to cause other failures comes first, and is to be fixed first. */
export const CAUSES: Cause[] = [
  {
    name: 'syntax error',
    pattern:
      /\bTS1[01]\d\d\b|syntax ?error|invalid-syntax|pars(?:e|ing)[ _]error|^parse\b|Unexpected token|Transform failed|Unterminated/i,
    guidance: 'Fix this first: what imports the file cannot be checked. The mistake may be just before this place.',
  },
  {
    name: 'missing module',
    pattern:
      /(?:Cannot find (?:module|package)|(?:Failed to|Could not|Can't|Cannot) (?:resolve|load url)(?: import)?|No module named) ['"`]?([^\s'"`]+)/i,
    guidance: 'For a path, check its spelling and case. For a package, call run_install or add_dependency.',
  },
  {
    name: 'unknown name',
    pattern:
      /(?:Cannot find name|no exported member(?: named)?|export named|Undefined name|undefined:|cannot find \w+) ['"`]?([\w$.]+)|([\w$]{1,80})['"]? is not (?:defined|exported)/i,
    guidance: 'Import or define it; if it was renamed, search_code finds the other uses.',
  },
  {
    name: 'missing property',
    pattern: /(?:Property|has no attribute) ['"]([\w$]+)['"](?! is missing)/,
    guidance: 'Correct the name, or add it to the type if the data really has it.',
  },
  {
    name: 'value may be absent',
    pattern:
      /is possibly '(?:null|undefined)'|Cannot read propert|NoneType|nil pointer|union-attr| on null\b|for nil\b/,
    guidance: 'Handle the empty case, or find out why the value is not set by then.',
  },
  {
    name: 'unused code',
    pattern: /never (?:read|used)|\bunused\b|not used/i,
    when: ({ test }) => !test,
    guidance: 'Remove it, or use it if it was meant to be used.',
  },
  {
    name: 'type error',
    when: ({ kind, code }) => kind === 'typecheck' || /^TS\d/.test(code ?? ''),
    guidance: 'Correct the value or its declared type; a cast only hides it.',
  },
  {
    name: 'element not found',
    pattern: /Unable to find|Found multiple elements|element\(s\) not found|strict mode violation/,
    guidance: 'Compare the query with what is rendered; if the element appears later, await a findBy query.',
  },
  {
    name: 'outdated snapshot',
    pattern: /snapshot/i,
    when: ({ kind }) => kind === 'test',
    guidance: 'If the change is meant, update the snapshot through run_script; otherwise fix the code.',
  },
  {
    name: 'time-out',
    pattern: /timed out|timeout.{0,40}exceeded|exceeded timeout/i,
    when: ({ kind }) => kind === 'test',
    guidance: 'Look for a promise that never settles or a missing mock before raising the limit.',
  },
  {
    name: 'exception in a test',
    pattern: /^(?!Assertion)(?:\w+(?:Error|Exception)\b|panic|Unhandled)/,
    when: ({ kind, expected }) => kind === 'test' && expected === undefined,
    guidance: 'It was thrown at this line; the callers show which input led there.',
  },
  {
    name: 'failed assertion',
    when: ({ kind }) => kind === 'test',
    guidance: 'Fix the code under test. Change the expectation only if the new behaviour is meant.',
  },
  { name: 'not formatted', when: ({ kind }) => kind === 'format', guidance: 'Call run_format with fix: true.' },
  {
    name: 'lint rule',
    pattern: /^(\S+)/,
    when: ({ kind, code }) => kind === 'lint' && code !== undefined,
    guidance: 'run_lint with fix: true mends what it can; edit the rest rather than disabling the rule.',
  },
  OTHER_ERROR,
];

/** The likely cause, and what it is about: a module, a name or a rule. */
export function causeOf(diagnostic: CheckDiagnostic): [cause: Cause, subject?: string] {
  const words = [diagnostic.code, diagnostic.message].filter(Boolean).join(' ');
  for (const cause of CAUSES) {
    const match = cause.pattern?.exec(words);
    if (match !== null && (cause.when?.(diagnostic) ?? true)) return [cause, match?.slice(1).find(Boolean)];
  }
  return [OTHER_ERROR];
}
