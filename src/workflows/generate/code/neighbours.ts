import path from 'node:path';
import { TEST_FILE } from '../../../core/file-kinds.ts';
import { textOf } from '../../../core/files.ts';
import { writtenFiles } from '../../../core/source-files.ts';
import type { Package } from '../../../project/package.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import type { Sources } from '../../../source/syntax/sources.ts';

const { posix } = path;

const NOT_WRITTEN_BY_HAND = /^public\/|(?:^|\/)\.|\.gen\.\w+$/;
const VOTERS_PER_RING = 25;
const MAX_VOTERS = 150;

/** `Button` for `Button.test.tsx`. */
export function stemOf(file: string): string {
  return posix.basename(file).replace(/\..*/, '');
}

/** Whether the file is the main one of a folder named for it: `Button/Button.tsx`, `Button/index.tsx`. */
export function ownsFolder(file: string): boolean {
  return ['index', posix.basename(posix.dirname(file))].includes(stemOf(file));
}

/** The folder that a file counts as lying in. */
export function homeOf(file: string): string {
  return posix.dirname(ownsFolder(file) ? posix.dirname(file) : file);
}

/** The most frequent value; of equals, the first. */
export function commonest<Value>(values: Value[]): Value | undefined {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].toSorted(([, a], [, b]) => b - a)[0]?.[0];
}

/** 0 in the folder, 1 below it, 2 in its parent, 3 elsewhere below the parent, and so on. */
function ringOf(file: string, folder: string): number {
  const steps = posix.relative(`/${folder}`, `/${homeOf(file)}`).split('/');
  const up = steps.filter((step) => step === '..').length;
  return up * 2 + (steps.some((step) => step !== '' && step !== '..') ? 1 : 0);
}

/** A package's files, as evidence of how its authors write. All paths are relative to the workspace. */
export class Neighbours {
  readonly files: string[];
  /** Picks out scripts and components. */
  readonly code = { test: (file: string): boolean => this.sources.workspace.kinds.isModule(file) };

  constructor(
    pkg: Package,
    private readonly sources: Sources,
  ) {
    const own = writtenFiles(pkg.workspace, pkg.dir).filter((file) => !NOT_WRITTEN_BY_HAND.test(file));
    this.files = own.map((file) => posix.join(pkg.dir.relative, file));
  }

  read(file: string): SourceFile | undefined {
    const found = this.sources.workspace.find(file);
    return found && this.sources.read(found);
  }

  /** What most of the nearest files with an opinion say. Files further off are asked only if none is nearer. */
  usual<Value>(
    folder: string,
    kind: Pick<RegExp, 'test'>,
    opinion: (source: SourceFile) => Value | undefined,
  ): Value | undefined {
    const rings: string[][] = [];
    for (const file of this.files) if (kind.test(file)) (rings[ringOf(file, folder)] ??= []).push(file);
    let asked = 0;
    for (const ring of rings.filter(Boolean)) {
      const voters = ring.slice(0, VOTERS_PER_RING).flatMap((file) => this.read(file) ?? []);
      const votes = voters.map(opinion).filter((vote) => vote !== undefined);
      asked += voters.length;
      if (votes.length > 0 || asked > MAX_VOTERS) return commonest(votes);
    }
    return undefined;
  }

  /** The scripts whose text matches, without parsing the others. */
  mentioning(pattern: RegExp): SourceFile[] {
    const { workspace } = this.sources;
    const scripts = this.files.filter((file) => this.code.test(file) && !TEST_FILE.test(file));
    return scripts
      .filter((file) => pattern.test(textOf(path.join(workspace.root.absolute, file)) ?? ''))
      .flatMap((file) => this.read(file) ?? []);
  }
}
