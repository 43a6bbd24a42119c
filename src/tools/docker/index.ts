import type { Toolset } from '../../toolkit/tool.ts';

export const docker: Toolset = { name: 'docker', tools: [] };
