import type { Tool } from '../../toolkit/tool.ts';

export const resourceTools: Tool[] = [];
