import type { Toolset } from '../../toolkit/tool.ts';

export const deploy: Toolset = { name: 'deploy', tools: [] };
