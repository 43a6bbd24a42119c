import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import { textOf } from '../../core/files.ts';
import { tryParseJson } from '../../core/json.ts';
import { askServer } from '../../core/local-http.ts';
import { decodeDataUrl, mapUrlIn, Scripts } from '../../errors/source-maps/scripts.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import { withParts } from '../../project/abilities/dev-server.ts';
import type { ErrorFacts, Script } from '../../project/abilities/errors.ts';
import { DevServers } from '../../servers/dev-servers.ts';

const TIMEOUT_MS = 5000;
const MAX_BUNDLES = 200;
/** The frames of one reply share one look at the server. */
const FRESH_MS = 300;

/** Each `eval` devtool wraps a module in a string that ends with its name. */
function moduleIn(bundle: string, name: string): string | undefined {
  const at = bundle.indexOf(`\\n//# sourceURL=${name}\\n`);
  const end = at < 0 ? bundle.indexOf(`\\n//# sourceURL=${name}"`) : at;
  if (end < 0) return undefined;
  const line = bundle.slice(bundle.lastIndexOf('\n', end) + 1, end);
  const code = tryParseJson(`${line.slice(line.indexOf('"'))}"`);
  return typeof code === 'string' ? code : undefined;
}

/** The scripts that the running dev servers hold, by the list that each serves. */
async function bundleUrls(app: App): Promise<string[]> {
  const lists = app
    .use(DevServers)
    .live()
    .flatMap(({ plan, ready }) => {
      const stacks = withParts(plan).flatMap((one) => one.stacks);
      const name = stacks.find((stack) => ['webpack', 'rspack', 'cra'].includes(stack.name))?.name;
      const origin = ready && new URL(ready.url).origin;
      if (!name || !origin) return [];
      return (name === 'rspack' ? ['rspack', 'webpack'] : ['webpack']).map(async (tool) => {
        const list = await askServer(`${origin}/${tool}-dev-server`, { timeoutMs: TIMEOUT_MS });
        const links = [...(list?.body ?? '').matchAll(/<a href="([^"]+\.m?js)"/g)].flatMap(
          ([, href = '']) => new URL(href, origin),
        );
        return links
          .filter((link) => link.origin === origin && !link.pathname.includes('.hot-update.'))
          .map(({ href }) => href);
      });
    });
  const isVendors = (url: string): number => Number(/vendor|node_modules/.test(url));
  return (await Promise.all(lists))
    .flat()
    .toSorted((a, b) => isVendors(a) - isVendors(b))
    .slice(0, MAX_BUNDLES);
}

/** With no map, a line is known where the unchanged lines around it agree on how far the module has moved. */
function sourceLine(code: string, source: string, line: number): number | undefined {
  const [compiled = [], written = []] = [code, source].map((text) => text.split('\n').map((row) => row.trim()));
  const shifts = compiled.map((text, index) => {
    const isUnique =
      text.length > 2 &&
      written.indexOf(text) === written.lastIndexOf(text) &&
      compiled.indexOf(text) === compiled.lastIndexOf(text);
    return isUnique && written.includes(text) ? written.indexOf(text) - index : undefined;
  });
  const isKnown = (shift: number | undefined): boolean => shift !== undefined;
  const [above, below] = [shifts.slice(0, line).findLast(isKnown), shifts.slice(line - 1).find(isKnown)];
  const shift = above ?? below;
  // With one side alone, the line must still begin as it did.
  const opening = (text = ''): string => /^\W*\w*/.exec(text)?.[0] ?? '';
  if (shift === undefined) return undefined;
  return above === below || opening(compiled[line - 1]) === opening(written[line - 1 + shift])
    ? line + shift
    : undefined;
}

class EvalModules {
  private readonly cache = new BoundedMap<string, { code: Promise<string | undefined>; at: number }>(100);

  constructor(private readonly app: App) {}

  codeOf(name: string): Promise<string | undefined> {
    const cached = this.cache.get(name);
    if (cached && Date.now() - cached.at < FRESH_MS) return cached.code;
    const code = this.search(name);
    this.cache.set(name, { code, at: Date.now() });
    return code;
  }

  private async search(name: string): Promise<string | undefined> {
    for (const url of await bundleUrls(this.app)) {
      const code = moduleIn((await this.app.use(Scripts).fromServer(url))?.text ?? '', name);
      if (code) return code;
    }
    return undefined;
  }
}

/** For a frame such as `webpack-internal:///./src/a.js`, or under the plain `eval` devtool `webpack://app/./src/a.js?`. */
export const evalModuleAt: Required<ErrorFacts>['moduleAt'] = async (frame, { app }) => {
  const { location, line = 0 } = frame;
  const code =
    location.includes('?') || location.startsWith('webpack-internal')
      ? await app.use(EvalModules).codeOf(location)
      : undefined;
  if (!code) return undefined;
  const { AnyMap } = await import('@jridgewell/trace-mapping');
  const inline = mapUrlIn(code);
  if (inline?.startsWith('data:')) return { script: { text: code, map: new AnyMap(decodeDataUrl(inline)) }, line };
  const file = await app.use(SourceLocator).fileOf(frame);
  const found = file && sourceLine(code, textOf(file.absolute) ?? '', line);
  if (!found) return {};
  const script: Script = {
    text: code,
    map: new AnyMap({ version: 3, names: [], sources: [location], mappings: [[[0, 0, found - 1, 0]]] }),
  };
  return { script, line: 1 };
};
