import { strings, tryParseJson, type JsonObject } from '../../../../core/json.ts';
import { framesIn } from '../../../../errors/frames/any-language.ts';
import type { Checker, Finding, Findings, Outcome } from '../../../../project/abilities/checker.ts';
import { bundleCommand, gemVersion } from '../../../../project/ecosystems/bundler.ts';
import { number, object, objects, text } from '../../reading/report-json.ts';
import { testFinding } from '../../reading/test-failure.ts';
import { rubyCrash } from './ruby-crash.ts';

function failureOf(example: JsonObject): Finding {
  const { class: kind, message: said, backtrace } = object(example.exception);
  const isExpectation = text(kind)?.startsWith('RSpec::');
  const message = isExpectation ? (text(said) ?? '') : `${text(kind)}: ${text(said)}`;
  const [, expected, actual] = /^ *expected:? (.*)\n +got:? (.*)/m.exec(message) ?? [];
  const place = { file: text(example.file_path), line: number(example.line_number) };
  const stack = strings(backtrace).join('\n');
  return testFinding({ test: text(example.full_description), ...place, message, stack, expected, actual });
}

/** An error outside any example, such as a file that does not load, is only in the report's messages. */
function outsideError(message: string): Finding[] {
  const [, name, said = ''] = /^([A-Z][\w:]*):\n +(.*)/m.exec(message) ?? [];
  if (!name) return [];
  const [, file, line, reason] = /^(\/.{1,500}?):(\d+): (.*)/.exec(said) ?? [];
  if (file) return [{ message: `${name}: ${reason}`, file, line: Number(line) }];
  return [{ message: `${name}: ${said}`, frames: framesIn(message) }];
}

export function readRspec({ report, output }: Pick<Outcome, 'report' | 'output'>): Findings {
  const { examples, messages } = object(tryParseJson(report));
  if (!examples) return { findings: rubyCrash(output) };
  const having = (status: string): JsonObject[] => objects(examples).filter((example) => example.status === status);
  const failed = having('failed');
  return {
    findings: [...strings(messages).flatMap(outsideError), ...failed.map(failureOf)],
    tests: { passed: having('passed').length, failed: failed.length, skipped: having('pending').length },
  };
}

export const rspec: Checker = {
  name: 'rspec',
  kind: 'test',
  ecosystem: 'bundler',
  extensions: /(?<!_test)\.e?rb$/,
  applies: (pkg) =>
    pkg.has('spec') && ['rspec-core', 'rspec', 'rspec-rails'].some((name) => gemVersion(pkg, name) !== undefined),
  plan({ pkg, files, filter, reportFile }) {
    // It cannot tell which specs use a source file, so for one of those all run.
    const paths = files.every((file) => /^spec(?:\/[^.]*)?$|_spec\.rb$/.test(file)) ? files : [];
    const example = filter === undefined ? [] : [`--example-matches=${filter}`];
    const args = ['exec', 'rspec', '--format=progress', '--format=json', `--out=${reportFile}`, ...example, ...paths];
    return { commands: [{ ...bundleCommand(pkg, args), env: { RAILS_ENV: 'test' } }], read: readRspec };
  },
};
