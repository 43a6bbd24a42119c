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
const COMPILED =
  /^[^?]*(?:\.(?:[cm]?ts|[jt]sx|vue|svelte|astro|s[ac]ss|less)(?:\?|$)|\/(?:_next\/static|_nuxt|node_modules|@fs|@id|@vite)\/)|[?&]html-proxy\b/;
const STATIC_FILE =
  /^[^?]*\.(?:[cm]?js|css|map|woff2?|ico|svg|png|jpe?g|webp|avif)(?:\?(?:[\da-f]+|(?:&?(?:v|t|id|ver|version|import|direct)\b(?:=[\w.-]*(?=&|$))?)*))?$/;

export function isCompiledOnRequest(url: string): boolean {
  return COMPILED.test(url);
}

/** Any other address, a page's above all, may do something each time it is asked for. */
export function isAsset(url: string): boolean {
  return COMPILED.test(url) || STATIC_FILE.test(url);
}

/** Gives the text of what a page has loaded, without asking its server for it again. */
export class LoadedTexts {
  readonly holders = new Set<TextHolder>();

  async textOf(address: string): Promise<string | undefined> {
    const url = address.replace(/#.*/s, '');
    const newestFirst = [...this.holders]
      .flatMap((holder) => holder.loaded?.(url) ?? [])
      .toSorted((a, b) => b.at - a.at);
    // An older copy of an asset is worth less than what the server has now.
    for (const loaded of isAsset(url) ? newestFirst.slice(0, 1) : newestFirst) {
      const text = await loaded.text().catch(() => undefined);
      if (text) return text;
    }
    return undefined;
  }
}
