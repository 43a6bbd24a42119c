import path from 'node:path';
import { distFile } from '../../core/dist.ts';
import { sourceFiles } from '../../core/source-files.ts';
import type { ProgramCall } from '../../project/abilities/commands.ts';
import type { Context, Database, TestDatabases, Variables } from '../../project/abilities/test-databases.ts';
import type { Package } from '../../project/package.ts';
import { probe } from '../../servers/booted-app.ts';
import { optionValues } from '../../servers/script-calls.ts';
import { object } from '../../workflows/checks/reading/report-json.ts';
import { databasesIn } from '../../workflows/test-databases/database.ts';
import { testName } from '../../workflows/test-databases/variables.ts';

const PREPARES = /^(?:manage\.py|django-admin) (?:migrate|flush|loaddata|reset_db)\b/;
const PYTEST = /^py\.?test(?: |$)/;
const PYTEST_CONFIGS = ['pytest.ini', 'pyproject.toml', 'tox.ini', 'setup.cfg'];
const PLAIN_TEST_CASE = /\bunittest\.\w*TestCase\b|^from unittest import [^#\n]*TestCase/m;
const MAKES_TEST_DATABASE = /setup_databases|create_test_db|\.DATABASES\[.*\] *=/;

async function databasesOf(
  { app, pkg, call }: Context,
  input: object,
  env?: Variables,
): Promise<Database[] | undefined> {
  const { databases } = object(await probe(app, pkg, 'django_databases.py', input, call, env));
  return databases === undefined ? undefined : databasesIn(pkg, databases);
}

function testCode(pkg: Package): string {
  const files = [...sourceFiles(pkg.workspace, pkg.dir)].filter((file) => file.endsWith('.py') && /test/.test(file));
  return files.map((file) => pkg.text(file) ?? '').join('\n');
}

/** pytest does not go through manage.py, and leaves the databases to pytest-django, unless the project does not. */
function pytestFacts({ pkg, words, env }: ProgramCall): object {
  const code = testCode(pkg);
  const configs = [...optionValues(words, /^-c$/), ...PYTEST_CONFIGS].map((file) => pkg.text(file) ?? '').join('\n');
  const configured = /^\s*DJANGO_SETTINGS_MODULE\s*=\s*["']?([\w.]+)/m.exec(configs)?.[1];
  const inCode = /DJANGO_SETTINGS_MODULE["']\]?\s*[,=]\s*["']([\w.]+)/.exec(code)?.[1];
  const isLeftAlone = !MAKES_TEST_DATABASE.test(code);
  return {
    runner: 'pytest',
    settings:
      optionValues(words, /^--ds$/)[0] ??
      env.DJANGO_SETTINGS_MODULE ??
      process.env.DJANGO_SETTINGS_MODULE ??
      configured ??
      inCode,
    keepsReal: isLeftAlone && /def django_db_setup\((?![^)]*django_db_setup)/.test(code),
    setsUpByHand: isLeftAlone && /\bdjango\.setup\(/.test(code),
  };
}

export const djangoDatabases: TestDatabases = {
  applies: (pkg) => pkg.uses('django'),
  testedBy: new RegExp(`${PYTEST.source}|^(?:manage\\.py|django-admin|django) test(?: |$)`),
  preparedBy: PREPARES,
  usualCall: ['manage.py', 'test'],

  ofDevelopment: (context) => databasesOf(context, { argv: ['manage.py', 'runserver'], runner: 'none' }),

  async ofTests(context, run) {
    const { words, env, pkg } = run;
    const text = words.join(' ');
    const settings = optionValues(words, /^--settings$/)[0];
    const facts = PYTEST.test(text)
      ? pytestFacts(run)
      : {
          settings,
          runner: PREPARES.test(text) ? 'none' : 'django',
          hasPlainTests: PLAIN_TEST_CASE.test(testCode(pkg)),
        };
    return (await databasesOf(context, { argv: words, ...facts }, env)) ?? [];
  },

  isolate(_context, shared, [run]) {
    const names = shared.map(({ database: { connection, kind, name }, file }) => [
      connection,
      kind === 'sqlite' ? file : testName(name),
    ]);
    const folders = [run?.env.PYTHONPATH ?? process.env.PYTHONPATH, distFile('scripts')];
    const env = {
      DJANGO_SETTINGS_MODULE: 'django_stand_in_settings',
      DJANGO_STAND_INS: JSON.stringify({
        settings: shared[0]?.database.source,
        names: Object.fromEntries(names) as unknown,
      }),
      PYTHONPATH: folders.filter(Boolean).join(path.delimiter),
    };
    return { env: [env], given: ['a database of their own'] };
  },

  advice: () =>
    "Give it no TEST NAME that is the real one, and base tests that query on django.test.TestCase or pytest-django's database.",
};

export default [djangoDatabases];
