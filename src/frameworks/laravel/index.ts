import type { Framework } from '../../project/framework.ts';
import { composerVersion, inVendor } from '../../project/php/composer-packages.ts';
import { phpCommand } from '../../project/php/php.ts';
import { builtInServer, dailyLogs, PHP_ANNOUNCEMENT } from '../php/built-in-server.ts';
import { sail } from './compose.ts';
import { laravelErrors } from './errors.ts';

const USUAL_PORT = 8000;
const ROUTER = 'laravel/framework/src/Illuminate/Foundation/resources/server.php';

export const laravel: Framework = {
  name: 'laravel',
  title: 'Laravel',
  versions: '>=10 <14',
  target: 'backend',
  fileKinds: { template: ['.blade.php'] },
  dataFolders: { beside: 'artisan', paths: ['storage', 'bootstrap/cache'] },
  programs: ['sail'],
  viewCalls: /@include|@extends/,
  viewFiles: (name) => [`views/${name.replaceAll('.', '/')}.blade.php`],
  detect(pkg) {
    const version = pkg.has('artisan') ? composerVersion(pkg, 'laravel/framework') : undefined;
    return version === undefined ? undefined : { version };
  },
  aliases: { '@/*': ['resources/js/*'] },
  dev: {
    isPhp: true,
    startedBy: /\bartisan +serve\b/,
    portArgs: (port) => [`--port=${port}`],
    announcement: PHP_ANNOUNCEMENT,
    plan: (pkg) => ({
      name: 'laravel',
      usualPort: USUAL_PORT,
      command(port = USUAL_PORT) {
        const router = pkg.first('server.php', inVendor(pkg, ROUTER));
        if (!router || !pkg.has('public')) return phpCommand(pkg, ['artisan', 'serve', `--port=${port}`]);
        return builtInServer(pkg, { port, router });
      },
    }),
    // Beside a front end of its own folder, Laravel is usually just the API.
    servesPages: (pkg) => pkg.dir.relative === '.' || pkg.uses('inertia') || !pkg.has('routes/api.php'),
    logFiles: (pkg) =>
      dailyLogs(pkg, 'storage/logs/laravel').concat(pkg.workspace.find('storage/logs/laravel.log', pkg.dir) ?? []),
  },
  errors: laravelErrors,
  messages: {
    unprepared: /No application encryption key has been specified|Database file at path \[.*\] does not exist/,
  },
  commands: {
    console: {
      file: 'artisan',
      load: () => import('./console.ts'),
      tidy: (output) => output.replace(/^ *\d+ +artisan:.*\n.*\n/gm, ''),
    },
    relayed: ['artisan'],
    erasing: [/\bsail\b.* down\b.* (?:-v|--volumes)\b/],
  },
  checkers: () => import('./build.ts'),
  probe: () => import('./probe.ts'),
  routes: () => import('./routes.ts'),
  compose: sail,
  docs: { package: 'laravel/framework', manualTool: 'search_laravel_docs' },
  generators: { apiRoute: () => import('./api-route.ts') },
  templates: {
    laravel: async () => (await import('./template.ts')).laravelTemplate,
    'laravel-react': async () => (await import('./template.ts')).laravelReact,
  },
  setup: () => import('./setup.ts'),
  databases: () => import('./databases.ts'),
  testDatabases: () => import('./test-isolation.ts'),
  image: () => import('./image.ts'),
  inPage: { debugBars: ['.phpdebugbar'], toolingRequests: [/\/_ignition\//] },
};
