import { isFunction, type FunctionNode } from '../../source/syntax/walk.ts';
import { calleeName } from './function-names.ts';

/** TypeScript's and esbuild's. */
const HELPER = /^__(?:awaiter|async)$/;

/**
 * For a target before ES2017, an `async` function only hands its work to a helper. Gives that work: a generator, or
 * for ES5 a state machine.
 */
export function loweredWork({ body }: FunctionNode): FunctionNode | undefined {
  const last = body?.type === 'BlockStatement' ? body.body.at(-1) : body;
  const call = last?.type === 'ReturnStatement' ? last.argument : last === body ? last : undefined;
  const work = call?.type === 'CallExpression' && HELPER.test(calleeName(call)) ? call.arguments.at(-1) : undefined;
  return isFunction(work) ? work : undefined;
}
