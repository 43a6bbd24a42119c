import { fileURLToPath, pathToFileURL } from 'node:url';
import type { TraceMap } from '@jridgewell/trace-mapping';
import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import { quietly } from '../../core/errors.ts';
import { SCRIPT_FILE } from '../../core/file-kinds.ts';
import { statOf, textOf } from '../../core/files.ts';
import { askServer, OWN_USER_AGENT, SCRIPT_HEADERS } from '../../core/local-http.ts';
import type { Script } from '../../project/abilities/errors.ts';
import { loadedCopyOf } from '../../project/abilities/probe.ts';
import { Frameworks } from '../../project/framework.ts';
import { isAsset, isCompiledOnRequest, LoadedTexts } from './loaded-texts.ts';

interface Cached {
  script: Promise<Script | undefined>;
  /** An ETag, a file's time and size, or the text itself. */
  version?: string;
  checkedAt: number;
}

const SCRIPTS_KEPT = 40;
const MAX_BYTES = 64 * 1024 * 1024;
const HEADERS = { accept: '*/*', 'user-agent': OWN_USER_AGENT };
const FETCH_TIMEOUT_MS = 5000;
/** The frames of one reply share one look at the server. */
const FRESH_MS = 100;

export function mapUrlIn(text: string): string | undefined {
  const at = text.lastIndexOf('# sourceMappingURL=');
  return at < 0 ? undefined : /^[^\s*]+/.exec(text.slice(at + '# sourceMappingURL='.length))?.[0];
}

export function decodeDataUrl(url: string): string {
  const comma = url.indexOf(',');
  const data = url.slice(comma + 1);
  return url.slice(0, comma).endsWith(';base64') ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data);
}

/** Most scripts are never asked for a position, and parsing is the dear part. */
function withLazyMap(text: string, parse: () => TraceMap): Script {
  let map: TraceMap | undefined;
  return {
    text,
    get map() {
      return quietly(() => (map ??= parse()));
    },
  };
}

/** Loads scripts and their maps: from what a browser holds, from a server or from the workspace. */
export class Scripts {
  private readonly cache = new BoundedMap<string, Cached>(SCRIPTS_KEPT);

  readonly pinned = new BoundedMap<string, Promise<Script | undefined>>(SCRIPTS_KEPT);

  /** Those of the servers that run. */
  readonly probeFolders = new Set<string>();

  constructor(private readonly app: App) {}

  /** Keeps the script as it is now for `asLoaded`, whatever the server has at that URL later. */
  pin(url: string): void {
    this.pinned.set(url, this.fromServer(url));
  }

  async asLoaded(url: string): Promise<Script | undefined> {
    const text = isCompiledOnRequest(url, this.app.use(Frameworks).all)
      ? undefined
      : await this.app.use(LoadedTexts).textOf(url);
    if (text === undefined) return this.pinned.get(url) ?? this.fromServer(url);
    const key = `as loaded ${url}`;
    const cached = this.cache.get(key);
    if (cached?.version === text) return cached.script;
    const script = this.withMap(text, new URL(url));
    this.cache.set(key, { script, version: text, checkedAt: Date.now() });
    return script;
  }

  /** As a server has loaded it, if its probe has kept that. */
  asRun(absolute: string): Promise<Script | undefined> {
    const copies = [...this.probeFolders].map((folder) => loadedCopyOf(folder, absolute));
    return this.fromFile(
      absolute,
      copies.findLast((copy) => statOf(copy)?.isFile()),
    );
  }

  fromFile(absolute: string, copy?: string): Promise<Script | undefined> {
    const file = copy ?? absolute;
    const stats = statOf(file);
    const version = `${stats?.mtimeMs} ${stats?.size}`;
    const cached = this.cache.get(file);
    if (cached?.version === version) return cached.script;
    const map = copy && textOf(`${copy}.map`, MAX_BYTES);
    const script = this.withMap(textOf(file, MAX_BYTES), pathToFileURL(absolute), map);
    this.cache.set(file, { script, version, checkedAt: Date.now() });
    return script;
  }

  /** Undefined for all but assets: no other request is ours to send again. */
  fromServer(url: string): Promise<Script | undefined> {
    if (!isAsset(url, this.app.use(Frameworks).all)) return Promise.resolve(undefined);
    const cached = this.cache.get(url);
    if (cached && Date.now() - cached.checkedAt < FRESH_MS) return cached.script;
    const entry: Cached = { script: Promise.resolve(undefined), version: cached?.version, checkedAt: Infinity };
    const isScript = SCRIPT_FILE.test(url.replace(/\?.*/s, ''));
    const headers = {
      ...HEADERS,
      ...(isScript && SCRIPT_HEADERS),
      ...(cached?.version && { 'if-none-match': cached.version }),
    };
    entry.script = askServer(url, { timeoutMs: FETCH_TIMEOUT_MS, headers, maxBytes: MAX_BYTES }).then(async (reply) => {
      entry.checkedAt = Date.now();
      // While the build is broken the server has no script to give, and the page still runs the one we have.
      if (reply?.status !== 200) return cached?.script;
      entry.version = reply.headers.etag;
      return this.withMap(reply.body, new URL(url));
    });
    this.cache.set(url, entry);
    return entry.script;
  }

  async withMap(text: string | undefined, url: URL, map?: string): Promise<Script | undefined> {
    if (text === undefined) return undefined;
    const reference = mapUrlIn(text);
    if (!reference) return { text };
    try {
      const isInline = reference.startsWith('data:');
      const mapUrl = isInline ? url : new URL(reference, url);
      const json = isInline ? decodeDataUrl(reference) : (map ?? (await this.read(mapUrl, url)));
      const { AnyMap } = await import('@jridgewell/trace-mapping');
      return json ? withLazyMap(text, () => new AnyMap(json, mapUrl.href)) : { text };
    } catch {
      return { text };
    }
  }

  /** A script's comment cannot send us to another server, or out of the workspace. */
  private async read(mapUrl: URL, scriptUrl: URL): Promise<string | undefined> {
    if (mapUrl.protocol !== scriptUrl.protocol || mapUrl.host !== scriptUrl.host) return undefined;
    if (mapUrl.protocol === 'file:') {
      const file = this.app.workspace.find(fileURLToPath(mapUrl));
      return file && textOf(file.absolute, MAX_BYTES);
    }
    const reply = await askServer(mapUrl.href, { timeoutMs: FETCH_TIMEOUT_MS, headers: HEADERS, maxBytes: MAX_BYTES });
    return reply?.status === 200 ? reply.body : undefined;
  }
}
