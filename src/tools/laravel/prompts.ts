import { lines } from '../../core/text.ts';
import { UNLISTED_TOOLS, type Prompt } from '../../toolkit/resource.ts';

const ARGUMENTS = [
  { name: 'name', description: 'The model, in the singular: BlogPost', required: true },
  { name: 'fields', description: 'Its columns: title:string, body:text, published:boolean' },
];

function fieldsText(fields: string | undefined): string {
  const shape = 'as [{name, type, nullable?}]; type is string, text, integer, decimal, boolean, date, datetime or json';
  return fields ? `Its fields: ${fields}. Pass them ${shape}.` : `Choose fields that suit it, and pass them ${shape}.`;
}

const newLaravelResource: Prompt = {
  name: 'new-laravel-resource',
  description: 'Generate a Laravel resource, migrate, test it and verify it.',
  arguments: ARGUMENTS,
  text: ({ name, fields }) =>
    lines(
      `Add the resource ${name} to this Laravel app. ${fieldsText(fields)} ${UNLISTED_TOOLS}`,
      '1. Call generate_laravel_resource, with api: true if it should answer JSON rather than pages.',
      '2. Call artisan {command: "migrate"}.',
      '3. Write a feature test in tests/Feature, in the style of those there, with RefreshDatabase: create, list, update, delete, and invalid input. Call run_tests until it passes.',
      '4. Verify the routes with artisan {command: "route:list"}, and the model with laravel_tinker_eval, making an unsaved record with its factory (make, not create).',
      '5. Report the files, the routes and the test results, and that the routes have no authentication yet.',
    ),
};

const newCodeIgniterResource: Prompt = {
  name: 'new-codeigniter-resource',
  description: 'Generate a CodeIgniter resource, migrate, test it and verify it.',
  arguments: ARGUMENTS,
  text: ({ name, fields }) =>
    lines(
      `Add the resource ${name} to this CodeIgniter app. ${fieldsText(fields)} ${UNLISTED_TOOLS}`,
      '1. Call generate_codeigniter_resource, with version: "v1" if the app versions its API.',
      '2. Call spark {command: "migrate"}.',
      "3. Write a PHPUnit test under tests/ with FeatureTestTrait and DatabaseTestTrait (set $namespace = 'App'): create, list, update, delete, and invalid input. Call run_codeigniter_tests until it passes.",
      '4. Verify the routes with spark {command: "routes"}.',
      '5. Report the files, the routes and the test results, and that the routes have no authentication yet.',
    ),
};

export const phpPrompts: Prompt[] = [newLaravelResource, newCodeIgniterResource];
