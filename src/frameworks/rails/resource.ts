import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { entriesOf } from '../../core/files.ts';
import type { GeneratorContext } from '../../project/abilities/generators.ts';
import { probe } from '../../servers/booted-app.ts';
import { snakeCase } from '../../workflows/generate/casing.ts';
import { assertNoneReserved, type ResourceGenerator } from '../../workflows/generate/resource.ts';
import { Generation, migrationTime } from '../php/generation.ts';
import { controllerCode, migrationCode, modelCode, railsNames } from './resource-code.ts';

const ROUTES = 'config/routes.rb';
const DRAW = /^[\w:.]+\.routes\.draw do[ \t]*(?:#[^\r\n]*)?(\r?\n)/m;

/** The one that creates this table, if there is one. Else a new one, after all the others. */
function migrationFile({ pkg }: GeneratorContext, table: string): string {
  const names = entriesOf(path.join(pkg.dir.absolute, 'db/migrate')).map(({ name }) => name);
  const ending = `_create_${table}.rb`;
  const latest = Math.max(0, ...names.map((name) => Number.parseInt(name, 10) || 0));
  const version = Math.max(Number(migrationTime().join('')), latest + 1);
  return `db/migrate/${names.find((name) => name.replace(/^\d+/, '') === ending) ?? version + ending}`;
}

/** Puts the route first, ahead of any catch-all. False where it is not to be, or cannot be, put in. */
function wire({ changes }: GeneratorContext, file: string, route: string, isWanted: boolean): boolean {
  const text = changes.exists(file) ? changes.text(file) : '';
  if (text.split(/\r?\n/).some((line) => line.trim() === route)) return true;
  if (!isWanted || !DRAW.test(text)) return false;
  changes.write(
    file,
    text.replace(DRAW, (opening, newline: string) => `${opening}  ${route}${newline}`),
  );
  return true;
}

const railsResource: ResourceGenerator = async ({ name, wireRoutes, ...request }, context) => {
  const { app, pkg, call, changes } = context;
  // A column's name becomes a method's, which cannot begin with a capital.
  const fields = request.fields.map((field) => ({ ...field, name: field.name.replace(/^[A-Z].*/, snakeCase) }));
  const input = { name, fields: fields.map((field) => field.name) };
  const names = railsNames.parse(await probe(app, pkg, 'rails_names.rb', input, call));
  if (names.migrationVersion === null) {
    throw new ToolError(`${pkg.name} does not load Active Record. Require it in config/application.rb first.`);
  }
  assertNoneReserved('Rails', [...(names.isTaken ? [names.model] : []), ...names.reserved]);

  const generation = new Generation(changes, pkg);
  generation.add(`app/models/${names.singular}.rb`, modelCode(names, fields));
  generation.add(migrationFile(context, names.plural), migrationCode(names, fields));
  generation.add(`app/controllers/${names.plural}_controller.rb`, controllerCode(names, fields));
  const route = `resources :${names.plural}, only: %i[index show create update destroy]`;
  const isWired = wire(context, generation.inWorkspace(ROUTES), route, wireRoutes);
  return {
    path: isWired ? `/${names.plural}` : undefined,
    notes: isWired ? [] : [`Not wired in. Add to ${generation.inWorkspace(ROUTES)}: ${route}`],
    migrate: 'bin/rails db:migrate',
  };
};

export default railsResource;
