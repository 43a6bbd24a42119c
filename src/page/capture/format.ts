import { cut, describeError, isError, serialize } from '../serialize.ts';

/** Room for a framework's longest useful message, such as a hydration diff. */
const MAX_TEXT = 4000;
const OBJECT_BUDGET = 500;
const MAX_ARGUMENTS = 30;
const GIST_PART = 200;

/** Joins the arguments of a console call as a console would. */
export function formatArguments(args: unknown[]): string {
  const rest = args.slice(0, MAX_ARGUMENTS);
  const template = typeof rest[0] === 'string' && rest.length > 1 ? cut(rest.shift() as string, MAX_TEXT) : undefined;
  const head = template?.replace(/%[sdifoOc%]/g, (specifier) => {
    if (specifier === '%%') return '%';
    return rest.length > 0 ? fillIn(specifier, rest.shift()) : specifier;
  });
  return cut([...(head === undefined ? [] : [head]), ...rest.map(formatValue)].join(' '), MAX_TEXT);
}

export function formatValue(value: unknown): string {
  if (typeof value === 'string') return cut(value, MAX_TEXT);
  if (isError(value)) return cut(describeError(value), MAX_TEXT);
  const { text, omitted } = serialize(value, OBJECT_BUDGET);
  return omitted ? `${text} (${omitted})` : text;
}

/** A cheap likeness of the arguments, which reads no object. `exact` if it leaves nothing out. */
export function gistOf(args: unknown[]): { gist: string; exact: boolean } {
  let gist = '';
  let exact = args.length <= MAX_ARGUMENTS;
  for (const value of args.slice(0, MAX_ARGUMENTS)) {
    const opaque = (typeof value === 'object' && value !== null) || typeof value === 'function';
    const part = opaque ? (value instanceof Error ? describeError(value) : '') : String(value as string);
    if (opaque || part.length > GIST_PART) exact = false;
    gist += ` ${part.slice(0, GIST_PART)}`;
  }
  return { gist, exact };
}

function fillIn(specifier: string, value: unknown): string {
  if (specifier === '%c') return '';
  if (specifier === '%d' || specifier === '%i') return String(parseInt(formatValue(value), 10));
  if (specifier === '%f') return String(parseFloat(formatValue(value)));
  return formatValue(value);
}
