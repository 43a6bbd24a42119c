import type { Toolset } from '../../toolkit/tool.ts';
import { detectFramework, detectWorkspace } from './detect.ts';
import { inspectionTools } from './inspect.ts';
import { routeTools } from './routes.ts';

export const project: Toolset = {
  name: 'project',
  tools: [detectFramework, detectWorkspace, ...inspectionTools, ...routeTools],
};
