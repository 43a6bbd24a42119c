import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { Queue } from '../../core/waiting.ts';
import { createBranch, readBranches, type Branches } from './branches.ts';
import { commit, planCommit, type CommitPlan, type CommitRequest, type Committed } from './commit.ts';
import { readDiff, readDiffStat, type Diff, type DiffScope, type DiffStat } from './diff.ts';
import { readLog, type Commit, type LogOptions } from './log.ts';
import { Repository } from './repository.ts';
import { readStatus, type Status } from './status.ts';

/** Git, confined to the workspace. Outside a repository every method throws a ToolError that says so. */
export class Git {
  /** Two changes at once would fight over the index's lock. */
  private readonly changes = new Queue();

  constructor(private readonly app: App) {}

  async status(call: Call, path?: string): Promise<Status> {
    return readStatus(await this.open(call), path);
  }

  async log(options: LogOptions, call: Call): Promise<Commit[]> {
    return readLog(await this.open(call), options);
  }

  async diff(scope: DiffScope, call: Call): Promise<Diff> {
    return readDiff(await this.open(call), scope);
  }

  async diffStat(scope: DiffScope, call: Call): Promise<DiffStat> {
    return readDiffStat(await this.open(call), scope);
  }

  async branches(call: Call): Promise<Branches> {
    return readBranches(await this.open(call));
  }

  createBranch(name: string, checkout: boolean, call: Call): Promise<void> {
    return this.changes.run(async () => createBranch(await this.open(call), name, checkout));
  }

  async planCommit(request: CommitRequest, call: Call): Promise<CommitPlan> {
    return planCommit(await this.open(call), request);
  }

  commit(request: CommitRequest, call: Call): Promise<Committed> {
    return this.changes.run(async () => commit(await this.open(call), request));
  }

  private open(call: Call): Promise<Repository> {
    return Repository.open(this.app, call);
  }
}
