import type { Toolset } from '../../toolkit/tool.ts';

export const tabs: Toolset = { name: 'tabs', tools: [] };
