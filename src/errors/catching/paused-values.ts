import { ask, together, type Exchange, type Preview, type Remote } from './exchange.ts';
import type { Read } from './line-names.ts';

// The protocol describes a value from the outside, so no getter, proxy trap or `toString` of the app's runs.

interface Properties {
  result: { name: string; value?: Remote; get?: Remote }[];
  internalProperties?: { name: string; value?: Remote }[];
}

const MOST = { reads: 8, values: 4, string: 50, object: 70, items: 500 };
/** Freed by the engine as the pause ends. */
const objectGroup = 'backtrace';
const UNDEFINED: Remote = { type: 'undefined' };

const isNothing = ({ type, subtype }: Remote): boolean => type === 'undefined' || subtype === 'null';
const isData = ({ className, subtype }: Remote): boolean => className === 'Object' || subtype === 'array';

/** Cut between words: the mask does not know half a secret. */
function quoted(text: string): string {
  return JSON.stringify(text.length > MOST.string ? `${text.slice(0, MOST.string).replace(/\S*$/, '')}…` : text);
}

function previewText({ properties, overflow }: Preview, isList: boolean): string {
  const data = properties.filter(({ type }) => type !== 'function' && type !== 'accessor');
  const shown: string[] = [];
  for (const { name, type, subtype, value = '' } of data) {
    const held =
      type === 'string'
        ? quoted(value)
        : type === 'object' && (!subtype || subtype === 'proxy')
          ? '{…}'
          : value.split('\n')[0];
    const text = isList ? `${held}` : `${name}: ${held}`;
    if ([...shown, text].join(', ').length > MOST.object) break;
    shown.push(text);
  }
  const inside = [...shown, ...(overflow || shown.length < properties.length ? ['…'] : [])].join(', ');
  return isList ? `[${inside}]` : `{${inside}}`;
}

/** Undefined for what would tell nothing: a function, an element, a request, a client. */
function textOf(remote: Remote): string | undefined {
  const { type, subtype, value, description, preview } = remote;
  if (type === 'string') return quoted(String(value));
  if (isNothing(remote)) return subtype ?? type;
  if (type !== 'object') return type === 'function' ? undefined : (description ?? String(value));
  if (subtype === 'date' || subtype === 'map' || subtype === 'set' || subtype === 'promise')
    return description?.slice(0, 24);
  const text = preview && isData(remote) ? previewText(preview, subtype === 'array') : undefined;
  return text === '{…}' ? undefined : text;
}

class Reader {
  constructor(private readonly callFrameId: string) {}

  /** The last step that can be read, and before it the object that lacks it. */
  *read({ steps: [root, ...rest], use }: Read): Exchange<[label: string, value: Remote][]> {
    const first = use === 'write' && rest.length === 0 ? undefined : yield* this.variable(root.key);
    if (!first) return [];
    let [label, value] = [root.label, first];
    let owner: [string, Remote] | undefined;
    for (const [at, step] of (use === 'write' ? rest.slice(0, -1) : rest).entries()) {
      if (!value.objectId) break;
      const key = step.isVariable ? (yield* this.variable(step.key))?.value : step.key;
      const next =
        typeof key === 'string' || typeof key === 'number' ? yield* this.field(value, String(key)) : undefined;
      if (!next) break;
      // The object of a method is mostly a module or a service.
      if (next.type === 'function')
        return at === rest.length - 1 && value.subtype ? [[label, yield* this.target(value)]] : [];
      [owner, label, value] = [[label, value], step.label, next];
    }
    const lacking = owner && value.type === 'undefined' ? [owner] : [];
    return [[label, yield* this.target(value)], ...lacking];
  }

  private *variable(expression: string): Exchange<Remote | undefined> {
    const { callFrameId } = this;
    const asked = { callFrameId, expression, objectGroup, silent: true, generatePreview: true };
    const reply = yield* ask<{ result: Remote; exceptionDetails?: object }>('Debugger.evaluateOnCallFrame', asked);
    return reply?.exceptionDetails ? undefined : reply?.result;
  }

  private properties({ objectId }: Remote, isWhole: boolean): Exchange<Properties | undefined> {
    return ask('Runtime.getProperties', { objectId, generatePreview: true, nonIndexedPropertiesOnly: !isWhole });
  }

  /** What a proxy stands for, as a framework's reactive state does. */
  private *target(value: Remote): Exchange<Remote> {
    if (value.subtype !== 'proxy') return value;
    const reply = yield* ask<Properties>('Runtime.getProperties', {
      objectId: value.objectId,
      ownProperties: true,
      generatePreview: true,
    });
    const target = reply?.internalProperties?.find(({ name }) => name === '[[Target]]')?.value;
    return target?.objectId ? yield* this.target(target) : value;
  }

  /** Undefined if only the app's own code could tell. */
  private *field(given: Remote, key: string): Exchange<Remote | undefined> {
    const owner = yield* this.target(given);
    const isIndex = /^\d+$/.test(key);
    if (isIndex && Number(/\((\d+)\)$/.exec(owner.description ?? '')?.[1]) > MOST.items) return undefined;
    const all = (yield* this.properties(owner, isIndex))?.result;
    const found = all?.find(({ name }) => name === (owner.className === 'RefImpl' && key === 'value' ? '_value' : key));
    // Not every engine lists what is inherited.
    const listsInherited = !owner.subtype && all?.some(({ name }) => name === 'isPrototypeOf');
    const isInherited =
      !listsInherited && (owner.subtype === 'array' ? key in [] : owner.className !== 'Object' || key in {});
    if (!found)
      return all && owner === given && !isInherited
        ? UNDEFINED
        : isInherited && isData(owner)
          ? { type: 'function' }
          : undefined;
    return owner !== given && found.value?.className === 'RefImpl'
      ? yield* this.field(found.value, 'value')
      : found.value;
  }
}

/** Short texts of what a paused frame holds, by the expressions of its line. What is null or undefined comes first. */
export function* valuesIn(callFrameId: string, reads: Read[]): Exchange<Record<string, string>> {
  const reader = new Reader(callFrameId);
  const found = (yield* together(reads.slice(0, MOST.reads).map((read) => reader.read(read)))).flat();
  const texts = [...found.filter(([, value]) => isNothing(value)), ...found].flatMap(([label, value]) => {
    const text = textOf(value);
    return label && text ? [[label, text] as const] : [];
  });
  return Object.fromEntries([...new Map(texts)].slice(0, MOST.values));
}
