import type { Toolset } from '../../toolkit/tool.ts';

export const checks: Toolset = { name: 'checks', tools: [] };
