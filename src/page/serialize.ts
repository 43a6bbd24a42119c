import type { Evaluated } from '../protocol/commands.ts';

const MAX_DEPTH = 20;

/** JSON where the value allows it, else a readable form. Stops reading the value once `budget` characters are written. */
export function serialize(value: unknown, budget: number): Evaluated {
  const writer = new Writer(budget);
  const text = writer.write(value);
  return writer.omitted ? { text, omitted: writer.omitted.text } : { text };
}

/** Also true of errors from another frame, which `instanceof` would miss. */
export function isError(value: unknown): value is Error {
  return value instanceof Error || /^(Error|DOMException)$/.test(tagOf(value));
}

export function describeError(error: Error): string {
  return error.message ? `${error.name}: ${error.message}` : error.name;
}

export function cut(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

class Writer {
  /** The cut that says most: that of the longest list, else of a string. */
  omitted: { text: string; weight: number } | undefined;
  #left: number;
  readonly #ancestors: object[] = [];

  constructor(budget: number) {
    this.#left = budget;
  }

  write(value: unknown): string {
    if (typeof value === 'string') return this.#string(value);
    if (typeof value === 'bigint') return this.#plain(`${value}n`);
    if (typeof value === 'function') return this.#plain(`[function ${value.name || 'anonymous'}]`);
    if (typeof value !== 'object' || value === null) return this.#plain(String(value as number));
    if (this.#ancestors.includes(value)) return this.#plain('[circular]');
    if (this.#ancestors.length >= MAX_DEPTH) return this.#plain('[nested too deep]');
    this.#ancestors.push(value);
    try {
      return this.#object(value);
    } catch {
      return this.#plain('[unreadable]');
    } finally {
      this.#ancestors.pop();
    }
  }

  #object(value: object): string {
    const tag = tagOf(value);
    if (isError(value)) return this.#plain(describeError(value));
    if (tag === 'Window' || tag === 'Promise' || tag.startsWith('Weak')) return this.#plain(`[${tag}]`);
    if (tag === 'RegExp') return this.#plain((value as RegExp).toString());
    if (tag !== 'Object' && 'nodeType' in value) return this.#plain(describeNode(value as Node));
    if (tag === 'Map') {
      const map = value as Map<unknown, unknown>;
      const entry = ([key, item]: [unknown, unknown]): string => `${this.write(key)}=>${this.write(item)}`;
      return `Map{${this.#list(map, map.size, 'entries', entry)}}`;
    }
    if (tag === 'Set') return `Set[${this.#items(value as Set<unknown>, (value as Set<unknown>).size)}]`;
    if (!Array.isArray(value) && 'toJSON' in value && typeof value.toJSON === 'function') {
      return this.write((value as { toJSON(): unknown }).toJSON());
    }
    if (tag !== 'CSSStyleDeclaration' && Symbol.iterator in value) {
      const size = 'length' in value && typeof value.length === 'number' ? value.length : undefined;
      return `[${this.#items(value as Iterable<unknown>, size)}]`;
    }
    const keys = keysOf(value, tag);
    const field = (key: string): string => `${this.#plain(JSON.stringify(key))}:${this.#field(value, key)}`;
    return `{${this.#list(keys, keys.length, 'keys', field)}}`;
  }

  #field(owner: object, key: string): string {
    try {
      return this.write((owner as Record<string, unknown>)[key]);
    } catch {
      return this.#plain('[unreadable]');
    }
  }

  #items(items: Iterable<unknown>, size: number | undefined): string {
    return this.#list(items, size, 'items', (item) => this.write(item));
  }

  #list<Item>(items: Iterable<Item>, size: number | undefined, noun: string, write: (item: Item) => string): string {
    const parts: string[] = [];
    this.#left -= 2;
    for (const item of items) {
      if (this.#left <= 0) {
        const rest = size === undefined ? undefined : size - parts.length;
        this.#omit(rest, noun, rest ?? 1);
        break;
      }
      parts.push(write(item));
      this.#left -= 1;
    }
    return parts.join(',');
  }

  #string(text: string): string {
    const room = Math.max(this.#left, 20);
    if (text.length > room) this.#omit(text.length - room, 'characters', (text.length - room) / 1000);
    const quoted = JSON.stringify(cut(text, room));
    this.#left -= quoted.length;
    return quoted;
  }

  #plain(text: string): string {
    const shown = cut(text, Math.max(this.#left, 100));
    this.#left -= shown.length;
    return shown;
  }

  #omit(count: number | undefined, noun: string, weight: number): void {
    if (this.omitted && this.omitted.weight > weight) return;
    this.omitted = { text: `${count?.toLocaleString('en-US') ?? 'some'} more ${noun}`, weight };
  }
}

/** The browser's own objects, such as a Response, keep their data in getters on the prototype. */
function keysOf(value: object, tag: string): string[] {
  if (tag === 'Object' || tag === 'Storage') return Object.keys(value);
  const keys: string[] = [];
  for (const key in value) {
    if (!/^[A-Z_\d]+$/.test(key) && typeof (value as Record<string, unknown>)[key] !== 'function') keys.push(key);
  }
  return keys;
}

function describeNode(node: Node): string {
  const text = cut((node.textContent ?? '').slice(0, 1000).replace(/\s+/g, ' ').trim(), 80);
  if (node.nodeType !== Node.ELEMENT_NODE) return `${node.nodeName} ${text}`.trim();
  const { localName, attributes } = node as Element;
  const written = [...attributes].map(({ name, value }) => ` ${name}=${JSON.stringify(cut(value, 80))}`).join('');
  return `<${localName}${written}>${text && `${text}</${localName}>`}`;
}
