import type { Toolset } from '../../toolkit/tool.ts';

export const files: Toolset = { name: 'files', tools: [] };
