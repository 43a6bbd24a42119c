import { randomBytes } from 'node:crypto';
import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import type { Caller } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { Backups, type Write } from './backups.ts';
import { ChangeSet, type Applied, type ChangedFile } from './change-set.ts';
import { stageEdits, type Edit } from './stage-edits.ts';
import { stagePatch } from './stage-patch.ts';

const PATCHES_KEPT = 50;

export interface Generated {
  patchId: string;
  /** Masked. The id stands for the exact one. */
  patch: string;
  changes: ChangedFile[];
}

export interface ApplyRequest {
  patch?: string;
  patchId?: string;
  dryRun: boolean;
  createBackup: boolean;
  allowSensitive?: boolean;
}

interface Source {
  patch: string | Buffer;
  bases?: Map<string, Buffer>;
  allowSensitive?: boolean;
}

/** Makes and applies patches. Those it made are kept in memory, because making one writes nothing. */
export class Patches {
  private readonly generated = new BoundedMap<string, Source & { owner: Caller }>(PATCHES_KEPT);

  constructor(private readonly app: App) {}

  async generate(edits: Edit[], owner: Caller, allowSensitive?: boolean): Promise<Generated> {
    const changeSet = stageEdits(new ChangeSet(this.app, { allowSensitive }), edits);
    const { changes } = await changeSet.apply({ label: 'generate_patch', dryRun: true });
    if (changes.length === 0) throw new ToolError('These edits change nothing: the files already read that way.');
    // Random, so that an id from before a restart never names another patch.
    const patchId = `d${randomBytes(3).toString('hex')}`;
    this.generated.set(patchId, { patch: await changeSet.patch(), bases: changeSet.bases(), allowSensitive, owner });
    return { patchId, patch: await changeSet.preview(), changes };
  }

  apply(request: ApplyRequest, caller: Caller): Promise<Applied> {
    const source = this.sourceOf(request, caller);
    const allowSensitive = request.allowSensitive ?? source.allowSensitive;
    const apply = async (write?: Write): Promise<Applied> => {
      const changeSet = new ChangeSet(this.app, { allowSensitive });
      try {
        stagePatch(changeSet, source.patch, source.bases);
      } catch (error) {
        throw error instanceof ToolError ? new ToolError(`Nothing was changed. ${error.message}`) : error;
      }
      return changeSet.apply({ label: 'apply_patch', dryRun: request.dryRun, backup: request.createBackup, write });
    };
    // Staged under the lock, so that of patches sent together, to any server, each sees what the one before left.
    return request.dryRun ? apply() : this.app.use(Backups).exclusively(apply);
  }

  private sourceOf({ patch, patchId }: ApplyRequest, caller: Caller): Source {
    if (patchId === undefined) {
      if (patch === undefined) throw new ToolError('Give patch (a unified diff) or patchId (from generate_patch).');
      return { patch };
    }
    if (patch !== undefined) throw new ToolError('Give either patch or patchId, not both.');
    const source = this.generated.get(patchId);
    if (source?.owner !== caller)
      throw new ToolError(`No patch "${clip(patchId, 40)}" is kept. Call generate_patch again.`);
    return source;
  }
}
