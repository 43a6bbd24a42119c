import { positionAt } from '../../core/text.ts';
import { Scripts } from '../../errors/source-maps/scripts.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import { decoded, isLibrary, isServed } from '../../errors/source-maps/source-paths.ts';
import type { ErrorFacts } from '../../project/abilities/errors.ts';

// Turbopack serves a chunk under one URL while its content changes. A page goes on running the chunk that it loaded,
// but for the modules that a hot update has replaced, whose frames name the chunk and then the module. So does
// the server.

export function isTurbopackChunk(url: string): boolean {
  return /\/_next\/static\/chunks\/[^?]*\._\.js(?:\?|$)/.test(url) && !isLibrary(url) && !url.includes('_next_dist_');
}

/** The module that a frame's location names, if a hot update brought it. */
function hotModuleIn(location: string): string | undefined {
  const id = /\/(?:_next\/static|server)\/chunks\/[^?]*\?id=([^?&]*)/.exec(location)?.[1];
  return id && decoded(decoded(id).replaceAll('+', ' '));
}

/** React encodes the URL of a server's frame once more as it passes that to the page. */
export function withoutRelay(location: string): string {
  return location.startsWith('about:') && hotModuleIn(location) ? decoded(location) : location;
}

/** The line of a chunk that holds this line of one of its modules. */
function lineInChunk(chunk: string, module: string, line: number): number | undefined {
  const name = JSON.stringify(module);
  // A module begins a line, or from Next 16.5 goes on where the one before it ends.
  const start = Math.max(chunk.indexOf(`\n${name}`), chunk.indexOf(`,${name},(`));
  return start < 0 ? undefined : positionAt(chunk, start + 1).line + line - 1;
}

export const hotModuleAt: Required<ErrorFacts>['moduleAt'] = async ({ location, line }, { app }) => {
  const module = hotModuleIn(location);
  if (!module || !line) return undefined;
  const file = isServed(location) ? undefined : await app.use(SourceLocator).fileOf({ location });
  const scripts = app.use(Scripts);
  const script = await (file ? scripts.fromFile(file.absolute) : scripts.fromServer(location.replace(/\?.*/s, '')));
  return { script, line: script && lineInChunk(script.text, module, line) };
};
