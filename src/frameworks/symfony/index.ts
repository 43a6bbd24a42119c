import { distFile } from '../../core/dist.ts';
import { isObject } from '../../core/json.ts';
import type { Framework } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { composerVersion } from '../../project/php/composer-packages.ts';
import { builtInServer, PHP_ANNOUNCEMENT } from '../php/built-in-server.ts';
import { dumpedError, notFound } from './log.ts';

const USUAL_PORT = 8000;

function hasOwnRuntime(pkg: Package): boolean {
  const extra = pkg.json('composer.json')?.extra;
  return 'APP_RUNTIME' in process.env || (isObject(extra) && isObject(extra.runtime) && 'class' in extra.runtime);
}

export const symfony: Framework = {
  name: 'symfony',
  versions: '>=6.4 <9',
  target: 'backend',
  dataFolders: { beside: 'config/bundles.php', paths: ['var'] },
  viewFiles: (name) => [`templates/${name}`],
  detect(pkg) {
    const isApp = pkg.first('bin/console', 'public/index.php', 'config/bundles.php');
    const version = isApp && composerVersion(pkg, 'symfony/framework-bundle');
    if (version) return { version };
    return pkg.has('bin/console') && pkg.has('config/bundles.php') ? {} : undefined;
  },
  dev: {
    isPhp: true,
    announcement: PHP_ANNOUNCEMENT,
    plan: (pkg) => ({
      name: 'symfony',
      usualPort: USUAL_PORT,
      command: (port = USUAL_PORT) =>
        builtInServer(pkg, {
          port,
          router: distFile('scripts/symfony-router.php'),
          env: { WATCH_SYMFONY_KERNEL: hasOwnRuntime(pkg) ? undefined : '1' },
        }),
    }),
    servesPages: (pkg) => pkg.dir.relative === '.' || pkg.has('templates'),
  },
  errors: { logFormats: [notFound, dumpedError], entryPoints: /(?:^|[\\/])(?:public[\\/]index\.php|bin[\\/]console)$/ },
  commands: { launchers: ['symfony'], erasing: [/\bconsole +d\w*:(?:[ds]\w*:dr?o?p?|f\w*:l\w*(?!.*--append))(?: |$)/] },
  probe: () => import('./probe.ts'),
  routes: () => import('./routes.ts'),
  setup: () => import('./setup.ts'),
  databases: () => import('./databases.ts'),
  testDatabases: () => import('./test-databases.ts'),
  image: () => import('./image.ts'),
  inPage: { debugBars: ['.sf-toolbar'] },
};
