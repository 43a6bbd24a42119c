import { distFile } from '../../core/dist.ts';
import { pythonCommand, pythonVersionOf } from '../../project/ecosystems/python.ts';
import type { Framework } from '../../project/framework.ts';
import { djangoTraceback } from './log.ts';
import { DjangoReload } from './reload.ts';

const USUAL_PORT = 8000;

export const django: Framework = {
  name: 'django',
  versions: '>=4.2 <7',
  target: 'backend',
  dataFolders: { beside: 'manage.py', paths: ['media', 'staticfiles'] },
  viewCalls: /TemplateResponse|template_name|\w*(?:List|Detail|Template|Form|Create|Update)View/,
  detect(pkg) {
    const script = pkg.text('manage.py');
    const isDjangos =
      script !== undefined &&
      (/django/i.test(script) || /^django\b(?![-_])/im.test(pkg.text('requirements.txt') ?? ''));
    return isDjangos ? { version: pythonVersionOf(pkg, 'django') } : undefined;
  },
  dev: {
    startedBy: /\bmanage\.py +runserver/,
    announcement: /development server at (https?:\/\/[^\s/]+)/,
    crash: /^Exception in thread django-main-thread:\n[^]*?^[\w.]+: /m,
    plan: (pkg) => ({
      name: 'django',
      usualPort: USUAL_PORT,
      command: (port = USUAL_PORT) => ({
        ...pythonCommand(pkg, [distFile('scripts/django_serve.py'), 'runserver', `127.0.0.1:${port}`]),
        label: `python manage.py runserver 127.0.0.1:${port}`,
      }),
    }),
    servesPages: (pkg) => pkg.dir.relative === '.' && !pkg.uses('next', 'nuxt') && !pkg.has('index.html'),
    hasNoBuild: true,
    buildCheck: (server, app) => new DjangoReload(server, app),
  },
  errors: { logFormats: [djangoTraceback] },
  messages: { unprepared: /The SECRET_KEY setting must not be empty|Set the \w+ environment variable/ },
  commands: {
    relayed: ['manage.py'],
    erasing: [/\b(?:manage\.py|django-admin) +(?:flush|reset_db|migrate +\w+ +zero)\b/],
  },
  probe: () => import('./probe.ts'),
  routes: () => import('./routes.ts'),
  checkers: () => import('./tests.ts'),
  setup: () => import('./setup.ts'),
  databases: () => import('./databases.ts'),
  testDatabases: () => import('./test-databases.ts'),
  image: () => import('./image.ts'),
  inPage: { debugBars: ['#djDebugRoot'] },
};
