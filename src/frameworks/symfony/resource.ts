import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { entriesOf } from '../../core/files.ts';
import type { Package } from '../../project/package.ts';
import { autoloadFolders, composerVersion } from '../../project/php/composer-packages.ts';
import { camelCase, snakeCase } from '../../workflows/generate/casing.ts';
import { checkedFields } from '../../workflows/generate/fields.ts';
import type { ResourceGenerator } from '../../workflows/generate/resource.ts';
import { Generation, phpClassName } from '../php/generation.ts';
import { controllerFile, pathOf } from './controller.ts';
import { entityFile, repositoryFile } from './entity.ts';

/** An import of every controller's attributes, as each version's recipe writes it. */
const IMPORTS_CONTROLLERS = /^[^#\n]*(?:routing\.controllers|src\/Controller\/?(?:['"]|\s*$)|\/Controller\/?['"])/m;

function loadsControllers(pkg: Package): boolean {
  const split = entriesOf(path.join(pkg.dir.absolute, 'config/routes')).map(({ name }) => `config/routes/${name}`);
  const files = ['config/routes.yaml', 'config/routes.php', 'src/Kernel.php', ...split];
  return files.some((file) => IMPORTS_CONTROLLERS.test(pkg.text(file) ?? ''));
}

const symfonyResource: ResourceGenerator = ({ fields, wireRoutes, ...request }, { pkg, changes }) => {
  const name = phpClassName(request.name);
  // `unit_price` and `unitPrice` would be one property.
  checkedFields(fields.map((field) => ({ ...field, name: camelCase(field.name) })));
  if (!['doctrine/orm', 'symfony/orm-pack'].some((one) => composerVersion(pkg, one))) {
    throw new ToolError(
      `${pkg.name} has no Doctrine ORM. Add it first: add_dependency {packages: ["symfony/orm-pack"]}.`,
    );
  }
  const [namespace = 'App\\'] = autoloadFolders(pkg).find(([, folder]) => folder === 'src/') ?? [];
  const classes = {
    entity: `${namespace}Entity\\${name}`,
    repository: `${namespace}Repository\\${name}Repository`,
    controller: `${namespace}Controller\\${name}Controller`,
  };
  const generation = new Generation(changes, pkg);
  generation.add(`src/Entity/${name}.php`, entityFile(classes, fields));
  generation.add(`src/Repository/${name}Repository.php`, repositoryFile(classes));
  generation.add(`src/Controller/${name}Controller.php`, controllerFile(classes, fields));

  const routesFile = `config/routes/${snakeCase(name)}.yaml`;
  const routes = `app_${snakeCase(name)}:\n    resource: ${classes.controller}\n    type: attribute\n`;
  const isLoaded = loadsControllers(pkg);
  if (!isLoaded && wireRoutes) generation.add(routesFile, routes);
  const notes = isLoaded
    ? ['Its routes are live all the same: this app loads the attributes of every controller.']
    : [`Not wired in. Write to ${generation.inWorkspace(routesFile)}:\n${routes.trimEnd()}`];
  const hasMigrations = composerVersion(pkg, 'doctrine/doctrine-migrations-bundle') !== undefined;
  return Promise.resolve({
    path: isLoaded || wireRoutes ? pathOf(classes) : undefined,
    notes: wireRoutes ? [] : notes,
    migrate: hasMigrations
      ? 'php bin/console doctrine:migrations:diff && php bin/console doctrine:migrations:migrate -n'
      : 'php bin/console doctrine:schema:update --force',
  });
};

export default symfonyResource;
