import type { App } from '../../core/app.ts';
import { Frameworks, type Framework } from '../../project/framework.ts';
import { withoutFragment } from '../../protocol/addresses.ts';

/** A document, script or stylesheet as it was last loaded. */
export interface Loaded {
  at: number;
  /** Undefined if it was not kept. It sends no request. */
  text(): Promise<string | undefined>;
}

/** A browser or a proxy, which may still hold what went through it. */
export interface TextHolder {
  loaded?(url: string): Loaded | undefined;
}

/** What a dev server compiles on request. Asking again runs none of the app's code. */
const COMPILED = /^[^?]*(?:\.(?:[cm]?ts|[jt]sx|s[ac]ss|less)(?:\?|$)|\/node_modules\/)/;
const STATIC_FILE =
  /^[^?]*\.(?:[cm]?js|css|map|woff2?|ico|svg|png|jpe?g|webp|avif)(?:\?(?:[\da-f]+|(?:&?(?:v|t|id|ver|version|import|direct)\b(?:=[\w.-]*(?=&|$))?)*))?$/;

export function isCompiledOnRequest(url: string, frameworks: readonly Framework[]): boolean {
  const path = url.replace(/\?.*/s, '');
  const isIts = ({ errors, fileKinds }: Framework): boolean | undefined =>
    errors?.compiledUrls?.test(url) || fileKinds?.component?.some((ending) => path.endsWith(ending));
  return COMPILED.test(url) || frameworks.some(isIts);
}

/** Any other address, a page's above all, may do something each time it is asked for. */
export function isAsset(url: string, frameworks: readonly Framework[] = []): boolean {
  return STATIC_FILE.test(url) || isCompiledOnRequest(url, frameworks);
}

/** Gives the text of what a page has loaded, without asking its server for it again. */
export class LoadedTexts {
  readonly holders = new Set<TextHolder>();

  constructor(private readonly app: App) {}

  async textOf(address: string): Promise<string | undefined> {
    const url = withoutFragment(address);
    const newestFirst = [...this.holders]
      .flatMap((holder) => holder.loaded?.(url) ?? [])
      .toSorted((a, b) => b.at - a.at);
    // An older copy of an asset is worth less than what the server has now.
    for (const loaded of isAsset(url, this.app.use(Frameworks).all) ? newestFirst.slice(0, 1) : newestFirst) {
      const text = await loaded.text().catch(() => undefined);
      if (text) return text;
    }
    return undefined;
  }
}
