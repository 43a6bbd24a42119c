import type { Toolset } from '../../toolkit/tool.ts';
import { phpCheckTools } from './php.ts';
import { buildProject, runFormat, runLint, runProjectChecks, runTests } from './run.ts';

export const checks: Toolset = {
  name: 'checks',
  tools: [runProjectChecks, runTests, runLint, runFormat, buildProject, ...phpCheckTools],
};
