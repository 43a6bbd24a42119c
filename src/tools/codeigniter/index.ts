import type { Toolset } from '../../toolkit/tool.ts';

export const codeigniter: Toolset = { name: 'codeigniter', tools: [] };
