import type { WorkspacePath } from '../../core/workspace.ts';
import type { PageAddress, RenderStep } from '../../protocol/inspection.ts';

/** For a dev server whose compiler records wrong lines for tags: where the served code makes the tag, which its map corrects. */
export type CompiledPlace = (
  file: WorkspacePath,
  step: RenderStep,
  page: PageAddress,
  read: (url: string) => Promise<string>,
) => Promise<{ location: string; line: number; column: number } | undefined>;
