export type Method<Self = unknown> = (this: Self, ...args: unknown[]) => unknown;

export type Fields = Record<PropertyKey, unknown>;

/** Nothing of ours may throw into the app. */
export function safely<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Fields {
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

/** The object in a value's chain of prototypes that holds this property itself. */
export function ownerOf(value: unknown, name: PropertyKey): unknown {
  return isObject(value) && !Object.getOwnPropertyDescriptor(value, name)
    ? ownerOf(Object.getPrototypeOf(value), name)
    : value;
}

/**
 * Tells of each object that inherits from `prototype`, as it is first given this field. That finds a library's objects
 * however it was loaded: by `require`, by `import` or inside a bundle. The field becomes an ordinary one.
 */
export function whenGiven(prototype: object, name: string, tell: (owner: Fields, value: unknown) => void): void {
  if (name in prototype) return;
  Object.defineProperty(prototype, name, {
    configurable: true,
    set(this: Fields, value: unknown) {
      Reflect.defineProperty(this, name, { value, configurable: true, enumerable: true, writable: true });
      safely(() => tell(this, value));
    },
  });
}

/** Tells of each later change to a field of one object. */
export function whenSet(owner: Fields, name: string, tell: (value: unknown) => void): void {
  let held = owner[name];
  const set = (value: unknown): void => {
    held = value;
    safely(() => tell(value));
  };
  Object.defineProperty(owner, name, { get: () => held, set, configurable: true, enumerable: true });
}

/** Looks at what each call of a method has given. */
export function after<Self>(
  owner: unknown,
  name: PropertyKey,
  look: (result: unknown, self: Self, args: unknown[]) => void,
): void {
  wrap<Self>(
    owner,
    name,
    (original) =>
      function (...args) {
        const result = original.apply(this, args);
        safely(() => look(result, this, args));
        return result;
      },
  );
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
