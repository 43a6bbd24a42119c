import { stripVTControlCharacters } from 'node:util';
import { strings, tryParseJson, type JsonObject } from '../../../../core/json.ts';
import { literalPattern } from '../../../../core/text.ts';
import type { CheckContext, Checker, Finding, Findings, Outcome, Plan } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';
import { findingsInText } from '../../reading/plain-output.ts';
import { number, object, objects, text } from '../../reading/report-json.ts';
import { testFinding } from '../../reading/test-failure.ts';
import { asPattern, hasSourceFile, isSetUp, SCRIPT_FILES } from './setup.ts';

/** A file that failed as a whole. For a syntax error, pages of advice come before the cause. */
function suiteFinding(file: string | undefined, raw: string): Finding {
  const message =
    stripVTControlCharacters(raw)
      .split(/^ *Details:$/m)
      .at(-1) ?? '';
  const syntaxError = findingsInText(message.replace('●', '')).find(({ line }) => line);
  return syntaxError ?? testFinding({ file, message: /^ *\w*Error: [^]*/m.exec(message)?.[0] ?? message });
}

function findingsOf(suite: JsonObject): Finding[] {
  const file = text(suite.name);
  const failed = objects(suite.assertionResults).filter(({ status }) => status === 'failed');
  if (failed.length === 0) return suite.status === 'failed' ? [suiteFinding(file, text(suite.message) ?? '')] : [];
  return failed.map(({ ancestorTitles, title, location, failureMessages }) =>
    testFinding({
      test: [...strings(ancestorTitles), text(title)].join(' > '),
      file,
      line: number(object(location).line),
      message: strings(failureMessages)[0] ?? '',
    }),
  );
}

export function readJest({ report }: Pick<Outcome, 'report'>): Findings {
  const results = object(tryParseJson(report));
  if (!Array.isArray(results.testResults)) return { findings: [] };
  const count = (state: string): number => number(results[`num${state}Tests`]) ?? 0;
  return {
    findings: objects(results.testResults).flatMap(findingsOf),
    tests: { passed: count('Passed'), failed: count('Failed'), skipped: count('Pending') + count('Todo') },
  };
}

export async function planJest(context: CheckContext, program: string, usual: string[]): Promise<Plan> {
  const { files, filter, reportFile } = context;
  const isRelated = hasSourceFile(context.pkg, files);
  // A flag replaces the project's own list, so it is one that the project does not set.
  const config = context.pkg.textMatching(/^jest\.config\./) + (context.pkg.text('package.json') ?? '');
  const ignoring = ['modulePathIgnorePatterns', 'testPathIgnorePatterns'].find((name) => !config.includes(name));
  const launched = await launch(context, {
    program,
    usual,
    after: [
      '--json',
      `--outputFile=${reportFile}`,
      '--testLocationInResults',
      '--watchAll=false',
      // A test that leaves a server or a timer open would keep Jest alive long after its report.
      '--forceExit',
      ...(filter === undefined ? [] : [`--testNamePattern=${filter}`]),
      ...(isRelated ? ['--findRelatedTests'] : []),
    ],
    paths: isRelated ? files : files.map(asPattern),
    leaveOut: (folder) =>
      ignoring && `--${ignoring}=${literalPattern(`${context.pkg.dir.absolute}/${folder}/`.replaceAll('\\', '/'))}`,
    drop: /^(?:--watch|--watchAll|--json|--outputFile|-u|--updateSnapshot)$/,
    valued:
      /^(?:-[ctw]|--(?:config|rootDir|roots|env|maxWorkers|outputFile|projects|selectProjects|reporters|shard|test[A-Z]\w+|coverage[DPRT]\w+))$/,
    subcommands: /^test$/,
  });
  return { ...launched, read: readJest };
}

export const jest: Checker = {
  name: 'jest',
  kind: 'test',
  ecosystem: 'npm',
  extensions: SCRIPT_FILES,
  invokedBy: /^(?:jest|node (?:-\S+ )*\S*jest(?:\.js)?)(?: |$)/,
  applies: (pkg) => isSetUp(pkg, 'jest', /^jest\.config\./),
  plan(context) {
    const { invocation } = context;
    if (invocation?.program !== 'node') return planJest(context, 'jest', []);
    // `node --experimental-vm-modules node_modules/jest/bin/jest.js`, as Jest's guide to ES modules has it.
    const start = invocation.args.findIndex((arg) => !arg.startsWith('-'));
    const NODE_OPTIONS = [invocation.env.NODE_OPTIONS ?? [], invocation.args.slice(0, start)].flat().join(' ');
    const asJest = {
      program: 'jest',
      args: invocation.args.slice(start + 1),
      env: { ...invocation.env, NODE_OPTIONS },
    };
    return planJest({ ...context, invocation: { ...invocation, ...asJest } }, 'jest', []);
  },
};
