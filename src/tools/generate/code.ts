import { z } from 'zod';
import type { App } from '../../core/app.ts';
import type { Lazy } from '../../project/framework.ts';
import { flag, packageName, word, workspacePath } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { hostFor, generatorFor, type CodeHost, type HostRequest } from '../../workflows/generate/host.ts';
import { generate, generatedText, type Generated } from './generated.ts';

/** For a tool that belongs to one framework. */
async function inFramework<Ability>(
  app: App,
  name: string,
  request: HostRequest,
  load: Lazy<Ability>,
): Promise<CodeHost & { load: Lazy<Ability> }> {
  return { ...(await hostFor(app, request, (framework) => framework.name === name)), load };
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
  async run(args, app, call) {
    const host = await generatorFor(app, 'component', args);
    return generate(host, args, { app, call, label: 'generate_component' });
  },
  text: exportText,
});

const generateReactComponent = defineTool({
  name: 'generate_react_component',
  effect: 'write',
  description:
    'A React component with typed props, styled, exported and filed as its neighbours are; optionally a test and a story.',
  keywords: 'create new tsx jsx css modules tailwind styled-components storybook',
  input: component,
  async run(args, app, call) {
    const host = await inFramework(app, 'react', args, () => import('../../frameworks/react/component.ts'));
    return generate(host, args, { app, call, label: 'generate_react_component' });
  },
  text: exportText,
});

const generateReactHook = defineTool({
  name: 'generate_react_hook',
  effect: 'write',
  description: "A custom React hook beside the project's others, optionally with a test.",
  keywords: 'create new use state',
  input: { name: word.describe('useCart'), directory, test, ...common },
  async run(args, app, call) {
    const host = await inFramework(app, 'react', args, () => import('../../frameworks/react/hook.ts'));
    return generate(host, args, { app, call, label: 'generate_react_hook' });
  },
  text: exportText,
});

const addReactRoute = defineTool({
  name: 'add_react_route',
  effect: 'write',
  description: 'Add a page and wire its route in: React Router, TanStack Router, Next App or Pages.',
  keywords: 'create new generate url screen view remix',
  input: { path: route, component: word.optional().describe('A name or a file; made if there is none'), ...common },
  async run(args, app, call) {
    const host = await generatorFor(app, 'page', args);
    return generate(host, args, { app, call, label: 'add_react_route' });
  },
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
  async run(args, app, call) {
    const host = await inFramework(app, 'next', args, () => import('../../frameworks/next/page.ts'));
    return generate(host, { ...args, path: args.route }, { app, call, label: 'generate_next_page' });
  },
  text: (data) => generatedText(data, `the page ${data.path}`),
});

const generateNextLayout = defineTool({
  name: 'generate_next_layout',
  effect: 'write',
  description: 'A Next.js App Router layout for a route or a (group).',
  keywords: 'create new nested wrapper',
  input: { route, clientComponent, ...common },
  async run(args, app, call) {
    const host = await inFramework(app, 'next', args, async () => ({
      default: (await import('../../frameworks/next/page.ts')).nextLayout,
    }));
    return generate(host, { ...args, path: args.route }, { app, call, label: 'generate_next_layout' });
  },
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
