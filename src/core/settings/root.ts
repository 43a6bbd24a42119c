import { homedir } from 'node:os';
import path from 'node:path';
import { statOf } from '../files.ts';
import { destinationOf } from '../workspace.ts';

const HOW_TO_SET = 'Start the server with --root /path/to/project, or set WORKSPACE_ROOT, in the MCP client config.';
const SYSTEM_FOLDER =
  /^\/(?:(?:usr|var|opt|tmp|home|Users|Library|private|private\/tmp)$|(?:bin|sbin|etc|proc|sys|System|Applications|usr\/(?:local\/)?(?:s?bin|lib))(?:\/|$))|^[A-Z]:\\(?:Windows|Program Files|Users$)|\\AppData\\Local\\(?!Temp\\)/;

/** Why a folder cannot be the workspace, if it cannot. `chosen` is false for the current folder, which is a guess. */
export function rootProblem(root: string, chosen: boolean): string | undefined {
  if (!statOf(root)?.isDirectory()) return `The workspace ${root} is not a folder. ${HOW_TO_SET}`;
  const real = destinationOf(root);
  const isNoProject = real === path.parse(real).root || real === destinationOf(homedir()) || SYSTEM_FOLDER.test(real);
  if (chosen || !isNoProject) return undefined;
  return `No workspace is set, and the current folder (${root}) is not a project. ${HOW_TO_SET}`;
}
