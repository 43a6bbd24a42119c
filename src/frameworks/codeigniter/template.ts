import { randomBytes } from 'node:crypto';
import { cpSync, readdirSync } from 'node:fs';
import { installNodePackages } from '../../workflows/generate/scaffold/node-packages.ts';
import type { Site } from '../../project/site.ts';
import type { Template } from '../../project/abilities/template.ts';

const FRAMEWORK = 'vendor/codeigniter4/framework';
/** What is the package's own. All else that it holds is the app's, under whatever names this release uses. */
const NOT_THE_APPS = /^(?:system$|composer\.|\.git|README|LICENSE|CHANGELOG)/;

function composer(...args: string[]): { program: string; args: string[] } {
  return { program: 'composer', args: [...args, '--no-interaction', '--no-progress'] };
}

/** Composer takes the newest skeleton that the installed PHP can run. */
function createProject(site: Site, skeleton: string): { program: string; args: string[] } {
  return composer('create-project', skeleton, site.name, '--no-install', '--no-scripts', '--remove-vcs');
}

/** Offline, the font would be the app's first error. Laravel 12 links it in the page; from 13, Vite downloads it. */
function removeWebFont(site: Site): void {
  const remove = (file: string, pattern: RegExp): void => {
    if (site.has(file)) site.write({ [file]: site.text(file).replace(pattern, '') });
  };
  remove('resources/views/welcome.blade.php', /^.*(?:<!-- Fonts -->|fonts\.bunny\.net|@fonts).*\n+/gm);
  remove(site.viteConfig, /^import .*laravel-vite-plugin\/fonts.*\n|^( *)fonts: \[\n[^]*?^\1\],\n/gm);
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
  await site.run(composer('install'));
  await site.run({ program: 'php', args: ['artisan', 'migrate', '--force', '--no-interaction'] });
}

export const laravel: Template = {
  origin: 'laravel/laravel',
  async build(site) {
    await createLaravel(site);
    await installLaravel(site);
    await installNodePackages(site, 'vite');
  },
};

/** The framework's package ships the files of the app starter, which only differ in where `system` is. */
async function skeletonFromFramework(site: Site): Promise<void> {
  site.write({
    'composer.json': {
      type: 'project',
      require: { 'codeigniter4/framework': '^4.5' },
      'require-dev': { 'fakerphp/faker': '^1.9', 'phpunit/phpunit': '^10.5 || ^11.5' },
      autoload: {
        'psr-4': { 'App\\': 'app/', 'Config\\': 'app/Config/' },
        'exclude-from-classmap': ['**/Database/Migrations/**'],
      },
      'autoload-dev': { 'psr-4': { 'Tests\\Support\\': 'tests/_support' } },
      scripts: { test: 'phpunit' },
    },
    '.gitignore': '/vendor\n/build\n/writable/*/*\n!/writable/*/index.html\n/writable/*.sqlite\n.env\n',
  });
  await site.run(composer('install'));
  const files = readdirSync(site.pathOf(FRAMEWORK)).filter((name) => !NOT_THE_APPS.test(name));
  for (const file of files) {
    cpSync(site.pathOf(`${FRAMEWORK}/${file}`), site.pathOf(file), { recursive: true });
  }
  site.replace(
    'app/Config/Paths.php',
    /(?<=\$systemDirectory\s*=\s*)\S[^;]*/,
    () => `__DIR__ . '/../../${FRAMEWORK}/system'`,
  );
  for (const file of files.filter((name) => /^phpunit\b.*\.xml/.test(name))) {
    site.write({ [file]: site.text(file).replace(/(?<=["'>])(?:\.\/)?system\//g, `${FRAMEWORK}/system/`) });
  }
}

export async function createCodeIgniter(site: Site): Promise<void> {
  const instead =
    'codeigniter4/appstarter could not be had, so the same skeleton was made from codeigniter4/framework, which is now installed.';
  const isOfficial = await site.tryGenerator(createProject(site, 'codeigniter4/appstarter'), 'spark', instead);
  if (!isOfficial) await skeletonFromFramework(site);
  else if (site.work.install) await site.run(composer('install'));
  site.write({
    '.env': `CI_ENVIRONMENT = development
app.baseURL = 'http://localhost:8080/'
database.default.DBDriver = SQLite3
database.default.database = app.sqlite
`,
  });
}

export const codeigniter: Template = { origin: "CodeIgniter's app starter", build: createCodeIgniter };
