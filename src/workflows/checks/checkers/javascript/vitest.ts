import { distFile } from '../../../../core/dist.ts';
import type { Checker } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';
import { readOwnReport } from './own-report.ts';
import { hasSourceFile, isSetUp, SCRIPT_FILES } from './setup.ts';

export const vitest: Checker = {
  name: 'vitest',
  kind: 'test',
  ecosystem: 'npm',
  extensions: SCRIPT_FILES,
  invokedBy: /^vitest(?: (?!bench|list|init)|$)/,
  applies: (pkg) => isSetUp(pkg, 'vitest', /^vitest\.(?:config|workspace)\./),
  async plan(context) {
    const { files, filter, reportFile, invocation } = context;
    const isRelated = hasSourceFile(context.pkg, files);
    const launched = await launch(context, {
      program: 'vitest',
      before: isRelated ? ['related'] : [],
      after: [
        ...(invocation?.args.includes('--run') ? [] : ['--run']),
        '--reporter=default',
        `--reporter=${distFile('vitest-reporter.js')}`,
        ...(filter === undefined ? [] : [`--testNamePattern=${filter}`]),
      ],
      leaveOut: (folder) => `--exclude=${folder}/**`,
      drop: new RegExp(`^(?:watch|dev|-w|--watch|--ui|--open|-u|--update${isRelated ? '|run' : ''})$`),
      valued:
        /^(?:-[crt]|--(?:config|root|dir|project|mode|environment|reporter|outputFile|pool|exclude|shard|retry|bail|workspace|\w+Timeout|m..Workers|testNamePattern))$/,
      subcommands: /^(?:run|watch|dev)$/,
      env: { WEB_DEV_MCP_REPORT: reportFile },
    });
    return { ...launched, read: readOwnReport };
  },
};
