import type { Toolset } from '../../toolkit/tool.ts';

export const laravel: Toolset = { name: 'laravel', tools: [] };
