import type { App } from '../../core/app.ts';
import { textOf } from '../../core/files.ts';
import { stringEntries, tryParseJson } from '../../core/json.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import type { Package } from '../../project/package.ts';
import { Sources } from '../../source/syntax/sources.ts';
import { number, objects } from '../../workflows/checks/reading/report-json.ts';
import { syntaxErrorOf } from '../vite/syntax-check.ts';

const TIMEOUT_MS = 20_000;
const REPORT_BYTES = 1_000_000;

/** Runs the app's own compiler, which is Rust's from Astro 7 on and Go's before. It prints each file's first error. */
const COMPILE = `
  const { readFileSync } = require('node:fs');
  const from = (name, base) => require('node:module').createRequire(base).resolve(name);
  const astro = from('astro/package.json', process.cwd() + '/');
  const entry = from(require(astro).dependencies['@astrojs/compiler'] ? '@astrojs/compiler' : '@astrojs/compiler-rs', astro);
  import(require('node:url').pathToFileURL(entry)).then(async ({ transform }) => {
    const errors = [];
    for (const file of process.argv.slice(1)) {
      const { diagnostics } = await transform(readFileSync(file, 'utf8'), { filename: file });
      const error = diagnostics.find(({ severity }) => severity === 'error' || severity === 1);
      const { line, column } = error?.labels?.[0] ?? error?.location ?? {};
      if (error) errors.push({ file, line, column, message: error.text });
    }
    process.stdout.write(JSON.stringify(errors), () => process.exit());
  });`;

/** Go's compiler passes the front matter on unread. That may return, as a function does. */
function frontMatterError(sources: Sources, absolute: string): LoggedError[] {
  const file = sources.workspace.find(absolute);
  const [, fence = '', code] = /^(\s*---)([^]*?)^---/m.exec(textOf(absolute) ?? '') ?? [];
  if (!file || !code || !textOf(absolute)?.startsWith(fence)) return [];
  const script =
    fence.replace('---', '   ') + code.replace(/\breturn(?= *[;}\r\n])/g, 'void 0').replace(/\breturn\b/g, 'throw ');
  const errors = syntaxErrorOf(
    sources.parse({ ...file, relative: `${file.relative}.ts`, absolute: `${absolute}.ts` }, script),
  );
  return errors.map((error) => ({ ...error, frames: error.frames.map((frame) => ({ ...frame, location: absolute })) }));
}

/** The dev server gives a browser an empty module for a component, so it cannot be asked. */
export async function compileErrors(app: App, pkg: Package, all: string[]): Promise<LoggedError[] | undefined> {
  const files = all.filter((file) => textOf(file) !== undefined);
  const command = { program: 'node', args: ['--input-type=commonjs', '-e', COMPILE, ...files], cwd: pkg.dir };
  const options = { timeoutMs: TIMEOUT_MS, captureBytes: REPORT_BYTES, unlisted: true };
  const report = tryParseJson((await app.runner.run(command, undefined, options)).stdout.toString());
  if (!Array.isArray(report)) return undefined;
  const sources = await Sources.open(app.workspace);
  return files.flatMap((location) => {
    const error = objects(report).find(({ file }) => file === location);
    if (!error) return frontMatterError(sources, location);
    const frames = [{ location, line: number(error.line), column: number(error.column) }];
    return { source: 'build', message: stringEntries(error).message ?? '', frames };
  });
}
