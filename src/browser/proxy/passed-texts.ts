import type { IncomingMessage } from 'node:http';
import { BoundedMap } from '../../core/bounded-map.ts';
import { decodeText } from '../../core/decode.ts';
import type { Loaded, TextHolder } from '../../errors/source-maps/loaded-texts.ts';
import { decodeStart } from './encodings.ts';
import { firstOf, isOwnRequest, wantsDocument, type Headers } from './headers.ts';

const TEXTS_KEPT = 20;
const ASSETS_KEPT = 500;
const MAX_BYTES = 1024 * 1024;

/** The newest documents and generated scripts as the app sent them, in which to look up an error's line. */
export class PassedTexts implements TextHolder {
  private readonly texts = new BoundedMap<string, Loaded>(TEXTS_KEPT);
  /** When each last passed, so that an older copy in some browser is not taken for it. */
  private readonly assets = new BoundedMap<string, number>(ASSETS_KEPT);

  constructor(
    private readonly appOrigin: string,
    private readonly isOwnPort: (port: number) => boolean,
    readonly isAsset: (url: string) => boolean,
  ) {}

  /** Gives a function to hand the reply's body to, if that is worth keeping. */
  keep(request: IncomingMessage, headers: Headers): ((chunk: Buffer) => void) | undefined {
    const { url = '/' } = request;
    const at = Date.now();
    if (isOwnRequest(request)) return undefined;
    if (this.isAsset(url)) return void this.assets.set(url, at);
    if (!wantsDocument(request) && request.headers['sec-fetch-dest'] !== 'script') return undefined;
    const chunks: Buffer[] = [];
    let size = 0;
    const encoding = firstOf(headers['content-encoding']);
    const text = async (): Promise<string> =>
      decodeText(await decodeStart(Buffer.concat(chunks), encoding, MAX_BYTES), firstOf(headers['content-type']));
    this.texts.set(url, { at, text });
    return (chunk) => {
      if (size < MAX_BYTES) chunks.push(chunk);
      size += chunk.length;
    };
  }

  loaded(url: string): Loaded | undefined {
    const { origin, port } = new URL(url);
    const isThroughUs = this.isOwnPort(Number(port));
    if (!isThroughUs && origin !== this.appOrigin) return undefined;
    const path = url.slice(origin.length);
    const [kept, at] = [this.texts.get(path), this.assets.get(path)];
    // A browser's copy has our script in it, so this one comes first.
    if (kept) return isThroughUs ? { ...kept, at: Infinity } : kept;
    return at === undefined || isThroughUs ? undefined : { at, text: () => Promise.resolve(undefined) };
  }
}
