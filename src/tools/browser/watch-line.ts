import { z } from 'zod';
import { LineWatches, type WatchState } from '../../browser/line-watches.ts';
import type { App } from '../../core/app.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import { counted, lines, listed } from '../../core/text.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { flag, word } from '../../toolkit/arguments.ts';
import { OTHER_LANGUAGE } from '../../project/abilities/probe.ts';
import { defineTool } from '../../toolkit/tool.ts';

function checkLine({ workspace }: App, file: WorkspacePath, line: number): void {
  const { absolute, relative } = file;
  if (!statOf(absolute)?.isFile()) throw new ToolError(`${relative} is not a file.`);
  if (
    !OTHER_LANGUAGE.test(relative) &&
    !/\.html?$/.test(relative) &&
    !workspace.kinds.is(relative, 'script', 'component')
  )
    throw new ToolError(`${relative} is not JavaScript, TypeScript, a component, HTML, PHP, Python or Ruby.`);
  if (relative.split('/').some((name) => workspace.kinds.foreignFolders.has(name)))
    throw new ToolError(`${relative} is a library's or a build's. Watch the line of your source that uses it.`);
  const all = (textOf(absolute) ?? '').trimEnd().split('\n');
  if (line > all.length) throw new ToolError(`${relative} has ${counted(all.length, 'line')}.`);
  if (/^\s*(?:$|\/\/|\* |# )/.test(all[line - 1] ?? '')) throw new ToolError(`${relative}:${line} holds no code.`);
}

/** One that does not parse would silence the whole watch. */
async function checkScript(expression: string): Promise<void> {
  const { parse } = await import('acorn');
  try {
    for (const [open, close] of ['()', '[]']) parse(`() => ${open}${expression}\n${close}`, { ecmaVersion: 'latest' });
  } catch (error) {
    const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
    throw new ToolError(`${JSON.stringify(expression)} is not a JavaScript expression without await: ${reason}.`);
  }
}

function stateText({ file, line, expressions, loadedIn, ran }: WatchState): string {
  const state =
    loadedIn.length > 0
      ? `loaded in ${listed(loadedIn)}`
      : 'no page can stop there so far; a server looks at its next request';
  return `watching ${file}:${line}${expressions.length > 0 ? ` for ${expressions.join(', ')}` : ''}: ${ran ?? state}`;
}

export const watchLine = defineTool({
  name: 'watch_line',
  effect: 'execute',
  description:
    'Give the values at a source line, just before it runs, in the replies to the next actions. Page or server; no edit, no pause.',
  keywords: 'debug debugger breakpoint logpoint inspect variable print console.log dump dd value expression',
  input: {
    at: word.optional().describe('file:line. Without it, lists the watches'),
    expressions: z
      .array(z.string().trim().min(1).max(200))
      .max(8)
      .optional()
      .describe('Default: the names in that line'),
    clear: flag.describe('Stop watching that line, that file, or all'),
  },
  async run({ at, expressions = [], clear }, app, { caller }) {
    const watches = app.use(LineWatches);
    const [, name = at, number] = /^(.+?):(\d{1,9})(?::\d+)?$/.exec(at ?? '') ?? [];
    const [file, line] = [name === undefined ? undefined : app.workspace.readable(name), Number(number ?? 0)];
    if (!clear && (file ? line < 1 : expressions.length > 0))
      throw new ToolError('`at` must be a file and a line, such as src/cart.ts:12.');
    const cleared = clear ? await watches.remove(caller, file, line) : undefined;
    if (file && !clear) {
      checkLine(app, file, line);
      if (!OTHER_LANGUAGE.test(file.relative)) for (const expression of expressions) await checkScript(expression);
      await watches.add(file, line, expressions, caller);
    }
    return { cleared, watches: await watches.list(caller), seesServers: !app.settings.noProbes };
  },
  text: ({ cleared, watches, seesServers }) =>
    lines(
      cleared !== undefined && `cleared ${counted(cleared, 'watch', 'watches')}`,
      watches.map(stateText),
      watches.length === 0 && 'No line is watched.',
      watches.length > 0 && !seesServers && 'not observed: servers, since probes are off',
    ),
});
