import path from 'node:path';
import { SCRIPT_FILE } from '../core/file-kinds.ts';
import { textOf } from '../core/files.ts';
import { writtenFiles } from '../core/source-files.ts';
import type { Folder } from './folder.ts';

const NOT_THE_APP =
  /^(?:examples?|e2e|cypress|(?:src\/)?test(?:s|ing)?)\/|test-?[uU]tils|(?:^|\/)(?:__\w+__|\.\w+)\/|\.(?:test|spec|stories|cy)\.\w+$/;
const MAX_SCRIPT_BYTES = 500_000;

export interface Script {
  /** From the package. */
  name: string;
  text: string;
}

/** A package's own JavaScript and TypeScript: no tests, no build output, and nothing of a package inside it. */
export function appScripts(pkg: Folder): Script[] {
  const files = writtenFiles(pkg.workspace, pkg.dir);
  const innerPackages = files
    .filter((file) => file.endsWith('/package.json') && /"(?:name|dependencies)"/.test(pkg.text(file) ?? ''))
    .map((file) => `${path.posix.dirname(file)}/`);
  return files
    .filter((file) => SCRIPT_FILE.test(file) && !NOT_THE_APP.test(file))
    .filter((file) => !innerPackages.some((folder) => file.startsWith(folder)))
    .map((name) => ({ name, text: textOf(path.join(pkg.dir.absolute, name), MAX_SCRIPT_BYTES) ?? '' }));
}
