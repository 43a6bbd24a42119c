import type { Command } from '../../../../core/runner/command.ts';
import { phpFrames } from '../../../../errors/frames/php.ts';
import type { CheckContext, Checker, Findings, Outcome } from '../../../../project/abilities/checker.ts';
import type { Package } from '../../../../project/package.ts';
import { inVendor } from '../../../../project/php/composer-packages.ts';
import { inlineCommand, phpString } from '../../../../project/php/php.ts';
import { assertPhp } from '../../../../servers/containers/php/place.ts';
import { jsonLines, number, text } from '../../reading/report-json.ts';
import { fatalFindings, PHP_FILES } from './setup.ts';

/**
 * PHP's own parser over every file in one process, where `php -l` takes one for each. Templates are set aside
 * in `$templates`, and `$check` can parse what they compile to.
 */
function parsingCode(pkg: Package): string {
  const skipped = [inVendor(pkg, '.'), 'build', ...pkg.stacks.flatMap(({ stack }) => stack.dataFolders?.paths ?? [])];
  const templates = pkg.workspace.kinds.endings('template').filter((ending) => ending.endsWith('.php'));
  return String.raw`
    [$failed, $templates] = [false, []];
    $report = function (array $problem) use (&$failed) {
      $failed = true;
      echo "\n", json_encode($problem, JSON_INVALID_UTF8_SUBSTITUTE), "\n";
    };
    $check = function (string $file, string $code, bool $isCompiled = false) use ($report) {
      try {
        @token_get_all($code, TOKEN_PARSE);
      } catch (CompileError $error) {
        $report(['file' => $file, 'line' => $error->getLine(), 'message' => $error->getMessage(), 'compiled' => $isCompiled ? $code : null]);
      }
    };
    $skipped = [${skipped.map(phpString).join(', ')}];
    $visit = function (string $path) use (&$visit, &$templates, $check, $skipped) {
      foreach ([${templates.map(phpString).join(', ')}] as $end) if (substr($path, -strlen($end)) === $end) return $templates[] = $path;
      if (!is_dir($path)) return substr($path, -4) === '.php' ? $check($path, (string) file_get_contents($path)) : null;
      foreach (scandir($path) as $name) {
        $child = $path === '.' ? $name : "$path/$name";
        $isForeign = preg_match('/^(\.|node_modules$|stubs$|fixtures$)/i', $name) || is_file("$child/autoload.php") && $name === 'vendor';
        if (!$isForeign && !in_array($child, $skipped) && !is_link($child)) $visit($child);
      }
    };
    array_map($visit, array_slice($argv, 1) ?: ['.']);`;
}

/** `then` is PHP that runs if every file parses. It may `$report` problems of its own. */
export function syntaxCommand({ app, pkg, files }: CheckContext, then = '', env?: Command['env']): Command {
  assertPhp(app, pkg);
  return inlineCommand(pkg, `${parsingCode(pkg)} if (!$failed) { ${then} } exit($failed ? 1 : 0);`, files, env);
}

/** `templateLine` gives the line of a template for a line of what it compiled to. */
export function readSyntax(
  { output, stdout }: Outcome,
  templateLine?: (file: string, compiled: string, line: number) => number | undefined,
): Findings {
  const findings = jsonLines(stdout).map((problem) => {
    const [file = '', line = 1, compiled] = [text(problem.file), number(problem.line), text(problem.compiled)];
    const place = { file, line: compiled ? templateLine?.(file, compiled, line) : line };
    const trace = text(problem.trace);
    return {
      ...place,
      message: text(problem.message) ?? '',
      frames: trace ? phpFrames(trace.split('\n'), { location: file, line }) : undefined,
    };
  });
  return { findings: findings.length > 0 ? findings : fatalFindings(output) };
}

export const phpSyntax: Checker = {
  name: 'php',
  kind: 'lint',
  ecosystem: 'composer',
  extensions: PHP_FILES,
  applies: (pkg) => pkg.has('composer.json'),
  plan: (context) => ({
    label: 'PHP syntax',
    commands: [syntaxCommand(context)],
    readsStdout: true,
    read: readSyntax,
  }),
};
