import path from 'node:path';
import { statOf, textOf } from './files.ts';
import { IgnoreRules } from './ignore-rules.ts';
import { isObject, strings, tryParseJson } from './json.ts';

function memberGlobs(folder: string): string[] {
  const manifest = tryParseJson(textOf(path.join(folder, 'package.json')) ?? '');
  const workspaces = isObject(manifest) ? manifest.workspaces : undefined;
  const list =
    /^packages:.*(?:\r?\n(?!\w).*)*/m.exec(textOf(path.join(folder, 'pnpm-workspace.yaml')) ?? '')?.[0] ?? '';
  return [
    ...strings(isObject(workspaces) ? workspaces.packages : workspaces),
    ...(list.replace(/^packages:|#.*/g, '').match(/[!\w.*@][^\s,'"\]]*/g) ?? []),
  ];
}

/** The folder above this one, in the same repository, whose npm, Yarn or pnpm workspace has it as a member. */
export function monorepoAround(member: string): string | undefined {
  for (let folder = member; !statOf(path.join(folder, '.git')) && folder !== path.dirname(folder);) {
    folder = path.dirname(folder);
    // Anchored, they read as a .gitignore's patterns do.
    const patterns = memberGlobs(folder).map((glob) => glob.replace(/^(!?)(?:\.\/)?(.*?)\/*$/, '$1/$2'));
    const relative = path.relative(folder, member).split(path.sep).join('/');
    if (new IgnoreRules().inside('', patterns.join('\n')).ignores(relative)) return folder;
  }
  return undefined;
}
