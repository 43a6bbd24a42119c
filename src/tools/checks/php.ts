import { codeigniter } from '../../frameworks/codeigniter/index.ts';
import { frameworkApp } from '../../frameworks/php/framework-app.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { Checks } from '../../workflows/checks/checks.ts';
import { runText } from './run-text.ts';
import { testInput } from './run.ts';

/** In a Pest project only Pest can run the PHPUnit tests. */
const PHPUNIT_RUNNERS = ['phpunit', 'pest'];

const runPhpunit = defineTool({
  name: 'run_phpunit',
  effect: 'execute',
  description: "Run a PHP project's PHPUnit tests. Each failure comes with its line, expected and actual.",
  keywords: 'laravel symfony artisan test',
  input: testInput,
  run: (request, app, call) => app.use(Checks).run({ ...request, kinds: ['test'], checkers: PHPUNIT_RUNNERS }, call),
  text: runText,
});

const runPest = defineTool({
  name: 'run_pest',
  effect: 'execute',
  description: "Run a PHP project's Pest tests. Each failure comes with its line, expected and actual.",
  keywords: 'laravel',
  input: testInput,
  run: (request, app, call) => app.use(Checks).run({ ...request, kinds: ['test'], checkers: ['pest'] }, call),
  text: runText,
});

const runCodeIgniterTests = defineTool({
  name: 'run_codeigniter_tests',
  effect: 'execute',
  description: "Run a CodeIgniter app's tests. Each failure comes with its line, expected and actual.",
  keywords: 'php phpunit',
  input: testInput,
  async run(request, app, call) {
    const { dir } = await frameworkApp(app, codeigniter, request.package);
    return app.use(Checks).run({ ...request, package: dir.relative, kinds: ['test'], checkers: PHPUNIT_RUNNERS }, call);
  },
  text: runText,
});

export const phpCheckTools: Tool[] = [runPhpunit, runPest, runCodeIgniterTests];
