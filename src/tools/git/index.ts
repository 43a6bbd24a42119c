import type { Toolset } from '../../toolkit/tool.ts';

export const git: Toolset = { name: 'git', tools: [] };
