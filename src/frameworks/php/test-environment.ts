import path from 'node:path';
import { statOf, textOf } from '../../core/files.ts';
import type { JsonObject } from '../../core/json.ts';
import { unescaped } from '../../core/markup.ts';
import { sourceFiles } from '../../core/source-files.ts';
import { literalPattern } from '../../core/text.ts';
import type { ProgramCall } from '../../project/abilities/commands.ts';
import type { Context, Variables } from '../../project/abilities/test-databases.ts';
import type { Package } from '../../project/package.ts';
import { answerOf, runScript } from '../../project/php/php.ts';
import { optionValues } from '../../servers/script-calls.ts';
import { PHPUNIT_CONFIGS } from '../../workflows/checks/checkers/php/setup.ts';
import { parseXml } from '../../workflows/checks/reading/junit.ts';
import { object, objects, text } from '../../workflows/checks/reading/report-json.ts';

// What the PHP frameworks share in finding out which database their tests would use.

export const PHP_TEST_RUNNER = /^(?:(?:simple-)?phpunit|pest|paratest|infection)(?: |$)/;

export interface PhpunitConfig {
  /** The file's path from the package. */
  file: string;
  bootstrap?: string;
  settings: { kind: string; name: string; value: string; force: boolean }[];
}

/** The config file that this call of a test runner reads. */
export async function phpunitConfig({ pkg, dir, words }: ProgramCall, usual = PHPUNIT_CONFIGS): Promise<PhpunitConfig> {
  const named = path.resolve(dir.absolute, optionValues(words, /^(?:-c|--configuration)$/).at(-1) ?? '.');
  const candidates = words.includes('--no-configuration')
    ? []
    : [named, ...usual.map((name) => path.join(named, name))];
  const file = candidates.find((one) => statOf(one)?.isFile());
  const [root = {}] = objects(object(await parseXml((file && textOf(file)) ?? '')).phpunit);
  const settings = ['const', 'server', 'env'].flatMap((kind) =>
    objects(root.php)
      .flatMap((section) => objects(section[kind]))
      .map((entry) => ({
        kind,
        name: text(entry['@name']) ?? '',
        value: unescaped(text(entry['@value']) ?? ''),
        force: entry['@force'] === 'true',
      })),
  );
  const bootstrap = optionValues(words, /^--bootstrap$/).at(-1) ?? text(root['@bootstrap']);
  return { file: file ? path.relative(pkg.dir.absolute, file) : 'phpunit.xml', bootstrap, settings };
}

/** Sets `$input['settings']` as PHPUnit's PhpHandler does: without `force`, an `<env>` yields to a real variable. */
export const APPLY_PHPUNIT_SETTINGS = `
  foreach ($input['settings'] ?? [] as ['kind' => $kind, 'name' => $name, 'value' => $value, 'force' => $force]) {
    if ($kind === 'const' && !defined($name)) define($name, $value);
    if ($kind === 'server') $_SERVER[$name] = $value;
    if ($kind !== 'env') continue;
    if ($force || getenv($name) === false) putenv("$name=$value");
    if ($force || !isset($_ENV[$name])) $_ENV[$name] = getenv($name);
  }`;

/**
 * Answers however the script ends, since the app's own code may end it; but not after a fault of this script.
 * `$fileName` gives a path from the app's folder, which means the same in a container and here.
 */
const PRELUDE = `
  $root = getcwd();
  $found = [];
  register_shutdown_function(function () use (&$found, $answer) {
    $error = error_get_last();
    $isOurs = $error && $error['type'] === E_ERROR && strpos($error['file'], "eval()'d code") !== false;
    if (!$isOurs) $answer($found + ['ended' => true]);
  });
  $fileName = function ($file) use ($root) {
    $real = realpath((string) $file) ?: (string) $file;
    return strpos($real, $root . DIRECTORY_SEPARATOR) === 0 ? substr($real, strlen($root) + 1) : $real;
  };`;

/** Runs PHP that leaves what it learns in `$found`. That stays empty if the app does not load. */
export async function askPhp(
  { app, pkg, call, purpose }: Context,
  code: string,
  input: JsonObject,
  env?: Variables,
): Promise<JsonObject> {
  const result = await runScript(app, pkg, { code: PRELUDE + code, input, env, timeoutMs: 120_000 }, call);
  return answerOf(pkg, result, purpose ?? 'find out which database the tests would use, so they were not run');
}

/** Which of these connections the PHP in these folders picks by name. `before` matches what leads up to the name. */
export function connectionsNamedIn(pkg: Package, folders: string[], connections: string[], before: RegExp): string[] {
  const patterns = new Map(
    connections.map((name) => [
      name,
      new RegExp(String.raw`^(?!\s*(?://|#|/?\*)).*(?:${before.source})['"]${literalPattern(name)}['"]`, 'im'),
    ]),
  );
  const named: string[] = [];
  for (const folder of folders.flatMap((name) => pkg.workspace.find(name, pkg.dir) ?? [])) {
    for (const file of sourceFiles(pkg.workspace, folder)) {
      if (patterns.size === 0) return named;
      const source = (file.endsWith('.php') && textOf(path.join(folder.absolute, file))) || '';
      for (const [name, pattern] of patterns) {
        if (source.includes(name) && pattern.test(source) && patterns.delete(name)) named.push(name);
      }
    }
  }
  return named;
}
