import { z } from 'zod';
import { flag, packageName, word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { relevantFiles } from '../../workflows/fix-loop/relevant-files.ts';
import { relevantFilesText } from './relevant-text.ts';

export const taskDescription = z
  .string()
  .max(20_000)
  .describe('In plain words; names and quoted text from the app help');

export const readRelevantFiles = defineTool({
  name: 'read_relevant_files',
  effect: 'read',
  description: 'Finds the files that bear on a task, best first, and shows the parts that matter.',
  keywords: 'where which code locate context rank related source',
  input: {
    taskDescription: taskDescription.optional(),
    files: z.array(word).max(50).optional().describe('Shown first; path or path:line'),
    allowSensitive: flag.describe('Opens the env and key files among files, masked'),
    package: packageName,
  },
  shows: 'source',
  run: ({ taskDescription: task, ...request }, app, call) =>
    relevantFiles(app, { ...request, task, budget: app.settings.maxOutputChars }, call),
  text: relevantFilesText,
  failed: ({ files }) => files.length > 0 && files.every(({ problem }) => problem),
});
