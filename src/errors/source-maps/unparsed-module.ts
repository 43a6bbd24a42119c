import type { App } from '../../core/app.ts';
import { SCRIPT_FILE } from '../../core/file-kinds.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import { Revisions } from '../../source/revisions/revisions.ts';

const COMPILES = /^node:internal\/modules\/esm\/(?:utils|translators)$/;
const MOST_PARSED = 50;

/**
 * Node names no file for a syntax error in an ES module whose `import()` the app has caught. The edited file that does
 * not parse is told in its place, in the parser's words, which hold even if Node met another first.
 */
export async function withUnparsedModule(app: App, error: LoggedError): Promise<LoggedError> {
  if (!error.message.startsWith('SyntaxError') || !COMPILES.test(error.frames[0]?.location ?? '')) return error;
  const edited = (await app.use(Revisions).changesSince(0)).filter(({ file }) => SCRIPT_FILE.test(file));
  const sources = await (await import('../../source/syntax/sources.ts')).Sources.open(app.workspace);
  for (const { file } of edited.toSorted((a, b) => b.at - a.at).slice(0, MOST_PARSED)) {
    const found = app.workspace.find(file);
    const source = found && sources.read(found);
    if (!source?.error) continue;
    const { line, column } = source.placeAt(source.error.offset);
    const frames = [{ location: source.path.absolute, line, column }];
    return { ...error, message: `SyntaxError: ${source.error.message}`, frames };
  }
  return error;
}
