import { randomBytes } from 'node:crypto';
import type { Template } from '../../project/abilities/template.ts';
import type { Site } from '../../project/site.ts';
import { ChangeSet } from '../../source/edits/change-set.ts';
import { installNodePackages } from '../../workflows/generate/scaffold/node-packages.ts';
import { Generation } from '../php/generation.ts';
import { createProject, composerStep } from '../php/skeleton.ts';
import { addReact } from '../php/with-react.ts';
import { viteConfig } from '../vite/template.ts';
import { apiRouteFile } from './route-files.ts';

/** Offline, the font would be the app's first error. Laravel 12 links it in the page; from 13, Vite downloads it. */
function removeWebFont(site: Site): void {
  const remove = (file: string, pattern: RegExp): void => {
    if (site.has(file)) site.write({ [file]: site.text(file).replace(pattern, '') });
  };
  remove('resources/views/welcome.blade.php', /^.*(?:<!-- Fonts -->|fonts\.bunny\.net|@fonts).*\n+/gm);
  remove(viteConfig(site), /^import .*laravel-vite-plugin\/fonts.*\n|^( *)fonts: \[\n[^]*?^\1\],\n/gm);
}

/** Laravel's skeleton, with what its own scripts would add: a key and an SQLite database. */
export async function createLaravel(site: Site): Promise<void> {
  await site.generate(createProject(site, 'laravel/laravel'), 'artisan');
  const key = `APP_KEY=base64:${randomBytes(32).toString('base64')}`;
  const example = site.text('.env.example');
  const env = /^APP_KEY=/m.test(example) ? example.replace(/^APP_KEY=.*$/m, key) : `${key}\n${example}`;
  site.write({ '.env': env, 'database/database.sqlite': '' });
  removeWebFont(site);
}

export async function installLaravel(site: Site): Promise<void> {
  if (!site.work.install) {
    site.work.notes.push('Once it is installed, call artisan {command: "migrate"}: sessions need their table.');
    return;
  }
  await site.run(composerStep('install'));
  await site.run({ program: 'php', args: ['artisan', 'migrate', '--force', '--no-interaction'] });
}

export const laravelTemplate: Template = {
  origin: 'laravel/laravel',
  async build(site) {
    await createLaravel(site);
    await installLaravel(site);
    await installNodePackages(site, 'vite');
  },
};

/** Registers routes/api.php, and adds `GET /api/hello` to it. */
export async function addLaravelGreeting(site: Site): Promise<void> {
  const changes = new ChangeSet(site.work.app);
  const generation = new Generation(changes, site.pkg);
  const { file } = await apiRouteFile(generation);
  await generation.edit(file, (source) =>
    source.addStatement("Route::get('/hello', fn () => ['message' => 'Hello from Laravel']);", () => false),
  );
  await changes.apply({ label: 'scaffold_project', backup: false });
}

export const laravelReact: Template = {
  origin: 'laravel/laravel and create-vite',
  async build(site) {
    const backend = site.part('backend');
    await createLaravel(backend);
    backend.remove('package.json', viteConfig(backend), 'resources/js', 'resources/css');
    await addLaravelGreeting(backend);
    await installLaravel(backend);
    await addReact(site, 8000);
  },
};
