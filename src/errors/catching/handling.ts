import type { Node } from 'oxc-parser';
import type { Handling } from '../../protocol/caught/sites.ts';
import { ancestorsOf, keyOf, stringOf, unwrapped, walk, type NodeOf } from '../../source/syntax/walk.ts';

// Each is held against the words of a called name: `toast error`, `set status`.
const LOGS = /\b(?:console|log(?! (?:in|on|out))|logger|logging|report|capture|sentry|track|debug|warn|stderr|exit)\b/;
const SHOWS = /^set\b|\b(?:toast|alert|notify|notifications?|message|snackbar|flash|show|dispatch|commit)\b/;
const ANSWERS = /\b(?:json|send|end|write|render|status|response|string|stringify|push)$/;
const FAILURE = /\b(?:err|errors?|fail(?:ed|ure)?|invalid|redirect|navigate|not found|unauthorized|forbidden)\b/;
const TEXT_FIELD = /^(?:textContent|innerText|innerHTML)$/;

type Call = NodeOf<'CallExpression' | 'NewExpression'>;

const isCall = (node: Node): node is Call => node.type === 'CallExpression' || node.type === 'NewExpression';

function partsOf(given: Node): string[] {
  const node = unwrapped(given);
  // Bundlers call an import as `(0, module.name)()`, and make up the module's name.
  if (node.type === 'SequenceExpression') return node.expressions.slice(-1).flatMap(partsOf);
  if (node.type === 'Identifier') return node.name.includes('__') ? [] : [node.name];
  if (isCall(node)) return partsOf(node.callee);
  return node.type === 'MemberExpression' ? [...partsOf(node.object), keyOf(node) ?? ''] : [];
}

const spaced = (name: string): string =>
  name
    .replace(/([a-z])(?=[A-Z])|[_$]/g, '$1 ')
    .toLowerCase()
    .trim();
const wordsOf = (node: Node): string => spaced(partsOf(node).slice(-2).join(' '));
const shows = ({ callee }: Call): boolean =>
  [wordsOf(callee), spaced(partsOf(callee).at(-1) ?? '')].some((words) => SHOWS.test(words));

function isRead(node: Node, name: string | undefined): boolean {
  const { parent } = node;
  if (node.type !== 'Identifier' || node.name !== name || !parent) return false;
  if (parent.type === 'MemberExpression') return parent.object === node || parent.computed;
  return parent.type === 'Property'
    ? parent.value === node
    : parent.type !== 'UnaryExpression' || parent.operator !== 'void';
}

function isInTest(read: Node, body: Node): boolean {
  return ancestorsOf(read).some((above) => {
    const test = 'test' in above ? above.test : above.type === 'SwitchStatement' ? above.discriminant : undefined;
    return test && test.start >= body.start && test.start <= read.start && read.end <= test.end;
  });
}

/** The error itself goes to a function that may do anything with it. */
function isPassedOn(read: Node): boolean {
  const wrapper =
    /^(?:Property|ObjectExpression|ArrayExpression|SpreadElement|ConditionalExpression|LogicalExpression)$/;
  const taker = ancestorsOf(read).find(({ type }) => !wrapper.test(type));
  return taker?.type === 'CallExpression' && !shows(taker) && !ANSWERS.test(wordsOf(taker.callee));
}

function hasWords(node: Node): boolean {
  return [...walk(node)].some((one) => one.type === 'TemplateLiteral' || stringOf(one));
}

function tellsOfFailure(node: Node): boolean {
  if (isCall(node)) return FAILURE.test(wordsOf(node.callee)) || (shows(node) && node.arguments.some(hasWords));
  if (node.type === 'Property')
    return FAILURE.test(spaced(keyOf(node) ?? '')) || /^(?:ok|success|valid)$/.test(keyOf(node) ?? '');
  if (node.type !== 'AssignmentExpression') return false;
  return FAILURE.test(wordsOf(node.left)) || TEXT_FIELD.test(keyOf(node.left) ?? '');
}

function answers(nodes: Node[], hundreds: number): boolean {
  const isStatus = ({ parent }: Node): boolean => {
    const taker = parent?.type === 'AssignmentExpression' ? parent.left : parent && isCall(parent) && parent.callee;
    const words = taker ? wordsOf(taker) : spaced((parent && keyOf(parent)) ?? '');
    return /\b(?:status|code|head|json|text|error|fail)\b/.test(words);
  };
  return nodes.some(
    (node) => node.type === 'Literal' && Math.floor(Number(node.value) / 100) === hundreds && isStatus(node),
  );
}

/** What the body of a catch does with the error. */
export function handlingOf(body: Node, parameter: Node | null | undefined): Handling {
  const nodes = [...walk(body)];
  const calls = nodes.filter(isCall);
  const reads = nodes.filter((node) => isRead(node, parameter?.type === 'Identifier' ? parameter.name : undefined));
  const uses = reads.filter((read) => !isInTest(read, body));
  const logs = calls.some((call) => !shows(call) && LOGS.test(wordsOf(call.callee)));
  const isUsed = uses.length > 0 || (!!parameter && parameter.type !== 'Identifier');
  if (logs && isUsed) return answers(nodes, 5) ? 'explains' : 'reports';
  // An error of its own in place of one that it never looks at says nothing of that.
  if (
    nodes.some(({ type }) => type === 'ThrowStatement') ||
    calls.some(({ callee }) => /\breject$/.test(wordsOf(callee)))
  )
    return isUsed || reads.length > 0 ? 'rethrows' : logs ? 'mentions' : 'tells';
  if (uses.some(isPassedOn)) return 'reports';
  if (answers(nodes, 5)) return 'fails';
  if (logs) return 'mentions';
  if (isUsed) return 'uses';
  if (answers(nodes, 4) || nodes.some(tellsOfFailure)) return 'tells';
  if (reads.length > 0) return 'tests';
  const isDenial = (node: Node): boolean =>
    node.type === 'Literal' && (node.value === false || node.raw === 'null') && !(node.parent && isCall(node.parent));
  if (nodes.some(isDenial)) return 'denies';
  return calls.some((call) => !shows(call)) || nodes.some(givesBack) ? 'recovers' : 'ignores';
}

/** `return text`, as against `return []`. */
function givesBack(node: Node): boolean {
  return node.type === 'ReturnStatement' && node.argument?.type === 'Identifier' && node.argument.name !== 'undefined';
}
