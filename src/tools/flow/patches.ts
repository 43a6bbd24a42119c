import { z } from 'zod';
import { ToolError } from '../../core/errors.ts';
import { counted, duration, lines, listed } from '../../core/text.ts';
import { Backups, type BackupSummary } from '../../source/edits/backups.ts';
import { Patches, type Generated } from '../../source/edits/patches.ts';
import { EDIT_FORMS } from '../../source/edits/stage-edits.ts';
import { flag, word, workspacePath } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { relevantFiles, type RelevantFiles } from '../../workflows/fix-loop/relevant-files.ts';
import { allowSensitive, appliedText, fileText } from '../files/writing.ts';
import { relevantFilesText } from './relevant-text.ts';

const BRIEF = `No patch yet: call again with edits. ${EDIT_FORMS}`;

const edit = z.object({
  path: workspacePath,
  oldText: fileText.optional().describe('Must match exactly once'),
  newText: fileText.optional(),
  content: fileText.optional().describe('The whole file'),
  delete: flag,
  renameTo: word.optional(),
});

const generatePatch = defineTool({
  name: 'generate_patch',
  effect: 'read',
  description: `Turns edits into a diff for apply_patch. ${EDIT_FORMS} With only taskDescription: the code to edit.`,
  keywords: 'change modify replace text rename move remove file preview',
  input: { edits: z.array(edit).max(500).optional(), taskDescription: word.optional(), allowSensitive },
  shows: 'source',
  run: ({ edits = [], taskDescription: task, ...options }, app, call): Promise<Generated | RelevantFiles> => {
    if (edits.length > 0) return app.use(Patches).generate(edits, call.caller, options.allowSensitive);
    if (!task?.trim()) throw new ToolError(`Give edits, or taskDescription for a brief. ${EDIT_FORMS}`);
    return relevantFiles(app, { task, budget: app.settings.maxOutputChars - BRIEF.length }, call);
  },
  text: (data) => {
    if (!('patchId' in data)) return lines(BRIEF, relevantFilesText(data));
    const next = `apply_patch {patchId: "${data.patchId}", dryRun: false}`;
    return `Patch for ${counted(data.changes.length, 'file')}, not yet written. To write it: ${next}\n${data.patch}`;
  },
});

const applyPatch = defineTool({
  name: 'apply_patch',
  effect: 'write',
  description: 'Applies a unified diff or a patchId, all or nothing, with a backup. Writes only with dryRun: false.',
  keywords: 'edit change modify files hunk',
  input: {
    patch: fileText.optional(),
    patchId: word.optional().describe('From generate_patch'),
    dryRun: z.boolean().default(true).describe('Default true'),
    createBackup: z.boolean().default(true).describe('Default true'),
    allowSensitive,
  },
  shows: 'source',
  run: (request, app, call) => app.use(Patches).apply(request, call.caller),
  text: appliedText,
});

function backupsText(backups: BackupSummary[]): string {
  if (backups.length === 0) return 'There are no backups.';
  const line = ({ backupId, label, createdAt, files }: BackupSummary): string =>
    `${backupId} ${duration(Date.now() - Date.parse(createdAt))} ago, ${label}: ${listed(files, 5)}`;
  return lines(`${counted(backups.length, 'backup')}, newest first`, backups.map(line));
}

const restoreBackup = defineTool({
  name: 'restore_backup',
  effect: 'write',
  description: 'Undoes a patch or write, unless its files have changed since. Without backupId, lists the backups.',
  keywords: 'revert roll back undo',
  input: { backupId: word.optional() },
  run: async ({ backupId }, app): Promise<{ backups: BackupSummary[] } | { restored: string[] }> =>
    backupId === undefined
      ? { backups: await app.use(Backups).list() }
      : { restored: await app.use(Backups).restore(backupId) },
  text: (data) => {
    if ('backups' in data) return backupsText(data.backups);
    if (data.restored.length === 0) return 'Nothing to restore: the files are already as they were.';
    return `Put back ${counted(data.restored.length, 'path')}: ${listed(data.restored, 30)}`;
  },
});

export const patchTools: Tool[] = [generatePatch, applyPatch, restoreBackup];
