import type { App } from '../../core/app.ts';
import { statOf } from '../../core/files.ts';
import { Project } from '../../project/project.ts';
import { packageName, workspacePath } from '../../toolkit/arguments.ts';
import type { Resource } from '../../toolkit/resource.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { describePackages, type PackageFacts } from '../../workflows/describe/packages.ts';
import { withPhpPlace } from '../../workflows/describe/php-place.ts';
import { packagesText } from './package-text.ts';

async function detect(app: App, path?: string): Promise<{ packages: PackageFacts[] }> {
  const project = app.use(Project);
  const place = path === undefined ? app.workspace.root : app.workspace.find(path);
  const packages =
    path === undefined || place?.relative === '.'
      ? await project.packages()
      : [place && statOf(place.absolute) ? project.owning(path) : await project.named(path)];
  return { packages: await Promise.all((await describePackages(packages)).map((facts) => withPhpPlace(app, facts))) };
}

export const detectFramework = defineTool({
  name: 'detect_framework',
  effect: 'read',
  listed: true,
  description: "The project's frameworks, versions, package manager, scripts and commands.",
  keywords: 'stack technology kind built with',
  input: { path: workspacePath.optional(), package: packageName },
  unlistedInput: ['package'],
  aliases: { detect: {} },
  run: ({ path, package: name }, app) => detect(app, path ?? name),
  text: ({ packages }) => packagesText(packages),
});

export const detectWorkspace = defineTool({
  name: 'detect_workspace',
  effect: 'read',
  description: 'Every package of a monorepo, with its folder, stacks and package manager.',
  keywords: 'list workspaces apps',
  input: {},
  run: (_args, app) => detect(app),
  text: ({ packages }) => packagesText(packages),
});

export const projectResource: Resource = {
  name: 'project',
  uri: 'workspace://project.json',
  description: 'The packages of the workspace, with their stacks, scripts and commands.',
  mimeType: 'application/json',
  tool: 'detect_framework',
  // Masked before it becomes JSON, so that masking cannot break its syntax.
  shows: 'source',
  read: async (app) => JSON.stringify(app.redactor.masker().data(await detect(app))),
};
