import { types } from 'node:util';
import { isObject, safely } from './patch.ts';

const MOST = { characters: 80, entries: 5, depth: 2 };

export function cut(text: string, length: number): string {
  // A slice would keep the whole of a long text alive.
  return text.length > length ? `${Buffer.from(text.slice(0, length - 1)).toString()}…` : text;
}

/** A field's value, own or inherited, unless reading it would run the app's code. */
export function fieldOf(value: unknown, name: PropertyKey): unknown {
  for (let owner = value; isObject(owner) && !types.isProxy(owner); owner = Object.getPrototypeOf(owner)) {
    const found = Object.getOwnPropertyDescriptor(owner, name);
    if (found) return found.value;
  }
  return undefined;
}

export function classOf(value: unknown): string {
  const name = fieldOf(fieldOf(value, 'constructor'), 'name');
  return typeof name === 'string' ? name : '';
}

function objectText(value: object, depth: number): string {
  if (types.isProxy(value)) return 'Proxy';
  if (typeof value === 'function') return `function ${textOf(fieldOf(value, 'name'), 0).slice(1, -1)}`.trim();
  if (types.isDate(value)) return safely(() => Date.prototype.toISOString.call(value)) ?? 'Invalid Date';
  if (types.isRegExp(value)) return RegExp.prototype.toString.call(value);
  const name = classOf(value);
  if (types.isNativeError(value)) return `${name}(${textOf(fieldOf(value, 'message'), 0)})`;
  if (types.isArrayBufferView(value)) return `${name}(${value.byteLength} bytes)`;
  if (types.isMap(value)) return `Map(${Reflect.get(Map.prototype, 'size', value)})`;
  if (types.isSet(value)) return `Set(${Reflect.get(Set.prototype, 'size', value)})`;
  if (types.isPromise(value)) return 'Promise';

  const isList = Array.isArray(value);
  const keys = isList
    ? Array.from({ length: Math.min(value.length, MOST.entries + 1) }, (_, at) => at)
    : Object.keys(value);
  const shown = keys.slice(0, depth < MOST.depth ? MOST.entries : 0).map((key) => {
    const field = Object.getOwnPropertyDescriptor(value, key);
    return `${isList ? '' : `${key}: `}${field?.get ? '(getter)' : textOf(field?.value, depth + 1)}`;
  });
  const inside = [...shown, ...(keys.length > shown.length ? ['…'] : [])].join(', ');
  return isList ? `[${inside}]` : `${name && name !== 'Object' ? `${name} ` : ''}{${inside}}`;
}

function textOf(value: unknown, depth: number): string {
  if (typeof value === 'string') return JSON.stringify(cut(value, MOST.characters));
  if (typeof value === 'bigint') return `${value}n`;
  return isObject(value) ? objectText(value, depth) : String(value);
}

/** `{id: 7, tags: ["a", …]}`. It calls no getter, no proxy and no `toString` of the app's. */
export function shortText(value: unknown): string {
  return cut(safely(() => textOf(value, 0)) ?? '?', 200);
}
