import { withoutFragment } from '../../../protocol/addresses.ts';
import { nativeFetch } from '../../natives.ts';

const CSS_URL = /url\("((?:[^"\\]|\\.)*)"\)/g;
/** An image is copied at no more than this many times its size on the page. */
const DENSITY = 2;

/** What a picture needs besides markup, taken from the page's memory and the browser's cache, never from the network. */
export class Resources {
  /** What could not be had. */
  readonly missing = new Set<unknown>();
  readonly #cached = new Map<string, Promise<Blob | undefined>>();

  /** What an image, canvas or video shows now. Another origin's pixels are not ours to read. */
  pixelsOf(source: HTMLImageElement | HTMLCanvasElement | HTMLVideoElement): string | undefined {
    const { naturalWidth, naturalHeight, videoWidth, videoHeight } = source as HTMLImageElement & HTMLVideoElement;
    const [width, height] = [naturalWidth ?? videoWidth ?? source.width, naturalHeight ?? videoHeight ?? source.height];
    if (!width || !height) return undefined;
    const wanted = DENSITY * Math.max(source.clientWidth / width, source.clientHeight / height);
    // A vector image may be shown far larger than it says it is.
    const scale = /\.svg|^data:image\/svg/.test((source as HTMLImageElement).currentSrc ?? '')
      ? wanted
      : Math.min(wanted, 1);
    const canvas = document.createElement('canvas');
    Object.assign(canvas, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    try {
      canvas.getContext('2d')?.drawImage(source, 0, 0, canvas.width, canvas.height);
      return canvas.toDataURL();
    } catch {
      this.missing.add(source);
      return undefined;
    }
  }

  /** The CSS with each file that it names written into it. */
  async inline(css: string, base = document.baseURI): Promise<string> {
    const urls = new Set(
      [...css.matchAll(CSS_URL)].map(([, url = '']) => url).filter((url) => !/^(?:data:|#)/.test(url)),
    );
    const entries = [...urls].map(async (url) => [url, await dataUrlOf(await this.fromCache(url, base))] as const);
    const data = new Map(await Promise.all(entries));
    return css.replace(CSS_URL, (whole, url: string) => (data.has(url) ? `url("${data.get(url)}")` : whole));
  }

  fromCache(given: string, base: string): Promise<Blob | undefined> {
    const url = withoutFragment(URL.canParse(given, base) ? new URL(given, base).href : given);
    const blob = this.#cached.get(url) ?? this.#read(url);
    this.#cached.set(url, blob);
    return blob;
  }

  /** The `@font-face` rules of the fonts that the page has loaded. */
  async fonts(page: Document): Promise<string> {
    const loaded = [...page.fonts].filter(({ status }) => status === 'loaded');
    const drawn = new Set<string>();
    const rules = [...page.styleSheets, ...page.adoptedStyleSheets].flatMap(fontRulesOf).map(async (rule) => {
      const property = (name: string): string => rule.style.getPropertyValue(name);
      const family = unquoted(property('font-family'));
      const isThis = (face: FontFace): boolean =>
        unquoted(face.family) === family && [face.unicodeRange, ''].includes(property('unicode-range'));
      if (!loaded.some(isThis)) return '';
      // The browser has fetched only one of a font's formats, so a file that is not in the cache is no loss.
      const css = await new Resources().inline(rule.cssText, rule.parentStyleSheet?.href ?? page.baseURI);
      if (!/base64|local\(/.test(css)) return '';
      drawn.add(family);
      return css;
    });
    const css = (await Promise.all(rules)).join('');
    for (const { family } of loaded) if (!drawn.has(unquoted(family))) this.missing.add(family);
    return css;
  }

  async #read(url: string): Promise<Blob | undefined> {
    const isOwn = url.startsWith(`${location.origin}/`) || url.startsWith('blob:');
    const options = { cache: 'only-if-cached', mode: 'same-origin' } as const;
    const response = isOwn ? await nativeFetch(url, options).catch(() => undefined) : undefined;
    if (response?.ok) return response.blob();
    this.missing.add(url);
    return undefined;
  }
}

const unquoted = (family: string): string => family.replace(/^["']|["']$/g, '');

function fontRulesOf(parent: CSSStyleSheet | CSSRule | null): CSSFontFaceRule[] {
  if (parent && 'styleSheet' in parent) return fontRulesOf((parent as CSSImportRule).styleSheet);
  if (parent?.constructor.name === 'CSSFontFaceRule') return [parent as CSSFontFaceRule];
  try {
    return [...((parent as CSSStyleSheet | null)?.cssRules ?? [])].flatMap(fontRulesOf);
  } catch {
    // Another origin's sheet cannot be read.
    return [];
  }
}

export function dataUrlOf(blob: Blob | null | undefined): Promise<string> {
  if (!blob) return Promise.resolve('data:,');
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve((reader.result as string | null) ?? 'data:,');
    reader.readAsDataURL(blob);
  });
}
