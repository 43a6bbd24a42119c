import type { RouteReader } from '../../project/abilities/routes.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import type { UrlPath } from '../../workflows/generate/code/url-path.ts';

/** How the file of a new router is written. */
export interface ModuleStyle {
  /** What it is called where it is imported. */
  name: string;
  isTyped: boolean;
  isCommonJs: boolean;
  isDefault: boolean;
}

/** What Node's server frameworks spell differently. */
export interface ServerDialect {
  reader: RouteReader;
  /** Ends the name of a router: `usersRouter`. */
  suffix: string;
  pathOf(path: UrlPath, draft: Draft): string;
  handler(receiver: string, method: string, path: string, hasParams: boolean): string;
  module(handlers: (receiver: string) => string, style: ModuleStyle): string;
  mount(receiver: string, prefix: string, name: string): string;
  /** What the app lacks for a handler to read a JSON body. */
  bodyNote?(draft: Draft): string | undefined;
}

export function exportLine({ name, isCommonJs, isDefault }: ModuleStyle, local: string): string | undefined {
  if (isCommonJs) return `module.exports = ${isDefault ? local : `{ ${name} }`};`;
  return isDefault ? `export default ${local};` : undefined;
}
