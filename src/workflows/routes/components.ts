import {
  Closure,
  Deferred,
  Element,
  forced,
  itemsOf,
  type Struct,
  Unknown,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { findAll, stringOf } from '../../source/syntax/walk.ts';

/** The component inside any wrappers: `Dashboard` in `<RequireAuth><Dashboard /></RequireAuth>`. */
export function innermostComponent(value: Value | Deferred): Value | Deferred {
  if (!(value instanceof Element)) return value;
  const children = itemsOf(value.get('children')).filter((child) => child instanceof Element);
  const inner = children.length === 1 ? innermostComponent(children[0]) : undefined;
  return inner instanceof Unknown && inner.clues.origin && !inner.clues.args ? value.type : (inner ?? value.type);
}

/** The file of the component that a route shows: imported, lazily imported, or wrapped. */
export function componentFile(value: Value | Deferred): string | undefined {
  const component = innermostComponent(value);
  if (component instanceof Deferred) {
    const isBarrel = /(?:^|\/)index\.[jt]sx?$/.test(component.file.relative);
    return (isBarrel ? componentFile(forced(component)) : undefined) ?? component.file.relative;
  }
  if (component instanceof Unknown) return (component.clues.args ?? []).map(componentFile).find(Boolean);
  if (!(component instanceof Closure)) return undefined;
  const { source, node } = component.site;
  const isLoader = findAll(node, 'JSXElement').length === 0;
  const specifier = isLoader ? stringOf(findAll(node, 'ImportExpression')[0]?.source) : undefined;
  return (specifier ? component.scope.evaluator.sources.resolve(specifier, source.path) : source.path)?.relative;
}

/** The component file of the first of these properties that a route has, unless the route is declared in that file. */
export function handlerOf(route: Struct, ...keys: string[]): string | undefined {
  const file = keys.map((key) => componentFile(route.props.get(key))).find(Boolean);
  return file === route.site.source.path.relative ? undefined : file;
}
