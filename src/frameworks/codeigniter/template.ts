import { cpSync, readdirSync } from 'node:fs';
import type { Template } from '../../project/abilities/template.ts';
import type { Site } from '../../project/site.ts';
import { composerStep, createProject } from '../php/skeleton.ts';
import { addReact } from '../php/with-react.ts';

const FRAMEWORK = 'vendor/codeigniter4/framework';
/** What is the package's own. All else that it holds is the app's, under whatever names this release uses. */
const NOT_THE_APPS = /^(?:system$|composer\.|\.git|README|LICENSE|CHANGELOG)/;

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
  await site.run(composerStep('install'));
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

async function createCodeIgniter(site: Site): Promise<void> {
  const instead =
    'codeigniter4/appstarter could not be had, so the same skeleton was made from codeigniter4/framework, which is now installed.';
  const isOfficial = await site.tryGenerator(createProject(site, 'codeigniter4/appstarter'), 'spark', instead);
  if (!isOfficial) await skeletonFromFramework(site);
  else if (site.work.install) await site.run(composerStep('install'));
  site.write({
    '.env': `CI_ENVIRONMENT = development
app.baseURL = 'http://localhost:8080/'
database.default.DBDriver = SQLite3
database.default.database = app.sqlite
`,
  });
}

export const codeigniterTemplate: Template = { origin: "CodeIgniter's app starter", build: createCodeIgniter };

const HELLO_CONTROLLER = String.raw`<?php

namespace App\Controllers\Api;

use App\Controllers\BaseController;
use CodeIgniter\HTTP\ResponseInterface;

class Hello extends BaseController
{
    public function index(): ResponseInterface
    {
        return $this->response->setJSON(['message' => 'Hello from CodeIgniter']);
    }
}
`;

export const codeigniterReact: Template = {
  origin: "CodeIgniter's app starter and create-vite",
  async build(site) {
    const backend = site.part('backend');
    await createCodeIgniter(backend);
    const routes = 'app/Config/Routes.php';
    backend.write({
      'app/Controllers/Api/Hello.php': HELLO_CONTROLLER,
      [routes]: `${backend.text(routes).trimEnd()}\n$routes->get('api/hello', 'Api\\Hello::index');\n`,
    });
    await addReact(site, 8080);
  },
};
