// Reads values through their descriptors only, so that no getter and no `toString` of the app's runs.

export interface Reader {
  /** Only Node can tell. In a page, a proxy is asked for its keys and descriptors, as Vue's state needs. */
  isProxy(value: unknown): boolean;
  /** What a lazy `error` getter was found to hold, by its owner. */
  readonly peeked: WeakMap<object, unknown>;
}

const ROOM = { value: 170, string: 60, least: 12 };
const MOST = { depth: 3, fields: 14, issues: 3 };
/** Of a request or an event, which have too many fields to list. */
const TELLING = ['body', 'params', 'key'];
const NEVER_LISTED = /^(?:Promise|Window|Headers|Request|Response|WeakMap|WeakSet|\w*Element|\w*Document)$/;

export function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

/** Own or inherited. */
export function descriptorOf(reader: Reader, value: unknown, key: string): PropertyDescriptor | undefined {
  for (let owner = value; isObject(owner) && !reader.isProxy(owner); owner = Object.getPrototypeOf(owner)) {
    const found = Object.getOwnPropertyDescriptor(owner, key);
    if (found) return found;
  }
  return undefined;
}

/** Cut between words: the mask does not know half a secret. */
function brief(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/\S*$/, '')}…`;
}

class Writer {
  constructor(private readonly reader: Reader) {}

  text(value: unknown, room: number, depth: number): string {
    if (typeof value === 'string') return JSON.stringify(brief(value, ROOM.string));
    if (typeof value === 'bigint') return `${value}n`;
    if (typeof value === 'function') return 'ƒ';
    if (!isObject(value)) return String(value);
    if (this.reader.isProxy(value)) return 'Proxy {…}';
    if (Array.isArray(value)) {
      const length = this.field(value, 'length') as number;
      return `[${this.list(length, room, depth, (at, left) => this.member(value, String(at), left, depth))}]`;
    }
    const name = this.field(this.field(Object.getPrototypeOf(value), 'constructor'), 'name');
    return this.object(value, typeof name === 'string' && name !== 'Object' ? name : '', room, depth);
  }

  private field(value: unknown, key: string): unknown {
    return descriptorOf(this.reader, value, key)?.value;
  }

  private object(value: object, name: string, room: number, depth: number): string {
    if (NEVER_LISTED.test(name) || ArrayBuffer.isView(value)) return `${name} {…}`;
    if (name === 'Date') return dateText(value);
    if (this.field(value, '$$typeof')) return 'Element {…}';
    // Vue warns when the keys of a component's `this` are listed.
    if (descriptorOf(this.reader, value, '$forceUpdate')) return 'Component {…}';
    if (this.field(value, '__v_isRef')) return `ref(${this.member(value, '_value', room, depth - 1)})`;
    const issues = this.issues(this.field(value, 'issues'));
    if (issues) return issues;
    if (/(?:Error|Exception)$/.test(name)) return `${name}(${this.member(value, 'message', room, depth)})`;
    const entries = entriesOf(value, name);
    const keys = entries ? [] : this.keys(value, name);
    const isLarge = name !== '' && Object.keys(value).length > MOST.fields;
    const inside = this.list(entries?.length ?? keys.length, room, depth, (at, left) => {
      if (!entries) return `${keys[at]}: ${this.member(value, keys[at] ?? '', left, depth - Number(isLarge))}`;
      const [key, held] = entries[at] ?? [];
      const label =
        name === 'Set' ? '' : `${typeof key === 'string' ? brief(key, 30) : this.text(key, 0, depth + 1)}: `;
      return label + this.text(held, left, depth + 1);
    });
    const isPart = name && !entries && (keys.length === 0 || isLarge);
    return `${name && `${name} `}{${isPart && !inside.endsWith('…') ? `${inside && `${inside}, `}…` : inside}}`;
  }

  private keys(value: object, name: string): string[] {
    const keys = Object.keys(value);
    if (!name) return keys;
    if (keys.length <= MOST.fields) return keys.filter((key) => !key.startsWith('_') && key !== 'isTrusted');
    const isFilled = (held: unknown): boolean =>
      isObject(held) ? !this.reader.isProxy(held) && Object.keys(held).length > 0 : !!held;
    return TELLING.filter((key) => isFilled(this.field(value, key)));
  }

  private member(owner: object, key: string, room: number, depth: number): string {
    const found = descriptorOf(this.reader, owner, key);
    if (!found?.get) return this.text(found?.value, room, depth + 1);
    const held = key === 'error' ? this.reader.peeked.get(owner) : undefined;
    return held === undefined ? '(getter)' : (this.issues(held) ?? this.text(held, room, depth + 1));
  }

  private list(count: number, room: number, depth: number, item: (at: number, room: number) => string): string {
    const shown: string[] = [];
    for (let left = room; shown.length < count && left > ROOM.least && depth < MOST.depth;) {
      // No one member may take all the room, unless it is the last.
      const text = item(shown.length, shown.length < count - 1 ? left * 0.6 : left);
      if (text.length > left + ROOM.least && shown.length > 0) break;
      shown.push(text);
      left -= text.length + 2;
    }
    return [...shown, ...(shown.length < count ? ['…'] : [])].join(', ');
  }

  /** What a schema refused, in the shape that validators share: `issues [email (Invalid email)]`. */
  private issues(all: unknown): string | undefined {
    const words = (issue: unknown, ...keys: string[]): string[] =>
      keys.flatMap((key) => {
        const held = this.field(issue, key);
        const label = key === 'code' || key === 'message' ? '' : `${key} `;
        return typeof held === 'string' || typeof held === 'number' ? label + held : [];
      });
    const items = (list: unknown): unknown[] =>
      Array.from({ length: Math.min(Number(this.field(list, 'length') ?? 0), 8) }, (_, at) =>
        this.field(list, `${at}`),
      );
    const isIssue = (issue: unknown): boolean =>
      words(issue, 'code', 'message').length > 0 &&
      ['path', 'input'].some((key) => descriptorOf(this.reader, issue, key));
    if (!Array.isArray(all) || !isIssue(this.field(all, '0'))) return undefined;
    const texts = items(all).map((issue) => {
      const path = items(this.field(issue, 'path')).map((step) =>
        String(isObject(step) ? this.field(step, 'key') : step),
      );
      const [message] = words(issue, 'message');
      const reason = message ?? words(issue, 'code', 'expected', 'format', 'minimum', 'maximum').join(', ');
      const input = message === undefined && descriptorOf(this.reader, issue, 'input');
      const given = input ? ` = ${this.text(input.value, 0, MOST.depth)}` : '';
      return `${path.join('.') || 'value'}${given} (${brief(reason, ROOM.string + 10)})`;
    });
    return `issues [${[...texts.slice(0, MOST.issues), ...(texts.length > MOST.issues ? ['…'] : [])].join(', ')}]`;
  }
}

function dateText(value: object): string {
  try {
    return Date.prototype.toISOString.call(value);
  } catch {
    return 'Invalid Date';
  }
}

/** Through the platform's own method. It refuses a proxy, and an object that only has its class's name. */
function entriesOf(value: object, name: string): [unknown, unknown][] | undefined {
  if (!/^(?:Map|Set|FormData|URLSearchParams)$/.test(name)) return undefined;
  try {
    const classes = globalThis as unknown as Record<string, MapConstructor>;
    const found: [unknown, unknown][] = [];
    for (const entry of classes[name]?.prototype.entries.call(value) ?? []) {
      // React sends fields of its own along with a form's.
      if (typeof entry[0] !== 'string' || !entry[0].startsWith('$ACTION')) found.push(entry);
      if (found.length > ROOM.string) break;
    }
    return found;
  } catch {
    return undefined;
  }
}

/** `{id: 7, tags: ["a", …]}` */
export function valueText(reader: Reader, value: unknown): string {
  try {
    return new Writer(reader).text(value, ROOM.value, 0);
  } catch {
    return 'Object {…}';
  }
}
