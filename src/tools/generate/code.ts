import { z } from 'zod';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ChangeSet } from '../../source/edits/change-set.ts';
import type { HostRequest } from '../../workflows/generate/code/host.ts';
import type * as Generators from '../../workflows/generate/index.ts';
import { flag, packageName, word, workspacePath } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { applyGenerated, generatedText, type Generated } from './generated.ts';

interface Job extends HostRequest {
  label: string;
  /** The package must use one of these. */
  stacks: string[];
  dryRun?: boolean;
}

/** Plans in the package that fits, and writes all or nothing. */
async function generate<Plan extends object>(
  app: App,
  call: Call,
  job: Job,
  plan: (generators: typeof Generators, draft: Generators.Draft) => Plan | Promise<Plan>,
): Promise<Plan & Generated & { notes: string[] }> {
  const generators = await import('../../workflows/generate/index.ts');
  const draft = await generators.Draft.open(await generators.hostFor(app, job, job.stacks), { app, call });
  const planned = await plan(generators, draft);
  const changes = new ChangeSet(app);
  await draft.stage(changes);
  const generated = await applyGenerated(changes, job);
  const regenerated = (generated.applied && (await draft.afterWriting?.())) || [];
  const notes = [...regenerated.map((file) => `regenerated ${file}`), ...draft.notes];
  return { ...planned, ...generated, files: [...generated.files, ...regenerated], notes };
}

function exportText(data: Generated & { name: string; isDefault?: boolean }): string {
  const how = data.isDefault === undefined ? '' : `, a ${data.isDefault ? 'default' : 'named'} export`;
  return generatedText(data, data.name + how);
}

const common = { dryRun: flag, package: packageName };
const directory = workspacePath.optional();
const test = flag.describe('Default: as the neighbours have');
const clientComponent = flag.describe("Adds 'use client'");
const route = word.describe('The URL path: /users/:id or /users/[id]');

const component = {
  name: word.describe('UserCard'),
  directory,
  props: z
    .array(z.strictObject({ name: word, type: word.describe('A TypeScript type'), optional: flag }))
    .max(100)
    .optional(),
  test,
  story: test,
  clientComponent,
  ...common,
};

const generateComponent = defineTool({
  name: 'generate_component',
  effect: 'write',
  description: "A Vue, Svelte or React component in the project's own style.",
  keywords: 'create new single-file sfc nuxt',
  input: component,
  run: (args, app, call) =>
    generate(app, call, { ...args, label: 'generate_component', stacks: ['vue', 'svelte', 'react'] }, (plans, draft) =>
      plans.builtWith(draft.pkg, 'vue', 'svelte')
        ? plans.planSingleFileComponent(draft, args)
        : plans.planReactComponent(draft, args),
    ),
  text: exportText,
});

const generateReactComponent = defineTool({
  name: 'generate_react_component',
  effect: 'write',
  description:
    'A React component with typed props, styled, exported and filed as its neighbours are; optionally a test and a story.',
  keywords: 'create new tsx jsx css modules tailwind styled-components storybook',
  input: component,
  run: (args, app, call) =>
    generate(app, call, { ...args, label: 'generate_react_component', stacks: ['react'] }, (plans, draft) =>
      plans.planReactComponent(draft, args),
    ),
  text: exportText,
});

const generateReactHook = defineTool({
  name: 'generate_react_hook',
  effect: 'write',
  description: "A custom React hook beside the project's others, optionally with a test.",
  keywords: 'create new use state',
  input: { name: word.describe('useCart'), directory, test, ...common },
  run: (args, app, call) =>
    generate(app, call, { ...args, label: 'generate_react_hook', stacks: ['react'] }, (plans, draft) =>
      plans.planReactHook(draft, args),
    ),
  text: exportText,
});

const addReactRoute = defineTool({
  name: 'add_react_route',
  effect: 'write',
  description: 'Add a page and wire its route in: React Router, TanStack Router, Next App or Pages.',
  keywords: 'create new generate url screen view remix',
  input: { path: route, component: word.optional().describe('A name or a file; made if there is none'), ...common },
  run: (args, app, call) =>
    generate(app, call, { ...args, label: 'add_react_route', stacks: ['react'] }, async (plans, draft) => ({
      path: await plans.planReactRoute(draft, { ...args, path: plans.UrlPath.parse(args.path) }),
    })),
  text: (data) => generatedText(data, `the page ${data.path}`),
});

const generateNextPage = defineTool({
  name: 'generate_next_page',
  effect: 'write',
  description: 'A Next.js page that is right for the installed version and router.',
  keywords: 'create new route app pages dynamic params',
  input: {
    route,
    clientComponent,
    router: z.enum(['app', 'pages']).optional().describe('Where there are both'),
    ...common,
  },
  run: (args, app, call) =>
    generate(app, call, { ...args, label: 'generate_next_page', stacks: ['next'] }, async (plans, draft) => ({
      path: await plans.planNextPage(draft, { ...args, path: plans.UrlPath.parse(args.route) }),
    })),
  text: (data) => generatedText(data, `the page ${data.path}`),
});

const generateNextLayout = defineTool({
  name: 'generate_next_layout',
  effect: 'write',
  description: 'A Next.js App Router layout for a route or a (group).',
  keywords: 'create new nested wrapper',
  input: { route, clientComponent, ...common },
  run: (args, app, call) =>
    generate(app, call, { ...args, label: 'generate_next_layout', stacks: ['next'] }, (plans, draft) => ({
      path: plans.planNextLayout(draft, { ...args, path: plans.UrlPath.parse(args.route) }),
    })),
  text: (data) => generatedText(data, `the layout of ${data.path}`),
});

export const codeTools: Tool[] = [
  generateComponent,
  generateReactComponent,
  generateReactHook,
  addReactRoute,
  generateNextPage,
  generateNextLayout,
];
