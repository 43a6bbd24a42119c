import { z } from 'zod';
import { lines, listed } from '../../core/text.ts';
import { codeigniter } from '../../frameworks/codeigniter/index.ts';
import { planCodeIgniterResource } from '../../frameworks/codeigniter/resource.ts';
import { setUpShield } from '../../frameworks/codeigniter/shield.ts';
import { generatorApp } from '../../frameworks/php/framework-app.ts';
import { phpClassName, resourceFields } from '../../frameworks/php/generation.ts';
import { flag, packageName, word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { fields } from '../generate/fields.ts';
import { generatedText } from '../generate/generated.ts';
import { generate } from '../laravel/php-replies.ts';

export const generateCodeIgniterResource = defineTool({
  name: 'generate_codeigniter_resource',
  effect: 'write',
  description: 'A working CodeIgniter JSON resource: model, migration, seeder, validating controller and route.',
  keywords: 'crud scaffold create table rest api versioned',
  input: {
    name: word.describe('Singular: BlogPost'),
    fields,
    version: z.coerce.string().optional().describe('v1 puts it under /api/v1'),
    dryRun: flag,
    package: packageName,
  },
  async run({ version, dryRun, ...args }, app) {
    const request = { name: phpClassName(args.name), fields: resourceFields(args.fields), version };
    const { pkg, notes } = await generatorApp(app, codeigniter, args.package);
    return generate(app, { pkg, notes, label: 'generate_codeigniter_resource', dryRun }, (generation) =>
      planCodeIgniterResource(generation, request),
    );
  },
  text: (data, { name }) =>
    generatedText(
      data,
      `${name} at ${data.path}`,
      'Its routes have no authentication. Next: spark {command: "migrate"}',
    ),
});

export const generateShieldAuth = defineTool({
  name: 'generate_codeigniter_shield_auth',
  effect: 'destructive',
  description: 'Set up CodeIgniter Shield, installing it if need be: config, login and register routes, tables.',
  keywords: 'authentication users sign in',
  input: { package: packageName },
  async confirm({ package: name }, app) {
    await generatorApp(app, codeigniter, name);
    return 'install Shield if it is missing, edit files in app/Config, and run all pending migrations';
  },
  async run({ package: name }, app, call) {
    const { pkg, notes } = await generatorApp(app, codeigniter, name);
    const result = await setUpShield(app, pkg, call);
    return { ...result, notes: [...result.notes, ...notes] };
  },
  text: ({ version, installed, files, migrated, notes }) =>
    lines(
      `Shield ${version ?? ''} is ${installed ? 'installed and ' : ''}set up${migrated ? ': /login, /register' : ', but has no tables yet'}`,
      files.length > 0 ? `wrote ${listed(files, 20)}` : 'No file changed.',
      notes,
    ),
  failed: ({ migrated }) => !migrated,
});
