import type { Toolset } from '../../toolkit/tool.ts';
import { analyzeCheckFailures } from './analyze.ts';
import { phpCheckTools } from './php.ts';
import { runReactTests } from './react-tests.ts';
import { buildProject, runFormat, runLint, runProjectChecks, runTests } from './run.ts';

export const checks: Toolset = {
  name: 'checks',
  tools: [
    runProjectChecks,
    runTests,
    runLint,
    runFormat,
    buildProject,
    runReactTests,
    analyzeCheckFailures,
    ...phpCheckTools,
  ],
};
