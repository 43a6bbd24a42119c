import path from 'node:path';
import { distFile } from '../../core/dist.ts';
import type { Folder } from '../../project/folder.ts';
import type { Framework } from '../../project/framework.ts';
import { composerVersion, inVendor } from '../../project/php/composer-packages.ts';
import { phpCommand } from '../../project/php/php.ts';
import { builtInServer, dailyLogs, PHP_ANNOUNCEMENT } from '../php/built-in-server.ts';
import { codeigniterErrors } from './log.ts';

const USUAL_PORT = 8080;
const PACKAGES = ['codeigniter4/framework', 'codeigniter4/codeigniter4'];

/** A file of the framework, installed by Composer or by hand. */
export function systemFile(pkg: Folder, name: string): string | undefined {
  return pkg.first(...PACKAGES.map((framework) => inVendor(pkg, `${framework}/system/${name}`)), `system/${name}`);
}

/** Spark's banner, and the framework's frames. */
const NOISE =
  /^CodeIgniter v[\d.]+ Command Line Tool.*\n|^ *\d+ +(?:SYSTEMPATH\/|ROOTPATH\/spark).*\n.*\n|^ *at SYSTEMPATH\/.*\n/gm;
/** How spark ends when it asks a question and has no stdin. */
const UNANSWERED = /\[TypeError\]\nCodeIgniter\\CLI\\InputOutput::input[^]*/;

function tidy(output: string, pkg: Folder): string {
  return output
    .replace(UNANSWERED, '(nobody can answer: give it as an argument)')
    .replace(NOISE, '')
    .replaceAll('APPPATH/', path.posix.join(pkg.dir.relative, 'app/'));
}

export const codeigniter: Framework = {
  name: 'codeigniter',
  title: 'CodeIgniter',
  versions: '>=4.4 <5',
  target: 'backend',
  dataFolders: { beside: 'spark', paths: ['writable'] },
  viewFiles: (name) => [`Views/${name.replaceAll('.', '/')}.php`],
  installedByHand: 'system/CodeIgniter.php',
  detect(pkg) {
    if (!pkg.has('spark')) return undefined;
    const version =
      PACKAGES.map((name) => composerVersion(pkg, name)).find(Boolean) ??
      /CI_VERSION = '([^']+)'/.exec(pkg.text('system/CodeIgniter.php') ?? '')?.[1];
    return version === undefined ? undefined : { version };
  },
  dev: {
    isPhp: true,
    startedBy: /\bspark +serve\b/,
    portArgs: (port) => ['--port', String(port)],
    announcement: PHP_ANNOUNCEMENT,
    plan: (pkg) => ({
      name: 'codeigniter',
      usualPort: USUAL_PORT,
      command(port = USUAL_PORT) {
        const own = systemFile(pkg, 'rewrite.php') ?? systemFile(pkg, 'Commands/Server/rewrite.php');
        if (!own || !pkg.has('public')) return phpCommand(pkg, ['spark', 'serve', '--port', String(port)]);
        const env = { CODEIGNITER_ROUTER: path.join(pkg.dir.absolute, own) };
        return builtInServer(pkg, { port, router: distFile('scripts/codeigniter-router.php'), env });
      },
    }),
    servesPages: (pkg) => pkg.dir.relative === '.',
    logFiles: (pkg) => dailyLogs(pkg, 'writable/logs/log'),
  },
  errors: codeigniterErrors,
  commands: { console: { file: 'spark', load: () => import('./console.ts'), tidy } },
  probe: () => import('./probe.ts'),
  routes: () => import('./routes.ts'),
  docs: { package: 'codeigniter4/framework', manualTool: 'search_codeigniter_docs' },
  generators: { apiRoute: () => import('./api-route.ts') },
  templates: {
    codeigniter: async () => (await import('./template.ts')).codeigniterTemplate,
    'codeigniter-react': async () => (await import('./template.ts')).codeigniterReact,
  },
  setup: () => import('./setup.ts'),
  databases: () => import('./databases.ts'),
  testDatabases: () => import('./test-databases.ts'),
  image: () => import('./image.ts'),
  inPage: { debugBars: ['#toolbarContainer'] },
};
