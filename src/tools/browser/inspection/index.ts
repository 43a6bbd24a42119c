import type { Tool } from '../../../toolkit/tool.ts';

export const inspectionTools: Tool[] = [];
