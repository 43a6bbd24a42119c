import type { Toolset } from '../../toolkit/tool.ts';

export const ui: Toolset = { name: 'ui', tools: [] };
