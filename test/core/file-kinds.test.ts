import { expect, test } from 'vitest';
import { FileKinds } from '../../src/core/file-kinds.ts';
import { FRAMEWORKS } from '../../src/frameworks/index.ts';
import { makeProject } from '../support/projects.ts';

test('the base table holds languages, and a framework adds its own files and folders', () => {
  const bare = new FileKinds();
  const fed = new FileKinds([{ fileKinds: { component: ['.marko'] }, buildFolders: ['.marko-run'] }]);
  expect(['a.vue', 'a.marko', 'a.d.ts', 'a.mts'].filter((file) => bare.isModule(file))).toEqual(['a.mts']);
  expect(['a.vue', 'a.marko'].filter((file) => fed.isModule(file))).toEqual(['a.marko']);
  expect([bare, fed].map(({ foreignFolders }) => foreignFolders.has('.marko-run'))).toEqual([false, true]);
});

test('a folder holds output only where a build or that framework would write it', () => {
  const root = makeProject({
    'api/artisan': '',
    'apps/web/package.json': '{}',
    'site/manage.py': '',
    'site/media/__init__.py': '',
  });
  const output = [
    'api/storage/framework/views/a.php',
    'api/bootstrap/cache/',
    'apps/web/build/main.js',
    'coverage/index.html',
    'lib/dist/a.js',
    'site/staticfiles/a.css',
    'js/jquery.min.js',
  ];
  const source = [
    'storage/disk.ts',
    'api/resources/js/storage/cart.js',
    'apps/web/src/pages/build/Page.vue',
    'site/media/views.py',
  ];
  const kinds = new FileKinds(FRAMEWORKS);
  expect([...output, ...source].filter((file) => kinds.isOutput(root, file))).toEqual(output);
});
