import { prepared, type Step } from './real-apps.ts';

/** Without this, Composer runs no plugins as root, and Pest needs its own. */
export const COMPOSER_ENV = { COMPOSER_ALLOW_SUPERUSER: '1' };

const composer = (...args: string[]) => ['env', 'COMPOSER_ALLOW_SUPERUSER=1', 'composer', '--no-interaction', ...args];

/** Packages carry a constraint (`vendor/name:^2`): without one, Composer 2.5 fails where lock files are turned off. */
const requireDev = (packages: string[]): Step[] =>
  packages.length > 0 ? [composer('require', '--dev', '--no-progress', '--with-all-dependencies', ...packages)] : [];

/** Laravel's own skeleton on SQLite, migrated, with Tinker, Pint, Sail and PHPUnit. Its npm packages are not installed. */
export function laravelApp(devPackages: string[] = []) {
  return prepared('laravel', [
    composer('create-project', '--no-progress', 'laravel/laravel:^12', '.'),
    ...requireDev(devPackages),
  ]);
}

const FRAMEWORK = 'vendor/codeigniter4/framework';

/** What codeigniter4/appstarter holds, on SQLite. It is made from the framework package, which ships the same files. */
export function codeigniterApp(devPackages: string[] = []) {
  const starterFiles = ['app', 'public', 'writable', 'tests', 'spark', 'env', 'phpunit.xml.dist'];
  return prepared('codeigniter', [
    {
      'composer.json': {
        name: 'example/codeigniter-app',
        type: 'project',
        require: { php: '^8.2', 'codeigniter4/framework': '^4.7' },
        'require-dev': { 'fakerphp/faker': '^1.9', 'phpunit/phpunit': '^11.5' },
        autoload: {
          'psr-4': { 'App\\': 'app/', 'Config\\': 'app/Config/' },
          'exclude-from-classmap': ['**/Database/Migrations/**'],
        },
        'autoload-dev': { 'psr-4': { 'Tests\\Support\\': 'tests/_support' } },
        scripts: { test: 'phpunit' },
      },
      '.env': [
        'CI_ENVIRONMENT = development',
        "app.baseURL = 'http://localhost:8080/'",
        'database.default.DBDriver = SQLite3',
        'database.default.database = app.sqlite\n',
      ].join('\n'),
      '.gitignore': '/vendor\n/writable\n/build\n.env\n',
    },
    composer('install', '--no-progress'),
    ['cp', '-R', ...starterFiles.map((name) => `${FRAMEWORK}/${name}`), '.'],
    ['sed', '-i', `s#/\\.\\./\\.\\./system#/../../${FRAMEWORK}/system#`, 'app/Config/Paths.php'],
    ['sed', '-i', `s#"system/Test#"${FRAMEWORK}/system/Test#`, 'phpunit.xml.dist'],
    ...requireDev(devPackages),
  ]);
}
