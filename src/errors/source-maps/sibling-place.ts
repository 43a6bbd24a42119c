import path from 'node:path';
import type { Place } from '../../core/diagnostic.ts';
import { statOf } from '../../core/files.ts';
import type { Frame } from '../../core/frame.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isLibrary } from './source-paths.ts';

/**
 * The place of a frame in another member of the monorepo around the workspace: `../../packages/ui/price.ts`.
 * The file is not read, since it lies outside.
 */
export function siblingPlace(workspace: Workspace, name: string, frame: Frame): Place | undefined {
  const { monorepo, root } = workspace;
  if (!monorepo) return undefined;
  // Bundlers name a source from the app's folder or from the monorepo's.
  const file = [root, monorepo.root]
    .map(({ absolute }) => monorepo.find(path.resolve(absolute, name)))
    .find((one) => one && statOf(one.absolute)?.isFile());
  if (!file || isLibrary(`/${file.relative}`) || workspace.find(file.absolute)) return undefined;
  const { line, column, function: called } = frame;
  return {
    file: path.relative(root.absolute, file.absolute).replaceAll(path.sep, '/'),
    line,
    column,
    function: called,
  };
}
