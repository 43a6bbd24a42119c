import type { Tool } from '../../../toolkit/tool.ts';

export const visualTools: Tool[] = [];
