export type Method<Self = unknown> = (this: Self, ...args: unknown[]) => unknown;

/** Nothing of ours may throw into the app. */
export function safely<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

const wrappers = new WeakSet<object>();

/** Puts a wrapper in a method's place, once. It keeps the method's name, length and properties. */
export function wrap<Self>(owner: unknown, name: PropertyKey, around: (original: Method<Self>) => Method<Self>): void {
  safely(() => {
    const original = isObject(owner) && owner[name];
    if (!isObject(owner) || typeof original !== 'function' || wrappers.has(original)) return;
    const value = around(original as Method<Self>);
    const { prototype: _, arguments: __, caller: ___, ...own } = Object.getOwnPropertyDescriptors(original);
    wrappers.add(Object.defineProperties(value, own as PropertyDescriptorMap));
    const { enumerable = false } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
    Object.defineProperty(owner, name, { value, enumerable, configurable: true, writable: true });
  });
}

/** Looks at each call of a method before it runs, and may change its arguments. */
export function before<Self>(owner: unknown, name: PropertyKey, look: (self: Self, args: unknown[]) => void): void {
  wrap<Self>(
    owner,
    name,
    (original) =>
      function (...args) {
        safely(() => look(this, args));
        return original.apply(this, args);
      },
  );
}
