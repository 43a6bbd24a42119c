import { ToolError } from '../core/errors.ts';
import type { DetectedStack } from './framework.ts';
import type { Package } from './package.ts';

/** Which side of its framework's range a version is on. One that cannot be told, such as `latest`, is on neither. */
async function sideOf({ stack: { versions }, version }: DetectedStack): Promise<'older' | 'newer' | undefined> {
  if (!versions || !version) return undefined;
  const { default: semver } = await import('semver');
  // An installed version may have four parts or a tag; a declared one may be Composer's or pip's kind of range.
  const range = semver.validRange(/^v?(\d+\.\d+\.\d+)\S*$/.exec(version)?.[1] ?? version.replaceAll(',', ' '));
  const least = range && semver.minVersion(range);
  if (!range || !least || semver.intersects(range, versions)) return undefined;
  return semver.ltr(least, versions) ? 'older' : 'newer';
}

function outside({ stack, version }: DetectedStack, side: string): string {
  return `${stack.name} ${version} is ${side} than the supported versions (${stack.versions})`;
}

/** A sentence for each of these frameworks whose version in the package is outside its range. */
export async function versionNotes(pkg: Package, frameworks = pkg.frameworks): Promise<string[]> {
  const notes = pkg.stacks.map(async (detected) => {
    const side = frameworks.includes(detected.stack) && (await sideOf(detected));
    return side
      ? `${outside(detected, side)}: the general tools work, but its own errors and routes may be missed`
      : [];
  });
  return (await Promise.all(notes)).flat();
}

/** Generated code would not run on an older version. On a newer one it mostly does, so that gives a note. */
export async function assertCanGenerate(pkg: Package, name: string): Promise<string[]> {
  const detected = pkg.stacks.find(({ stack }) => stack.name === name);
  const side = detected && (await sideOf(detected));
  if (!side) return [];
  if (side === 'newer') return [`${outside(detected, side)}: check that this code suits it.`];
  throw new ToolError(`${outside(detected, side)}, so nothing was generated. Write the code with write_file.`);
}
