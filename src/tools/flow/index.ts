import type { Toolset } from '../../toolkit/tool.ts';
import { createChangePlan } from './create-change-plan.ts';
import { fixLoop } from './fix-loop.ts';
import { patchTools } from './patches.ts';
import { readRelevantFiles } from './read-relevant-files.ts';
import { summarizeChanges } from './summarize-changes.ts';

export const flow: Toolset = {
  name: 'flow',
  tools: [readRelevantFiles, createChangePlan, ...patchTools, fixLoop, summarizeChanges],
};
