import { entriesOf } from '../../core/files.ts';
import type { Template } from '../../project/abilities/template.ts';
import type { Site } from '../../project/site.ts';
import { npx, installNodePackages } from '../../workflows/generate/scaffold/node-packages.ts';

export function createVite(site: Site, template: string): Promise<void> {
  const args = [site.name, '--template', template, '--no-interactive', '--no-immediate'];
  return site.generate(npx('create-vite@9', args), 'package.json');
}

export function viteTemplate(template: string): Template {
  return {
    origin: `create-vite (${template})`,
    async build(site) {
      await createVite(site, template);
      await installNodePackages(site, 'vite');
    },
  };
}

/** Whichever ending this release of the generator gives it. */
export function viteConfig(site: Site): string {
  return entriesOf(site.dir.absolute).find(({ name }) => name.startsWith('vite.config.'))?.name ?? 'vite.config.js';
}
