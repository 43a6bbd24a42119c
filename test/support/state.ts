import { Workspace } from '../../src/core/workspace.ts';

/** Where a server that was started with the test run's XDG_STATE_HOME keeps this workspace's private files. */
export const stateFolderOf = (root: string) => new Workspace(root).stateFolder;
