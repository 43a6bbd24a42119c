import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { textOf } from '../../core/files.ts';
import { lines, listed } from '../../core/text.ts';
import { cleanCopy, type CleanFolder } from '../../source/outgoing/clean-copy.ts';
import { isOurs, leftOutText, privateFiles } from '../../source/outgoing/private-files.ts';

export interface BuildContext extends CleanFolder {
  note?: string;
}

/** A build's context without our files and the project's secrets, but for those that .dockerignore takes in by name. */
export async function cleanContext(app: App, folder: string, dockerfile: string, call?: Call): Promise<BuildContext> {
  const { default: dockerIgnore } = await import('@balena/dockerignore');
  const ruleText = textOf(path.join(folder, '.dockerignore')) ?? '';
  // BuildKit prefers a Dockerfile's own rules and the legacy builder does not know them, so only what both drop is gone.
  const texts = [ruleText, textOf(`${dockerfile}.dockerignore`) ?? ruleText];
  const ruleSets = texts.map((text) => dockerIgnore({ ignorecase: false }).add(text));
  const taken = texts.flatMap((text) => [...text.matchAll(/^!\s*(?:\.?\/)?(.*\S)/gm)].map(([, name = '']) => name));
  const mayTakeFrom = (prefix: string): boolean =>
    taken.some(
      (pattern) =>
        pattern.startsWith(prefix) ||
        (/[*?[].*\/|\*\*/.test(pattern) && prefix.startsWith(pattern.replace(/[*?[].*/, ''))),
    );
  const skips = (relative: string, isFolder: boolean): boolean =>
    relative !== '.dockerignore' &&
    ruleSets.every((rules) => rules.ignores(relative)) &&
    !(isFolder && mayTakeFrom(`${relative}/`));

  const found = await privateFiles(app, { folder, skips }, call);
  const kept = found.filter((file) => taken.includes(file) && !isOurs(file));
  const leftOut = found.filter((file) => !kept.includes(file));
  const news = leftOutText(leftOut);
  const note = lines(
    news && `${news}. If the build must have one, add the line !FILE to .dockerignore.`,
    kept.length > 0 && `private, and in the build because .dockerignore names it: ${listed(kept)}`,
  );
  return { ...(await cleanCopy({ folder, skips }, leftOut)), note: note || undefined };
}
