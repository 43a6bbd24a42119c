import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { AGENT_ENV, connect, type Server } from '../../support/client.ts';
import { EVERY_FIELD, expectWorkingResource, php85Environment } from '../../support/php-apps.ts';
import { edit, freePort, makeProject, placeOf, readText, writeFiles } from '../../support/projects.ts';
import { expectChecksPass, expectPage } from '../../workflows/generate/checks.ts';

// What differs from Laravel 12: the skeleton, Tinker 3, PHPUnit 12, and tools that print otherwise under an agent.

let root: string;
let server: Server;
let url: string;

beforeAll(async () => {
  root = makeProject();
  server = await connect({ root, env: { ...(await php85Environment()), ...AGENT_ENV } });
  await server.call('scaffold_project', { template: 'laravel-react', inertia: true, name: '.' });
  url = (await server.call('start_dev_server', { port: await freePort(), timeoutMs: 240_000 })).data.url;
});

afterAll(() => server.close());

test('a new app is Laravel 13, downloads no font, shows its page and passes its checks', async () => {
  expect((await server.call('detect_framework')).data.packages[0].versions.laravel).toMatch(/^13\./);
  expect(readText(root, 'vite.config.js')).not.toMatch(/font|bunny/);
  await expectPage(server, url, 'Hello from Laravel');
  await expectChecksPass(server, ['test', 'lint']);
});

test('a generated resource answers, and tinker reads its model', async () => {
  await server.call('generate_laravel_resource', { name: 'BlogPost', api: true, fields: EVERY_FIELD });
  await server.call('artisan', { command: 'migrate' });
  await expectWorkingResource(`${url}/api/blog-posts`, 422);
  expect((await server.call('laravel_tinker_eval', { code: 'BlogPost::count()' })).data.value).toBe('0');
});

test('one navigation gives an exception at its line', async () => {
  onTestFinished(edit(root, 'routes/web.php', 'app()->version()', "DB::table('no_such_table')->count()"));
  const { text } = await server.attempt('browser_navigate', { url: '/' });
  expect(text).toMatch(/QueryException: .*no such table/);
  expect(text).toContain(placeOf(root, 'routes/web.php', 'no_such_table'));
});

test("the probe counts a statement's rows, and sees what is caught", async () => {
  const quiet =
    "(function () { try { intdiv(DB::table('users')->where('id', 404)->delete(), 0); } catch (Error) {} })()";
  onTestFinished(edit(root, 'routes/web.php', 'app()->version()', quiet));
  const { data } = await server.call('http_request', { url: '/' });
  const line = Number(placeOf(root, 'routes/web.php', 'intdiv').split(':')[1]);
  expect(data.notes).toMatchObject([
    { kind: 'swallowed', line },
    { kind: 'sql', line },
  ]);
});

test('a failing test and a type error are diagnostics', async () => {
  await server.call('composer_require', { packages: ['phpstan/phpstan:^2'], dev: true });
  writeFiles(root, {
    'app/Tea.php': '<?php\n\nnamespace App;\n\nfunction steep(): int\n{\n    return "long";\n}\n',
    'phpstan.neon': 'parameters:\n  level: 5\n  paths: [app/Tea.php]\n',
  });
  onTestFinished(edit(root, 'tests/Unit/ExampleTest.php', 'assertTrue(true)', "assertSame('green', 'black')"));
  const { data } = await server.call('run_project_checks', { checks: ['typecheck', 'test'] });
  expect(data.diagnostics.map(({ file, line }) => `${file}:${line}`).toSorted()).toEqual([
    'app/Tea.php:7',
    placeOf(root, 'tests/Unit/ExampleTest.php', 'green'),
  ]);
});

describe('Livewire 4', () => {
  const CLASS = `<?php

use Livewire\\Component;

new class extends Component {
    public bool $isPoured = false;

    public function brew()
    {
        throw new RuntimeException('no water');
    }
};
`;
  const VIEW = `<div>
    <button wire:click="brew">Brew</button>
    <button wire:click="$toggle('isPoured')">Pour</button>
    @if ($isPoured)
        <p>{{ $cup }}</p>
    @endif
</div>
`;
  const SINGLE = 'resources/views/components/⚡kettle.blade.php';
  const FOLDER = 'resources/views/components/⚡pot';

  beforeAll(async () => {
    await server.call('composer_require', { packages: ['livewire/livewire:^4'] });
    writeFiles(root, {
      [SINGLE]: `${CLASS}?>\n\n${VIEW}`,
      [`${FOLDER}/pot.php`]: CLASS,
      [`${FOLDER}/pot.blade.php`]: VIEW,
      'resources/views/livewire-page.blade.php': '<html><head></head><body>@livewire($name)</body></html>',
      'routes/web.php': `${readText(root, 'routes/web.php')}Route::view('/livewire/{name}', 'livewire-page');\n`,
    });
  });

  test.each([
    ['kettle', 'Brew', SINGLE, 'no water'],
    ['kettle', 'Pour', SINGLE, '$cup'],
    ['pot', 'Brew', `${FOLDER}/pot.php`, 'no water'],
    ['pot', 'Pour', `${FOLDER}/pot.blade.php`, '$cup'],
  ])("%s: %s fails at a line of the component, not of Livewire's copy", async (name, button, file, code) => {
    await server.call('browser_navigate', { url: `/livewire/${name}` });
    const { text } = await server.call('browser_click', { selector: `button "${button}"` });
    expect(text).toContain(`\n  ${placeOf(root, file, code)}`);
  });
});
