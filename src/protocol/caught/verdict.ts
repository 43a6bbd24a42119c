import { matchesAny } from '../page-facts.ts';
import type { Site } from './sites.ts';

type Fields = Partial<Record<'name' | 'message' | 'code' | 'digest' | 'then' | 'status' | 'location', unknown>>;

const GIVEN_UP = /^(?:Abort|Cancell?ed|Cancel)(?:Error)?$/;
const FAULT = /^(?:Type|Reference|Range)Error$/;
const NO_FAULT = /fetch|network|load failed|invalid (?:base )?URL/i;
const REFUSED_INPUT = /^(?:Syntax|URI|InvalidCharacter|Zod|Validation)Error|invalid (?:base )?URL/i;
const MISSING_FEATURE = /^(?:Security|NotSupported|NotAllowed)Error|MODULE_NOT_FOUND|ENOENT|EEXIST/;

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

function isControlFlow(error: Fields, marks: RegExp[]): boolean {
  const isRedirect = typeof error.status === 'number' && error.status >= 300 && error.status < 400;
  const isMarked = [error.digest, error.message].some((text) => matchesAny(marks, textOf(text)));
  return isRedirect || isMarked || GIVEN_UP.test(textOf(error.name)) || typeof error.then === 'function';
}

/** An error that no code means to cause, such as reading a field of null. */
export function isFault(thrown: unknown): thrown is Error {
  const error: Fields = typeof thrown === 'object' && thrown !== null ? thrown : {};
  return FAULT.test(textOf(error.name)) && !NO_FAULT.test(textOf(error.message));
}

/** Whether an error that ended here deserves a note. One that the code seems to mean is told once at most. */
export function verdictOn(
  thrown: unknown,
  { handling, isTrial }: Site,
  controlFlow: RegExp[],
): 'swallowed' | 'expected' | undefined {
  const error: Fields = typeof thrown === 'object' && thrown !== null ? thrown : {};
  if (['reports', 'explains', 'rethrows'].includes(handling) || isControlFlow(error, controlFlow)) return undefined;
  if (handling === 'fails') return 'swallowed';
  const [name, message, code] = [textOf(error.name), textOf(error.message), textOf(error.code)];
  // Whatever the code then tells the user.
  if (isFault(thrown)) return handling === 'uses' || (isTrial && handling === 'denies') ? 'expected' : 'swallowed';
  if (handling === 'uses' || handling === 'mentions') return undefined;
  const isForeseen = (isTrial && REFUSED_INPUT.test(`${name} ${message}`)) || MISSING_FEATURE.test(`${name} ${code}`);
  // Of an error that was not seen, nothing says that the code did not foresee it.
  if (isForeseen || thrown === undefined) return handling === 'ignores' ? 'expected' : undefined;
  return handling === 'ignores' || handling === 'recovers' ? 'swallowed' : 'expected';
}
