import type { Toolset } from '../../toolkit/tool.ts';
import { patchTools } from './patches.ts';

export const flow: Toolset = { name: 'flow', tools: [...patchTools] };
