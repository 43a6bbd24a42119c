import path from 'node:path';
import { stringEntries } from '../../core/json.ts';
import { findOnPath, projectBinFolders } from '../../core/runner/programs.ts';
import type { DevServerFacts } from '../../project/abilities/dev-server.ts';
import type { Package } from '../../project/package.ts';

const ENTRY_NAMES = ['server', 'api', 'app', 'index', 'main'];
const ENTRY_FOLDERS = ['', 'server/', 'api/', 'backend/', 'src/', 'src/server/', 'server/src/'];
const EXTENSIONS = ['js', 'mjs', 'cjs', 'ts', 'mts'];

/** The file that calls `listen`, or an adapter's `serve`, among the usual places. */
function entryFile(pkg: Package): string | undefined {
  const usual = ENTRY_FOLDERS.flatMap((folder) =>
    ENTRY_NAMES.flatMap((name) => EXTENSIONS.map((end) => `${folder}${name}.${end}`)),
  );
  const candidates = [stringEntries(pkg.json('package.json')).main ?? [], usual].flat();
  return candidates.find((file) => /\.listen\(|^[^]*-server['"][^]*\bserve\(/.test(pkg.text(file) ?? ''));
}

export const nodeServer: DevServerFacts = {
  needsRestart: true,
  // Vite as a middleware, which renders on the server.
  reloadingEntry: /\.(?:ssrLoadModule|runner\.import)\(/,
  // Node or one of its runners on a file, unless that is plainly a one-off from a folder of scripts.
  startedBy:
    /(?<![\w/.:-])(?:nodemon\b|fastify start\b|(?:node|node-dev|tsx|ts-node|ts-node-dev|tsnd|vite-node|bun(?! +(?:run|x)\b))(?: +(?:watch|-\S+))* +(?!(?:\.\/)?(?:scripts?|tools|node_modules)\/|watch\b)[\w.])/,
  plan(pkg) {
    const entry = entryFile(pkg);
    if (!entry) return undefined;
    const tsx = entry.endsWith('ts')
      ? findOnPath('tsx', projectBinFolders(pkg.dir.absolute, pkg.workspace))
      : undefined;
    return {
      name: 'api',
      command: (port) => ({
        program: tsx ?? 'node',
        args: [`./${path.posix.normalize(entry)}`],
        cwd: pkg.dir,
        env: port ? { PORT: String(port) } : {},
      }),
    };
  },
};
