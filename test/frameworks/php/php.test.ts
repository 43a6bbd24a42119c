import { describe, expect, test, vi } from 'vitest';
import { artisanInvocation, artisanPolicy } from '../../../src/frameworks/laravel/artisan.ts';
import { bladeLine } from '../../../src/frameworks/laravel/blade-lines.ts';
import { erasingConsequence } from '../../../src/frameworks/php/command-policy.ts';
import { PhpSource } from '../../../src/source/syntax/php-source.ts';
import { planServices } from '../../../src/servers/service-plans.ts';
import { Project } from '../../../src/project/project.ts';
import { readErrors } from '../../../src/errors/logs/read-errors.ts';
import { FRAMEWORKS } from '../../../src/frameworks/index.ts';
import { phpCheckTools } from '../../../src/tools/checks/php.ts';
import { codeigniter } from '../../../src/tools/codeigniter/index.ts';
import { laravel } from '../../../src/tools/laravel/index.ts';
import { makeProject } from '../../support/projects.ts';
import { appAt } from '../../support/app.ts';

const PROJECT = {
  'api/artisan': '',
  'api/routes/api.php': '<?php\n',
  'api/composer.json': { require: { 'laravel/framework': '^12' }, 'require-dev': { 'pestphp/pest': '^3' } },
  'api/package.json': { scripts: { dev: 'vite' }, devDependencies: { vite: '^7' } },
  'admin/spark': '',
  'admin/composer.json': { require: { 'codeigniter4/framework': '^4' } },
  'web/package.json': { scripts: { dev: 'vite' }, dependencies: { react: '^19', vite: '^7' } },
};

const appWith = (settings = {}) => appAt(makeProject(PROJECT), settings);

test.each([...laravel.tools, ...codeigniter.tools, ...phpCheckTools])(
  'without PHP, $name says what to install',
  async (tool) => {
    const app = appWith();
    vi.spyOn(app.runner, 'which').mockReturnValue(undefined);
    const args = {
      package: /spark|codeigniter/.test(tool.name) ? 'admin' : 'api',
      command: 'migrate',
      name: 'Post',
      packages: ['laravel/framework'],
    };
    const call = { caller: { id: 'test' }, signal: new AbortController().signal, jobs: [], progress() {}, attach() {} };
    await expect(tool.run(args, app, call)).rejects.toThrow(/php was not found. Install it \(PHP 8.2/);
  },
);

test("beside a PHP API, the page to open is the front end's, and Laravel's own Vite stays off", async () => {
  const names = async (scope: object) => (await planServices(appWith(), scope)).map(({ name }) => name);
  expect(await names({})).toEqual(['web', 'admin', 'api']);
  expect(await names({ target: 'backend' })).toEqual(['admin', 'api']);
});

test('the operator can allow more commands, and the destructive ones still need confirm', () => {
  const app = appWith({ allowArtisan: ['app:*', 'db:*'] });
  const consequence = (line: string) =>
    erasingConsequence(artisanPolicy(app), artisanInvocation(app, app.use(Project).owning('api'), line).command);
  expect(consequence('php artisan app:report --env=testing')).toBeUndefined();
  expect(consequence('db:wi')).toContain('db:wipe');
  expect(() => consequence('queue:f')).toThrow('ambiguous');
});

describe('editing PHP', () => {
  const edited = async (text: string, change: (source: PhpSource) => unknown) => {
    const source = await PhpSource.of(text, 'a.php');
    change(source);
    return source.text;
  };
  const method = 'function b()\n{\n    return 1;\n}';

  test('a method goes into the right class, in its line endings and indentation', async () => {
    const text = '<?php\r\n// é }\r\nclass A\r\n{\r\n\tconst X = "}";\r\n}\r\nclass B {}\r\n';
    expect(await edited(text, (source) => source.addMethod('A', method))).toBe(
      text.replace('"}";', '"}";\r\n\r\n\tfunction b()\r\n\t{\r\n\t\treturn 1;\r\n\t}'),
    );
    expect(await edited('<?php class A {}', (source) => source.addMethod('A', method))).toBe(
      '<?php class A {\n    function b()\n    {\n        return 1;\n    }\n}',
    );
  });

  test('an import is reused, sorted in, or spelled out where its name is taken', async () => {
    const source = await PhpSource.of(
      '<?php\nnamespace N;\n\nuse A\\{One, Two as Second};\nuse Z\\Last;\n\nnew Own;\n',
      'a.php',
    );
    const names = ['A\\Two', 'B\\One', 'N\\Near', 'B\\Own', 'M\\Middle'].map((name) => source.import(name));
    expect(names).toEqual(['Second', '\\B\\One', 'Near', '\\B\\Own', 'Middle']);
    expect(source.text).toContain('Second};\nuse M\\Middle;\nuse Z\\Last;');
    expect(await edited('<?php\n\ndeclare(strict_types=1);\n\nf();\n', (other) => other.import('A\\B'))).toBe(
      '<?php\n\ndeclare(strict_types=1);\n\nuse A\\B;\n\nf();\n',
    );
  });

  test("a statement goes before a closing tag, and before another's comment", async () => {
    const add = (source: PhpSource) => source.addStatement('added();', (statement) => statement.startsWith('last'));
    expect(await edited('<?php\nf();\n?>\n', add)).toBe('<?php\nf();\n\nadded();\n?>\n');
    expect(await edited('<?php\nf();\n// Last\nlast();\n', add)).toBe('<?php\nf();\nadded();\n\n// Last\nlast();\n');
  });

  test('a file that does not parse is named with its line', async () => {
    await expect(PhpSource.of('<?php\n\nclass {', 'a.php')).rejects.toThrow('a.php:3 is not valid PHP');
  });
});

test('identical Blade lines are told apart by their order', () => {
  const template = '{{-- a\nb --}}\n{{ $tea }}\n@csrf\n{{ $tea }}\n';
  const compiled = '\n<?php echo e($tea); ?>\n\n<?php echo csrf_field(); ?>\n<?php echo e($tea); ?>\n\n';
  expect([2, 4, 5].map((line) => bladeLine(template, compiled, line))).toEqual([3, 4, 5]);
});

describe('logs', () => {
  const read = (log: string) =>
    readErrors(log.split('\n'), FRAMEWORKS).map(({ message, frames }) => [
      message,
      ...frames.map(({ location, line }) => `${location}:${line}`),
    ]);

  test("PHP's own uncaught exception", () => {
    const log = `[Fri Dec 25 07:26:01 2026] PHP Fatal error:  Uncaught Exception: not in stock
today in /app/src/Shop.php:7
Stack trace:
#0 /app/src/Cart.php(3): Shop->take()
#1 {main}
  thrown in /app/src/Shop.php on line 7`;
    expect(read(log)).toEqual([['Exception: not in stock\ntoday', '/app/src/Shop.php:7', '/app/src/Cart.php:3']]);
  });

  test('Monolog: errors count, warnings and 404s do not', () => {
    const log = String.raw`[2026-12-25T07:26:00.1+00:00] request.CRITICAL: Uncaught PHP Exception {"exception":"[object] (App\\Spill(code: 0): no \"tea\" at home at /app/src/Pot.php:12)"} []
[2026-12-25T07:26:00.1+00:00] request.ERROR: Uncaught PHP Exception {"exception":"[object] (Symfony\\NotFoundHttpException(code: 0): No route at /app/vendor/a.php:1)"} []
[2026-12-25 07:26:01] local.WARNING: low
[2026-12-25 07:26:01] local.ERROR: Payment failed {"id":3} `;
    expect(read(log)).toEqual([['Spill: no "tea" at home', '/app/src/Pot.php:12'], ['Payment failed {"id":3}']]);
  });
});
