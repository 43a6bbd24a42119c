import path from 'node:path';
import { stringEntries, tryParseJson } from '../../core/json.ts';
import type { Checker, Finding, Findings, Outcome } from '../../project/abilities/checker.ts';
import { generatingTypes, tsc } from '../../workflows/checks/checkers/javascript/typescript.ts';
import { launch } from '../../workflows/checks/launch.ts';
import { number, object } from '../../workflows/checks/reading/report-json.ts';

/** Each line is a time and a record, whose lines and columns count from 0. */
function readSvelteCheck({ stdout }: Outcome): Findings {
  const findings = [...stdout.matchAll(/^\d+ (\{.*\})\r?$/gm)].map(([, json = '']): Finding => {
    const record = object(tryParseJson(json));
    const { type, filename, message = '' } = stringEntries(record);
    const { line, character } = object(record.start);
    const [sentence = '', ...reasons] = message.split('\n').filter((row) => !row.startsWith('https://'));
    return {
      file: filename,
      line: (number(line) ?? 0) + 1,
      column: (number(character) ?? 0) + 1,
      severity: type === 'ERROR' ? 'error' : 'warning',
      code: typeof record.code === 'number' ? `TS${record.code}` : stringEntries(record).code,
      message: sentence.replace(/\.$/, ''),
      detail: reasons.at(-1)?.trim(),
    };
  });
  return { findings };
}

const svelteCheck: Checker = {
  name: 'svelte-check',
  kind: 'typecheck',
  ecosystem: 'npm',
  extensions: /\.(?:[cm]?[jt]sx?|json|svelte)$/,
  invokedBy: /^svelte-check(?: |$)/,
  applies: (pkg) => pkg.npmDependency('svelte-check') !== undefined,
  replaces: [tsc],
  async plan(context) {
    const { pkg, invocation } = context;
    const launched = await launch(context, {
      program: 'svelte-check',
      after: ['--output', 'machine-verbose'],
      drop: /^--(?:watch|output)$/,
      valued: /^--(?:output|tsconfig|workspace|threshold|ignore|compiler-warnings|diagnostic-sources)$/,
      paths: [],
    });
    const named = invocation?.args.find((_, index, args) => args[index - 1] === '--tsconfig');
    const config = named ?? pkg.first('tsconfig.json');
    return {
      label: 'svelte-check',
      commands: [...(await generatingTypes(context)), ...launched.commands],
      readsStdout: true,
      read: readSvelteCheck,
      tsconfig: config ? { file: path.resolve(pkg.dir.absolute, config), references: false } : undefined,
      components: '.svelte',
    };
  },
};

export default [svelteCheck];
