import type { Evaluated } from '../protocol/commands.ts';
import { compileInline } from './inline-script.ts';
import { describeError, isError, serialize } from './serialize.ts';

type Program = () => unknown;

const AsyncFunction = (async () => undefined).constructor as new (body: string) => Program;
// oxlint-disable-next-line no-eval -- Running the caller's code is this command's purpose.
const globalEval: (code: string) => unknown = window.eval;
const MAX_STATEMENT_ENDS_TRIED = 50;

/** Compiles before its first `await`: a driver lifts the page's CSP for only that long. */
export async function evaluate(code: string, budget: number, onThrown?: (error: unknown) => void): Promise<Evaluated> {
  try {
    const result = await compile(code)();
    return serialize(typeof result === 'function' && !isClass(result) ? await (result as Program)() : result, budget);
  } catch (error) {
    onThrown?.(error);
    const text = isError(error) ? describeError(error).slice(0, budget) : serialize(error, budget).text;
    return { text, thrown: true };
  }
}

function compile(code: string): Program {
  const expression = tryCompile(`return (${withoutSemicolon(code)}\n)`);
  if (expression) return expression;
  if (isScript(code)) return () => globalEval(code);
  return returningLastExpression(code) ?? functionOf(code);
}

/** A script gives the value of its last statement by itself, but may hold no top-level `await` or `return`. */
function isScript(code: string): boolean {
  try {
    globalEval(`throw true;{${code}\n}`);
  } catch (thrown) {
    return thrown === true;
  }
  return false;
}

function returningLastExpression(code: string): Program | undefined {
  const body = withoutSemicolon(code);
  const ends = [...body.matchAll(/[;}\n]/g)].map((match) => match.index + 1).slice(-MAX_STATEMENT_ENDS_TRIED);
  for (const end of ends.toReversed()) {
    const [head, tail] = [body.slice(0, end), body.slice(end)];
    const continuesHead = !head.trimEnd().endsWith(';') && /^\s*[([`+\-/]/.test(tail);
    const program = !continuesHead && tryCompile(head) && tryCompile(`${head}\n;return (${tail}\n)`);
    if (program) return program;
  }
  return undefined;
}

function tryCompile(body: string): Program | undefined {
  try {
    return functionOf(body);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function functionOf(body: string): Program {
  try {
    return new AsyncFunction(body);
  } catch (error) {
    // In a user's tab nobody lifts the page's CSP.
    if (error instanceof EvalError) return compileInline(body);
    throw error;
  }
}

function withoutSemicolon(code: string): string {
  return code.trimEnd().replace(/;$/, '');
}

function isClass(value: unknown): boolean {
  return /^class\b/.test(Function.prototype.toString.call(value));
}
