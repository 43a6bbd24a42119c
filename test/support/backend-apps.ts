import path from 'node:path';
import { userEnvironment } from './client.ts';
import { prepared } from './app-cache.ts';

/** Installed by .ci/setup/frameworks.sh. */
const DJANGO_PROGRAMS = '/opt/web-dev-mcp/django/bin';

/** Puts the Python that has Django first, and keeps pip off the network. */
export const DJANGO_ENV = { PATH: [DJANGO_PROGRAMS, userEnvironment().PATH].join(path.delimiter), PIP_NO_INDEX: '1' };

/** What `startproject shop` and `startapp pages` make. `pages` is not yet in INSTALLED_APPS. */
export function djangoApp() {
  return prepared('django', [
    [`${DJANGO_PROGRAMS}/django-admin`, 'startproject', 'shop', '.'],
    [`${DJANGO_PROGRAMS}/django-admin`, 'startapp', 'pages'],
    { 'requirements.txt': 'Django>=6.0\n' },
  ]);
}

/** What `rails new` makes, with the parts of Rails that Debian has. Its Gemfile names no source, so nothing is downloaded. */
export function railsApp() {
  const skipped = `bundle git action-mailer action-mailbox action-text active-job active-storage action-cable sprockets
    spring listen javascript turbolinks jbuilder system-test bootsnap webpack-install`.split(/\s+/);
  const gems = ['railties', 'activerecord', 'actionpack', 'actionview', 'sqlite3', 'puma'];
  return prepared('rails-shop', [
    ['rails', 'new', '.', ...skipped.map((part) => `--skip-${part}`)],
    {
      Gemfile: gems.map((name) => `gem "${name}"\n`).join(''),
      'app/views/layouts/application.html.erb': '<!DOCTYPE html>\n<html><body><%= yield %></body></html>\n',
    },
  ]);
}

const frontController = (body: string) => `<?php

require_once dirname(__DIR__).'/vendor/autoload_runtime.php';

return fn (array $context) => ${body.replace('KERNEL', "new App\\Kernel($context['APP_ENV'], (bool) $context['APP_DEBUG'])")};
`;

const BUNDLES = [
  String.raw`Symfony\Bundle\FrameworkBundle\FrameworkBundle`,
  String.raw`Symfony\Bundle\TwigBundle\TwigBundle`,
  String.raw`Doctrine\Bundle\DoctrineBundle\DoctrineBundle`,
];

export function symfonyBundles(...more: string[]) {
  return `<?php\n\nreturn [\n${[...BUNDLES, ...more].map((name) => `    ${name}::class => ['all' => true],\n`).join('')}];\n`;
}

/** Symfony with Twig and Doctrine on SQLite; Monolog is installed but off. Written here because Flex downloads its recipes from GitHub. */
export function symfonyApp() {
  const parts = ['framework-bundle', 'runtime', 'console', 'dotenv', 'yaml', 'twig-bundle'];
  return prepared('symfony', [
    {
      'composer.json': {
        name: 'example/symfony-app',
        type: 'project',
        require: {
          ...Object.fromEntries(parts.map((name) => [`symfony/${name}`, '^7.4'])),
          'symfony/monolog-bundle': '^3.11',
          'doctrine/doctrine-bundle': '^2.19',
          'doctrine/orm': '^3.5',
        },
        'require-dev': { 'phpunit/phpunit': '^11.5', 'symfony/browser-kit': '^7.4' },
        autoload: { 'psr-4': { 'App\\': 'src/' } },
        config: { 'allow-plugins': { 'symfony/runtime': true } },
      },
      '.env': 'APP_ENV=dev\n',
      '.gitignore': '/vendor\n/var\n',
      'public/index.php': frontController('KERNEL'),
      'bin/console': frontController(String.raw`new Symfony\Bundle\FrameworkBundle\Console\Application(KERNEL)`),
      'src/Kernel.php': String.raw`<?php

namespace App;

class Kernel extends \Symfony\Component\HttpKernel\Kernel
{
    use \Symfony\Bundle\FrameworkBundle\Kernel\MicroKernelTrait;
}
`,
      'src/Entity/.gitignore': '',
      'src/Controller/.gitignore': '',
      'config/bundles.php': symfonyBundles(),
      'config/routes.yaml': 'controllers:\n    resource: routing.controllers\n',
      'config/services.yaml':
        'services:\n    _defaults: { autowire: true, autoconfigure: true }\n    App\\: { resource: ../src/ }\n',
      'config/packages/app.yaml': `framework: { secret: test }
when@test: { framework: { test: true } }
doctrine:
    dbal: { url: 'sqlite:///%kernel.project_dir%/var/%kernel.environment%.db' }
    orm:
        enable_lazy_ghost_objects: true
        naming_strategy: doctrine.orm.naming_strategy.underscore_number_aware
        mappings: { App: { type: attribute, dir: '%kernel.project_dir%/src/Entity', prefix: App\\Entity } }
`,
      'phpunit.dist.xml': `<phpunit bootstrap="vendor/autoload.php">
    <php><server name="APP_ENV" value="test"/><server name="KERNEL_CLASS" value="App\\Kernel"/></php>
    <testsuites><testsuite name="app"><directory>tests</directory></testsuite></testsuites>
</phpunit>
`,
    },
    ['env', 'COMPOSER_ALLOW_SUPERUSER=1', 'composer', 'install', '--no-interaction', '--no-progress'],
  ]);
}
