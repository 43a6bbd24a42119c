import { setTimeout as sleep } from 'node:timers/promises';
import type { Node } from 'oxc-parser';
import { oneLine } from '../../core/text.ts';
import { isFunction, keyOf, unwrapped, walk } from '../../source/syntax/walk.ts';
import type { PageDriver } from '../driver.ts';

export interface Condition {
  condition: string;
  /** What it means, in words: `the order is confirmed`. */
  description?: string;
  timeoutMs?: number;
}

export interface Verdict {
  holds: boolean;
  /** It threw, or is no JavaScript. */
  broken?: boolean;
  /** Why it does not hold: `document.title is "Shop"`. */
  reason?: string;
}

/** Code as one expression, so that it means the same to us and to Playwright's `page.evaluate`. */
export interface Expression {
  code: string;
  /** The part whose value explains a false result: what is compared or searched. */
  subject?: string;
}

const POLL_MS = 50;
const VALUE_BUDGET = 200;
const LONGEST_SUBJECT = 40;
const SEARCHES = ['includes', 'startsWith', 'endsWith', 'match'];

function subjectOf(expression: Node): Node | undefined {
  const node = unwrapped(expression);
  if (node.type === 'BinaryExpression') return node.left.type === 'Literal' ? node.right : node.left;
  if (node.type === 'UnaryExpression' && node.operator === '!') return subjectOf(node.argument);
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return undefined;
  const method = keyOf(node.callee) ?? '';
  return method === 'test' ? node.arguments[0] : SEARCHES.includes(method) ? node.callee.object : undefined;
}

/** Takes an expression, a function, or statements. What does not parse is left for the page to complain about. */
export async function toExpression(given: string): Promise<Expression> {
  const { parseSync } = await import('oxc-parser');
  const code = given.trim().replace(/;$/, '');
  const statementsOf = (head: string, tail: string): { nodes: Node[]; offset: number } | undefined => {
    const opening = `async function f() {${head}`;
    const { program, errors } = parseSync('code.js', `${opening}${code}\n${tail}}`, { preserveParens: false });
    const [wrapper] = program.body;
    const nodes = errors.length === 0 && wrapper?.type === 'FunctionDeclaration' ? wrapper.body?.body : undefined;
    return nodes && { nodes, offset: opening.length };
  };
  const end = code.includes('//') ? '\n' : '';
  const { nodes = [], offset = 0 } = statementsOf('(', ')') ?? statementsOf('', '') ?? {};
  const last = nodes.at(-1);
  if (!last) return { code };
  if (last.type !== 'ExpressionStatement') return { code: `(async () => { ${code}${end} })()` };
  if (nodes.length > 1) {
    const at = last.start - offset;
    return { code: `(async () => { ${code.slice(0, at)};return ${code.slice(at)}${end} })()` };
  }
  const { expression } = last;
  if (isFunction(expression)) return { code: `(${code}${end})()` };
  if ([...walk(expression)].some(({ type }) => type === 'AwaitExpression'))
    return { code: `(async () => (${code}${end}))()` };
  const subject = subjectOf(expression);
  return { code, subject: subject && code.slice(subject.start - offset, subject.end - offset) };
}

async function judgeOnce(driver: PageDriver, { code }: Expression): Promise<Verdict> {
  const { text, thrown } = await driver.evaluate(
    `Promise.resolve((${code}\n)).then((value) => (value ? true : value))`,
    VALUE_BUDGET,
  );
  if (thrown) return { holds: false, broken: true, reason: `it threw ${text}` };
  return text === 'true' ? { holds: true } : { holds: false, reason: `it gave ${text}` };
}

/** Tests a condition in the page: once, or until it holds or the time is up. */
export async function judge(
  driver: PageDriver,
  expression: Expression,
  { timeoutMs = 0, signal }: { timeoutMs?: number; signal: AbortSignal },
): Promise<Verdict> {
  const deadline = Date.now() + timeoutMs;
  let verdict = await judgeOnce(driver, expression);
  // What throws now may hold once its element is there; what does not parse never will.
  while (!verdict.holds && !verdict.reason?.startsWith('it threw SyntaxError') && Date.now() < deadline) {
    await sleep(POLL_MS, undefined, { signal });
    verdict = await judgeOnce(driver, expression);
  }
  const { subject } = expression;
  if (verdict.holds || verdict.broken || !subject) return verdict;
  const { text, thrown } = await driver.evaluate(`[${subject}\n]`, VALUE_BUDGET);
  return thrown
    ? verdict
    : {
        holds: false,
        reason: `${subject.length > LONGEST_SUBJECT ? 'the value' : oneLine(subject, LONGEST_SUBJECT)} is ${text.replace(/^\[|\]$/g, '')}`,
      };
}
