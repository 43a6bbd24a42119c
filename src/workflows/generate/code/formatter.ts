import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import type { Package } from '../../../project/package.ts';

const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;

const FORMATTERS = [
  { program: 'biome', config: /^biome\.jsonc?$/, args: ['format', '--stdin-file-path'] },
  { program: 'prettier', config: /^(?:\.prettierrc|prettier\.config\.)/, args: ['--stdin-filepath'] },
];

/** Gives a file's text as the formatter would have it, or undefined if the formatter fails. */
export type Format = (file: string, text: string) => Promise<string | undefined>;

/** The project's own formatter, if one is installed and in use. One that is merely a dependency's dependency is not. */
export function formatterOf(app: App, pkg: Package, call: Call): Format | undefined {
  const folders = pkg.lineage();
  for (const { program, config, args } of FORMATTERS) {
    const isUsed = folders.some(
      (folder) => folder.matching(config) ?? folder.json('package.json')?.[program] ?? folder.npmDependency(program),
    );
    const executable = isUsed ? app.runner.which(program, pkg.dir) : undefined;
    if (!executable) continue;
    return async (file, input) => {
      const absolute = path.join(app.workspace.root.absolute, file);
      const options = { input, captureBytes: MAX_OUTPUT_BYTES, timeoutMs: TIMEOUT_MS, unlisted: true };
      const command = { program: executable, args: [...args, absolute], cwd: pkg.dir };
      const { ok, stdout } = await app.runner.run(command, call, options);
      return ok && stdout.length > 0 ? stdout.toString() : undefined;
    };
  }
  return undefined;
}
