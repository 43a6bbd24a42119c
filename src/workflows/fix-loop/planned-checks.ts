import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import type { CheckKind } from '../../project/abilities/checker.ts';
import type { CheckRequest } from '../checks/check-run.ts';
import { NothingToCheck, planChecks } from '../checks/planning/plan.ts';

export const USUAL_CHECKS: readonly CheckKind[] = ['test', 'lint', 'typecheck'];

export interface PlannedCheck {
  kind: CheckKind;
  /** As a check's reply names it: `tsc -b`. */
  tool: string;
  package: string;
  /** Why it cannot run now. */
  problem?: string;
}

/** What such a request would run, without running it. */
export async function plannedChecks(app: App, request: CheckRequest): Promise<PlannedCheck[]> {
  try {
    const { steps } = await planChecks(app, request);
    return steps.map(({ kind, checker, plan, pkg, problem }) => {
      return { kind, tool: plan.label ?? checker, package: pkg.dir.relative, problem };
    });
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    if (error instanceof NothingToCheck) return [];
    // A broken manifest hides what is set up, which is not the same as nothing.
    return request.kinds.map((kind) => ({
      kind,
      tool: 'unknown',
      package: request.package ?? '.',
      problem: error.message,
    }));
  }
}
