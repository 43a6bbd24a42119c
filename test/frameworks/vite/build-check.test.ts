import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ViteBuildCheck } from '../../../src/frameworks/vite/build-check.ts';
import { Project } from '../../../src/project/project.ts';
import { appAt } from '../../support/app.ts';
import { writeFiles } from '../../support/files.ts';
import { makeProject } from '../../support/projects.ts';

test("behind a backend, a file's first edit is one whose hot update an action waits for", async () => {
  const root = makeProject({ 'package.json': {}, 'resources/js/app.js': 'one();', 'app/User.php': '<?php' });
  const vite = createServer((_request, response) => response.end('')).listen(0, '127.0.0.1');
  await once(vite, 'listening');
  const app = appAt(root);
  onTestFinished(async () => {
    vite.close();
    await app.dispose();
  });
  const server = { url: `http://127.0.0.1:${vite.address().port}`, pkg: app.use(Project).owning('package.json') };
  const build = new ViteBuildCheck(server, app);
  await build.check([]);

  writeFiles(root, { 'app/User.php': '<?php // edited' });
  expect((await build.check([])).editedAt).toBe(0);
  writeFiles(root, { 'resources/js/app.js': 'another();' });
  expect((await build.check([])).editedAt).toBe(statSync(join(root, 'resources/js/app.js')).ctimeMs);
});
