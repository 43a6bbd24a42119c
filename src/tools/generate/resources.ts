import { z } from 'zod';
import { resourceFields } from '../../frameworks/php/generation.ts';
import type { Lazy } from '../../project/framework.ts';
import { flag, packageName, word } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { className } from '../../workflows/generate/casing.ts';
import { hostFor } from '../../workflows/generate/host.ts';
import type { ResourceGenerator } from '../../workflows/generate/resource.ts';
import { fields } from './fields.ts';
import { generate, generatedText } from './generated.ts';

function resourceTool(title: string, parts: string, load: Lazy<ResourceGenerator>): Tool {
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
    async run(args, app, call) {
      const request = { ...args, name: className(args.name), fields: resourceFields(args.fields) };
      const scope = { package: args.package ?? (hasApps ? undefined : args.app) };
      const host = await hostFor(app, scope, ({ name }) => name === title.toLowerCase(), title);
      return generate({ ...host, load }, request, { app, call, label });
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
  resourceTool('Django', 'model, views, urls and admin', () => import('../../frameworks/django/resource.ts')),
  resourceTool('Rails', 'model, migration, controller and route', () => import('../../frameworks/rails/resource.ts')),
  resourceTool('Symfony', 'entity, repository and controller', () => import('../../frameworks/symfony/resource.ts')),
];
