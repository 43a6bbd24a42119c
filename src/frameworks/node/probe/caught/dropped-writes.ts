import type { Node } from 'oxc-parser';
import { BoundedMap } from '../../../../core/bounded-map.ts';
import type { Code, OwnScripts, Script } from '../../../../errors/catching/code.ts';
import { askAll, withoutSpent, type Exchange, type Pause } from '../../../../errors/catching/exchange.ts';
import type { Spot } from '../../../../protocol/caught/sites.ts';
import { keyOf, type NodeOf } from '../../../../source/syntax/walk.ts';
import { isObject, safely, type Fields } from '../patch.ts';

// These clients send a write only when it is awaited, and make it where no hook reaches. So a statement that drops one is
// found in the text, and a breakpoint there asks whose method it is.

interface Client {
  /** Of the statement's chain of methods, such as `from.update.eq`. The group is the one that writes. */
  calls: RegExp;
  /** Whether the object at the start of the chain is this client's, and the app has not given it a method of that name. */
  owns(receiver: Fields, method: string): boolean;
}

const fieldOf = (owner: unknown, name: string): unknown => (isObject(owner) ? owner[name] : undefined);

const CLIENTS: Client[] = [
  {
    calls: /^((?:create|update|delete)(?:Many(?:AndReturn)?)?|upsert)$/,
    // Prisma's own methods have no name.
    owns: (model, method) => 'findUniqueOrThrow' in model && 'fields' in model && fieldOf(model[method], 'name') === '',
  },
  {
    calls: /^((?:update|delete|replace)(?:One|Many)|find(?:ById|One)And(?:Update|Replace|Delete|Remove))$/,
    // Before Mongoose 7, a query that was given a callback ran at once.
    owns: ({ base, schema }, method) =>
      parseInt(String(fieldOf(base, 'version'))) >= 7 && isObject(schema) && !fieldOf(schema.statics, method),
  },
  {
    calls: /^from\.(insert|update|upsert|delete)(?!.*\bthen\b)(?:\.|$)/,
    owns: (client) => typeof client.supabaseUrl === 'string',
  },
];

const MAY_WRITE = /\.(?:(?:create|update|delete|replace)(?:One|Many\w*)?|upsert|insert|find(?:ById|One)And\w+)\(/;
const MOST_BREAKPOINTS = 5000;
const TELLER = '__webdevDropped';

/** A name, or a field of one, which is safe to read a second time. */
function isPath(node: Node): boolean {
  if (node.type === 'MemberExpression') return keyOf(node) !== undefined && isPath(node.object);
  return node.type === 'Identifier' || node.type === 'ThisExpression';
}

/** `supabase.from('notes').delete()` has the receiver `supabase`. */
function chainOf(node: Node): { receiver: Node; methods: string[] } | undefined {
  if (node.type !== 'CallExpression') return isPath(node) ? { receiver: node, methods: [] } : undefined;
  const inner = node.callee.type === 'MemberExpression' ? chainOf(node.callee.object) : undefined;
  return inner && { ...inner, methods: [...inner.methods, keyOf(node.callee) ?? ''] };
}

/** The expression whose value a statement throws away, be it that of each turn of a `forEach`. */
function droppedBy(statement: Node): Node | undefined {
  if (statement.type !== 'ExpressionStatement') return undefined;
  const { expression: whole } = statement;
  const value = whole.type === 'UnaryExpression' && whole.operator === 'void' ? whole.argument : whole;
  const [turn] = value.type === 'CallExpression' && keyOf(value.callee) === 'forEach' ? value.arguments : [];
  return turn?.type === 'ArrowFunctionExpression' && !turn.async ? turn.body : value;
}

/** `seen.delete(key)` and `hash.update(text)` are everywhere, and each breakpoint at one would cost a pause. */
function lacksQuery(call: NodeOf<'CallExpression'>, names: string): boolean {
  const [given] = call.arguments;
  const fields = given?.type === 'ObjectExpression' ? given.properties.map((field) => keyOf(field)) : [];
  return /^(?:create|update|delete)$/.test(names) && !fields.includes('data') && !fields.includes('where');
}

function breakpointAt(code: Code, statement: Node): object[] {
  const call = droppedBy(statement);
  if (call?.type !== 'CallExpression') return [];
  const { receiver, methods = [] } = chainOf(call) ?? {};
  const names = methods.join('.');
  if (!receiver || !CLIENTS.some(({ calls }) => calls.test(names)) || lacksQuery(call, names)) return [];
  const about = JSON.stringify([names, code.spotAt(call.start)]);
  const condition = `globalThis.${TELLER}?.(${code.text.slice(receiver.start, receiver.end)}, ...${about})`;
  // At the first call, since a watch or a catch may want the statement's start for a breakpoint of its own.
  return [{ location: code.spotAt(receiver.end), condition }];
}

/** Tells of the writes of Prisma, Mongoose and Supabase that a statement makes and does not await. */
export class DroppedWrites {
  private readonly armed = new WeakSet<Script>();
  private readonly breakpoints = new BoundedMap<string, true>(MOST_BREAKPOINTS);

  constructor(
    private readonly scripts: OwnScripts,
    tell: (method: string, at: Spot) => void,
  ) {
    // True pauses the app, so that a breakpoint at another object's method is removed.
    const value = (receiver: Fields, names: string, at: Spot): boolean =>
      !CLIENTS.some((client) => {
        const method = client.calls.exec(names)?.[1];
        if (!method || !safely(() => client.owns(receiver, method))) return false;
        safely(() => tell(method, at));
        return true;
      });
    Object.defineProperty(globalThis, TELLER, { value, configurable: true });
  }

  *arm(scriptId: string): Exchange {
    const script = this.scripts.known.get(scriptId);
    if (!script || this.armed.has(script)) return;
    this.armed.add(script);
    const code = yield* this.scripts.codeOf(scriptId, MAY_WRITE);
    const asked = code?.nodes.flatMap((node) => breakpointAt(code, node)) ?? [];
    for (const reply of yield* askAll<{ breakpointId: string }>('Debugger.setBreakpoint', asked))
      if (reply) this.breakpoints.set(reply.breakpointId, true);
  }

  /** Gives the pause without the breakpoints that were for this. */
  serve(pause: Pause): Exchange<Pause> {
    return withoutSpent(pause, pause.hitBreakpoints?.filter((id) => this.breakpoints.delete(id)) ?? []);
  }
}
