/** On the host itself, since each frame has a script of its own. */
const MARK = Symbol.for('web-dev-mcp closed root');

/** Not an ARIA role: an element that has none, and draws what no script outside it can read. */
export const SEALED = 'widget';

/** Nothing tells afterwards that an element has one. */
export function watchClosedRoots(): void {
  const native = Reflect.get(Element.prototype, 'attachShadow');
  Element.prototype.attachShadow = function attachShadow(init) {
    const root = native.call(this, init);
    if (root.mode === 'closed') Object.defineProperty(this, MARK, { value: true });
    return root;
  };
}

export function hasClosedRoot(element: Element): boolean {
  return MARK in element;
}
