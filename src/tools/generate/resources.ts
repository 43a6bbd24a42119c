import { z } from 'zod';
import { ChangeSet } from '../../source/edits/change-set.ts';
import { frameworkPackage, type ResourceGenerator } from '../../workflows/generate/resource.ts';
import { className } from '../../workflows/generate/casing.ts';
import { resourceFields } from '../../frameworks/php/generation.ts';
import { flag, packageName, word } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { fields } from './fields.ts';
import { applyGenerated, generatedText } from './generated.ts';

function resourceTool(title: string, parts: string, load: () => Promise<ResourceGenerator>): Tool {
  const label = `generate_${title.toLowerCase()}_resource`;
  // Only a Django project has apps inside it.
  const hasApps = title === 'Django';
  return defineTool({
    name: label,
    effect: 'write',
    description: `A working ${title} resource that serves JSON: ${parts}.`,
    keywords: 'crud scaffold create table rest api',
    input: {
      name: word.describe('Singular: BlogPost'),
      fields,
      app: word.optional().describe(hasApps ? 'The app to add it to; made if it is missing' : 'The same as package'),
      wireRoutes: z.boolean().default(true),
      dryRun: flag,
      package: packageName,
    },
    async run({ dryRun, ...args }, app, call) {
      const request = { ...args, name: className(args.name), fields: resourceFields(args.fields) };
      const pkg = await frameworkPackage(app, title, args.package ?? (hasApps ? undefined : args.app));
      const changes = new ChangeSet(app);
      const generator = await load();
      const staged = await generator(request, { app, call, pkg, changes });
      return { ...staged, ...(await applyGenerated(changes, { label, dryRun })) };
    },
    text: (data, { name }) =>
      generatedText(
        data,
        data.path ? `${name} at ${data.path}` : name,
        `It adds no authentication. Next, to make its table, run in a shell: ${data.migrate}`,
      ),
  });
}

export const resourceTools: Tool[] = [
  resourceTool(
    'Django',
    'model, views, urls and admin',
    async () => (await import('../../frameworks/django/resource.ts')).djangoResource,
  ),
  resourceTool(
    'Rails',
    'model, migration, controller and route',
    async () => (await import('../../frameworks/rails/resource.ts')).railsResource,
  ),
  resourceTool(
    'Symfony',
    'entity, repository and controller',
    async () => (await import('../../frameworks/symfony/resource.ts')).symfonyResource,
  ),
];
