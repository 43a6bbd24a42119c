import path from 'node:path';
import { exportsOf, importsOf } from '../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../source/syntax/source-file.ts';
import { camelCase, kebabCase } from '../../workflows/generate/casing.ts';
import { stemOf } from '../../workflows/generate/code/neighbours.ts';
import type { UrlPath } from '../../workflows/generate/code/url-path.ts';
import type { ModuleStyle } from './dialect.ts';

const { posix } = path;
const ROLE = /[-_]?(?:routes?|router|controller|index)$/i;

/** `api, v1, users` of `/api/v1/users/:id`: what a router of its own would be mounted at. */
export function resourcePrefix({ visible }: UrlPath): string[] {
  const end = visible.findIndex(({ kind, name }) => kind !== 'text' || !/^(?:api|v\d+)$/.test(name));
  return visible[end]?.kind === 'text' ? visible.slice(0, end + 1).map(({ name }) => name) : [];
}

/** In kebab case, and fit to begin a variable's name. */
export function resourceName(prefix: string[]): string {
  return kebabCase(prefix.at(-1) ?? '').replace(/^(?![a-z])/, 'route');
}

/** A sibling's file with the new resource in place of its own: `users/users.routes.ts` gives `orders/orders.routes.ts`. */
export function fileLike(sibling: string, resource: string): string {
  const { dir, base } = posix.parse(sibling);
  const [own, folder] = [stemOf(base).replace(ROLE, ''), posix.basename(dir)];
  const name = /^[a-z]+[A-Z]/.test(base) ? camelCase(resource) : resource;
  const isGeneral = /^(?:\.?|src|server|routes?|routers|api|v\d+)$/.test(folder);
  if (own === '') return isGeneral ? posix.join(dir, name + posix.extname(base)) : posix.join(dir, '..', name, base);
  const hasOwnFolder = !isGeneral && folder.replace(/s$/, '') === own.replace(/s$/, '');
  return posix.join(hasOwnFolder ? posix.join(dir, '..', name) : dir, name + base.slice(own.length));
}

export function moduleStyle(example: SourceFile, name: string): ModuleStyle {
  const exported = exportsOf(example).filter(({ isType }) => !isType);
  const isCommonJs = exported.length + importsOf(example).length === 0;
  const isNamed = isCommonJs
    ? /\bmodule\.exports = \{|^exports\./m.test(example.text)
    : exported.length > 0 && !exported.some((binding) => binding.name === 'default');
  return { name, isCommonJs, isDefault: !isNamed, isTyped: /\.[cm]?ts$/.test(example.path.relative) };
}
