import type { Toolset } from '../../toolkit/tool.ts';
import { patchTools } from './patches.ts';
import { readRelevantFiles } from './read-relevant-files.ts';

export const flow: Toolset = { name: 'flow', tools: [readRelevantFiles, ...patchTools] };
