import type { Toolset } from '../../toolkit/tool.ts';
import { analysisTools } from './analyze.ts';
import { generateApiRoute } from './api-route.ts';
import { codeTools } from './code.ts';
import { resourceTools } from './resources.ts';
import { scaffoldTools } from './scaffold.ts';

export const generate: Toolset = {
  name: 'generate',
  tools: [...scaffoldTools, ...codeTools, generateApiRoute, ...analysisTools, ...resourceTools],
};
