import type { Toolset } from '../../toolkit/tool.ts';

export const docs: Toolset = { name: 'docs', tools: [] };
