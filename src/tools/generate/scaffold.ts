import path from 'node:path';
import { z } from 'zod';
import { ToolError } from '../../core/errors.ts';
import { counted, lines, listed } from '../../core/text.ts';
import { FRAMEWORKS } from '../../frameworks/index.ts';
import type { Template } from '../../project/abilities/template.ts';
import { flag, word } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import type { Scaffolded } from '../../workflows/generate/scaffold/scaffold.ts';

const MOST_NAMED = 20;
const TEMPLATES = Object.fromEntries(FRAMEWORKS.flatMap(({ templates }) => Object.entries(templates ?? {})));

/** The files, or where there are many, the entries at the top. */
function contents({ directory, files }: Scaffolded): string {
  const inside = files.map((file) => (directory === '.' ? file : file.slice(directory.length + 1)));
  const shown = inside.length <= MOST_NAMED ? inside : [...new Set(inside.map((file) => file.replace(/\/.*/, '/')))];
  return `${counted(files.length, 'file')}: ${listed(shown, MOST_NAMED)}`;
}

function nextSteps({ directory, files, installed }: Scaffolded): string {
  const scope = (folder: string): string => (folder === '.' ? '' : ` {package: ${JSON.stringify(folder)}}`);
  const manifests = files.filter(
    (file) => /(?:^|\/)(?:package|composer)\.json$/.test(file) && !file.endsWith('frontend/package.json'),
  );
  const folders = installed ? [] : new Set([directory, ...manifests.map((file) => path.posix.dirname(file))]);
  return `Next: ${[...[...folders].map((folder) => `run_install${scope(folder)}`), `start_dev_server${scope(directory)}`].join(', then ')}`;
}

function scaffoldText(data: Scaffolded): string {
  const { applied, template, directory, origin, installed, files, notes } = data;
  const subject = `${template} in ${directory === '.' ? 'the workspace' : directory}, from ${origin}`;
  if (!applied) return lines(`Dry run, nothing written: ${subject}`, files.length > 0 && contents(data));
  return lines(`Made ${subject}${installed ? '' : ', not installed'}`, contents(data), notes, nextSteps(data));
}

async function templateOf({ template, inertia }: { template: string; inertia?: boolean }): Promise<Template> {
  const load = TEMPLATES[template];
  if (load && !inertia) return load();
  if (!template.startsWith('laravel')) throw new ToolError('inertia goes with the template laravel-react only.');
  return (await import('../../frameworks/laravel/inertia-template.ts')).laravelInertia;
}

const scaffoldProject = defineTool({
  name: 'scaffold_project',
  effect: 'execute',
  description: 'Make a new project from its official generator, installed and ready to start.',
  keywords: 'create new app starter boilerplate init bootstrap vite react vue next nuxt express laravel codeigniter',
  input: {
    template: z.enum(Object.keys(TEMPLATES)),
    name: word.describe('A new or empty folder; . for the workspace itself'),
    install: flag.describe('Default true'),
    inertia: flag.describe('For laravel-react: Inertia pages in place of a separate front end'),
    dryRun: flag,
  },
  async run(request, app, call) {
    const { scaffold } = await import('../../workflows/generate/scaffold/scaffold.ts');
    return scaffold(app, await templateOf(request), request, call);
  },
  text: scaffoldText,
});

export const scaffoldTools: Tool[] = [scaffoldProject];
