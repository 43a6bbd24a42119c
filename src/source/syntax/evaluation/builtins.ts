import path from 'node:path';
import { entriesOf, statOf } from '../../../core/files.ts';
import type { Evaluator } from './evaluator.ts';
import { field, itemsOf, joined, Native, Struct, Unknown, type Site, type Value } from './values.ts';

// The few parts of JavaScript and Node that route tables are built with. Each gives undefined for what it cannot tell.

const TEXT_METHODS = new Set(
  'replace slice substring split startsWith endsWith includes indexOf toLowerCase toUpperCase trim'.split(' '),
);

function isText(value: Value): value is string {
  return typeof value === 'string';
}

export function textMethod(text: string, name: string, args: Value[]): Value {
  if (!TEXT_METHODS.has(name) || !args.every((arg) => isText(arg) || typeof arg === 'number')) return undefined;
  return (text[name as 'slice'] as (...parts: Value[]) => Value).call(text, ...args);
}

export function arrayMethod(items: Value[], name: string, args: Value[], site: Site, evaluator: Evaluator): Value {
  const [first] = args;
  const apply = (item: Value, index: number): Value => evaluator.call(first, [item, index], site);
  // A list that was spread in from a choice counts with all that it may hold.
  const each = (): Value[] => items.flatMap((item) => (item instanceof Unknown ? itemsOf(item) : [item]));
  switch (name) {
    case 'map':
    case 'forEach':
      return each().map(apply);
    case 'flatMap':
      return each().flatMap(apply);
    case 'filter':
      return each().filter(apply);
    case 'concat':
      return [...items, ...args.flat()];
    case 'flat':
      return items.flat();
    case 'sort':
    case 'reverse':
      return items;
    case 'push':
    case 'unshift':
      return items[name](...args);
    case 'join':
      return joined(items, site, isText(first) ? first : ',');
    case 'includes':
      return [first, ...items].some((item) => item instanceof Unknown) ? undefined : items.includes(first);
    default:
      return undefined;
  }
}

function pathFunction(name: string, parts: string[], evaluator: Evaluator): Value {
  const [first = '', second] = parts;
  switch (name) {
    case 'join':
      return path.posix.join(...parts);
    case 'resolve':
      return path.resolve(evaluator.cwd.absolute, ...parts);
    case 'basename':
      return path.basename(first, second);
    case 'dirname':
    case 'extname':
      return path[name](first);
    default:
      return undefined;
  }
}

function folderListing([folder, options]: Value[], site: Site, evaluator: Evaluator): Value {
  const found = isText(folder) ? evaluator.sources.workspace.find(folder, evaluator.cwd) : undefined;
  if (!found || !statOf(found.absolute) || field(options, 'recursive')) return undefined;
  return entriesOf(found.absolute).map((entry) => {
    const tests = {
      isFile: new Native(site, () => entry.isFile()),
      isDirectory: new Native(site, () => entry.isDirectory()),
    };
    return field(options, 'withFileTypes') ? new Struct(site, { name: entry.name, ...tests }) : entry.name;
  });
}

export function libraryCall(origin: string, args: Value[], site: Site, evaluator: Evaluator): Value {
  const [first, ...others] = args;
  const keys = first instanceof Struct && !first.rest ? [...first.props.keys()] : undefined;
  switch (origin) {
    case 'Object.keys':
      return keys;
    case 'Object.values':
      return keys?.map((key) => field(first, key));
    case 'Object.entries':
      return keys?.map((key) => [key, field(first, key)]);
    case 'Object.assign':
      return first instanceof Struct
        ? others.reduce<Struct>((target, other) => target.absorb(other), first)
        : undefined;
    case 'Boolean':
      return first instanceof Unknown ? undefined : Boolean(first);
    case 'Object.freeze':
    case 'Promise.all':
    case 'Promise.resolve':
    case 'url.fileURLToPath':
      return first;
    case 'URL':
      return isText(first) && isText(others[0]) ? path.resolve(path.dirname(others[0]), first) : undefined;
    case 'process.cwd':
      return evaluator.cwd.absolute;
    case 'fs.readdirSync':
    case 'fs/promises.readdir':
      return folderListing(args, site, evaluator);
    default:
      if (origin.endsWith('.useMemo')) return evaluator.call(first, [], site);
      return origin.startsWith('path.') && args.every(isText)
        ? pathFunction(origin.slice(5), args, evaluator)
        : undefined;
  }
}
