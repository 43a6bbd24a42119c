import { lines, listed } from '../../core/text.ts';
import { changeComposerPackages, composerProject } from '../../frameworks/php/composer-change.ts';
import { flag, packageName, words } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';

const input = { packages: words.min(1).describe('vendor/name, or vendor/name:^1.2'), dev: flag, package: packageName };

export const composerRequire = defineTool({
  name: 'composer_require',
  effect: 'execute',
  description: 'Add Composer packages to a PHP project.',
  keywords: 'install dependency library laravel codeigniter symfony',
  input,
  async run({ packages, dev = false, package: name }, app, call) {
    return changeComposerPackages(app, await composerProject(app, name), { packages, dev, remove: false }, call);
  },
  text: ({ packages, warning }) =>
    lines(`Installed ${listed(packages.map(({ name, version }) => `${name} ${version ?? ''}`.trim()))}`, warning),
});

export const composerRemove = defineTool({
  name: 'composer_remove',
  effect: 'destructive',
  description: 'Remove Composer packages from a PHP project.',
  keywords: 'uninstall dependency library laravel codeigniter symfony',
  input,
  confirm: ({ packages }) => `remove ${listed(packages)} from the project`,
  async run({ packages, dev = false, package: name }, app, call) {
    return changeComposerPackages(app, await composerProject(app, name), { packages, dev, remove: true }, call);
  },
  text: ({ packages, warning }) => lines(`Removed ${listed(packages.map(({ name }) => name))}`, warning),
});
