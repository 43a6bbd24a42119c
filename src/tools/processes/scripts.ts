import { z } from 'zod';
import { lines } from '../../core/text.ts';
import { changeDependencies, installDependencies, installLoss, runScript, scriptLoss } from '../../servers/tasks.ts';
import { flag, milliseconds, projectScope, word, words } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { jobResult, jobResultText } from './job-text.ts';

export const runScriptTool = defineTool({
  name: 'run_script',
  effect: 'execute',
  listed: true,
  description: 'Run a script of package.json, composer.json or the Makefile.',
  keywords: 'npm make target task command',
  input: {
    script: word,
    args: words.optional(),
    background: flag,
    timeoutMs: milliseconds.optional(),
    ...projectScope,
  },
  unlistedInput: ['target', 'timeoutMs'],
  confirm: (request, app, call) => scriptLoss(app, request, call),
  run: async (request, app, call) => jobResult(await runScript(app, request, call)),
  text: jobResultText,
});

export const run = defineTool({
  name: 'run',
  effect: 'execute',
  description: 'run_script, in the background unless mode is foreground.',
  input: {
    scriptName: word,
    args: words.optional(),
    mode: z.enum(['background', 'foreground']).optional(),
    ...projectScope,
  },
  confirm: ({ scriptName: script, ...rest }, app, call) => scriptLoss(app, { ...rest, script }, call),
  async run({ scriptName: script, mode, ...rest }, app, call) {
    return jobResult(await runScript(app, { ...rest, script, background: mode !== 'foreground' }, call));
  },
  text: jobResultText,
});

const LINES_OF_SUCCESS = 4;

export const runInstall = defineTool({
  name: 'run_install',
  effect: 'execute',
  description: "Install the project's dependencies with its own package managers.",
  keywords: 'npm pnpm yarn bun composer pip bundler node_modules set up missing modules',
  input: projectScope,
  confirm: (scope, app, call) => installLoss(app, scope, call),
  async run(scope, app, call) {
    const installed = await installDependencies(app, scope, call);
    const results = installed.map(({ job, ok }) => jobResult(job, ok ? LINES_OF_SUCCESS : undefined));
    return { ok: results.every(({ ok }) => ok), results, notes: installed.flatMap(({ notes }) => notes) };
  },
  text: ({ results, notes }) =>
    lines(results.toSorted((a, b) => Number(a.ok) - Number(b.ok)).map(jobResultText), notes),
  failed: ({ ok }) => !ok,
});

export const addDependency = defineTool({
  name: 'add_dependency',
  effect: 'execute',
  description: 'Add or remove npm, Composer, Bundler or uv packages.',
  keywords: 'install uninstall library require gem',
  input: {
    packages: z.array(word).min(1).max(100),
    dev: z.boolean().default(false),
    remove: z.boolean().default(false),
    ecosystem: z.enum(['npm', 'composer', 'bundler', 'python']).optional(),
    ...projectScope,
  },
  confirm: ({ remove, packages }) => (remove ? `remove ${packages.join(', ')} from the project` : undefined),
  async run(request, app, call) {
    const job = await changeDependencies(app, request, call);
    return jobResult(job, job.ending?.exitCode === 0 ? LINES_OF_SUCCESS : undefined);
  },
  text: jobResultText,
  failed: ({ ok }) => !ok,
});
