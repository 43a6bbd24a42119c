import { z } from 'zod';
import { lines } from '../../core/text.ts';
import { generateAdminResource, type PanelName } from '../../frameworks/laravel/admin-resource.ts';
import { namesOf } from '../../frameworks/laravel/conventions.ts';
import { laravel } from '../../frameworks/laravel/index.ts';
import { planRelation, RELATIONS } from '../../frameworks/laravel/relation.ts';
import { planLaravelResource } from '../../frameworks/laravel/resource.ts';
import { generatorApp } from '../../frameworks/php/framework-app.ts';
import { phpClassName, resourceFields } from '../../frameworks/php/generation.ts';
import { flag, packageName, word } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { fields } from '../generate/fields.ts';
import { generatedText } from '../generate/generated.ts';
import { consoleText, generate } from './php-replies.ts';

export const generateLaravelResource = defineTool({
  name: 'generate_laravel_resource',
  effect: 'write',
  description: 'A working Laravel resource: model, migration, factory, seeder, validating controller and route.',
  keywords: 'crud scaffold create eloquent table rest blade',
  input: {
    name: word.describe('Singular: BlogPost'),
    fields,
    api: flag.describe('JSON under /api, in place of Blade pages'),
    dryRun: flag,
    package: packageName,
  },
  async run({ api = false, dryRun, ...args }, app, call) {
    const request = { name: phpClassName(args.name), fields: resourceFields(args.fields), api };
    const { pkg, notes } = await generatorApp(app, laravel, args.package);
    const names = await namesOf(app, pkg, request.name, call);
    return generate(app, { pkg, notes, label: 'generate_laravel_resource', dryRun }, (generation) =>
      planLaravelResource(generation, request, names),
    );
  },
  text: (data, { name }) =>
    generatedText(
      data,
      `${name} at ${data.path}`,
      'Its routes have no authentication. Next: artisan {command: "migrate"}',
    ),
});

export const generateEloquentRelation = defineTool({
  name: 'generate_eloquent_relation',
  effect: 'write',
  description: 'Add a relation method to an Eloquent model, and with inverse its counterpart to the related model.',
  keywords: 'laravel has one many belongs relationship association foreign key polymorphic pivot',
  input: {
    model: word,
    relation: z.enum(RELATIONS),
    related: word,
    inverse: flag,
    name: word.optional().describe("The method's name"),
    morphName: word.optional().describe('For polymorphic relations: commentable'),
    through: word.optional().describe('The model in between, for has…Through'),
    dryRun: flag,
    package: packageName,
  },
  async run({ dryRun, package: name, ...request }, app, call) {
    const { pkg, notes } = await generatorApp(app, laravel, name);
    return generate(app, { pkg, notes, label: 'generate_eloquent_relation', dryRun }, (generation) =>
      planRelation(app, generation, request, call),
    );
  },
  text: (data) => generatedText(data, data.methods.join(' with ')),
});

export function adminResourceTool(panel: PanelName): Tool {
  return defineTool({
    name: `generate_${panel.toLowerCase()}_resource`,
    effect: 'execute',
    description: `Run ${panel}'s generator for an Eloquent model, or say how to install ${panel}.`,
    keywords: 'laravel admin panel dashboard crud',
    input: { model: word, package: packageName },
    async run({ model, package: name }, app, call) {
      const { pkg, notes } = await generatorApp(app, laravel, name);
      const result = await generateAdminResource(app, pkg, { panel, model }, call);
      return { ...result, hint: lines(result.hint, notes) || undefined };
    },
    text: consoleText,
    failed: ({ ok }) => !ok,
  });
}
