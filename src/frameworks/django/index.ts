import { distFile } from '../../core/dist.ts';
import { DjangoReload } from './reload.ts';
import { pythonCommand, pythonVersionOf } from '../../project/ecosystems/python.ts';
import type { Stack } from '../../project/framework.ts';

const USUAL_PORT = 8000;

export const django: Stack = {
  name: 'django',
  target: 'backend',
  dataFolders: { beside: 'manage.py', paths: ['media', 'staticfiles'] },
  detect: (pkg) =>
    /django/i.test(pkg.text('manage.py') ?? '') ? { version: pythonVersionOf(pkg, 'django') } : undefined,
  dev: {
    startedBy: /\bmanage\.py +runserver/,
    announcement: /development server at (https?:\/\/[^\s/]+)/,
    plan: (pkg) => ({
      name: 'django',
      usualPort: USUAL_PORT,
      command: (port = USUAL_PORT) => ({
        ...pythonCommand(pkg, [distFile('scripts/django_serve.py'), 'runserver', `127.0.0.1:${port}`]),
        label: `python manage.py runserver 127.0.0.1:${port}`,
      }),
    }),
    servesPages: (pkg) => pkg.dir.relative === '.' && !pkg.uses('next', 'nuxt') && !pkg.has('index.html'),
    buildCheck: (server, app) => new DjangoReload(server, app),
  },
};
