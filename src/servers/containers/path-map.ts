import path from 'node:path';
import { statOf } from '../../core/files.ts';
import { literalPattern } from '../../core/text.ts';
import { isInside, type Workspace, type WorkspacePath } from '../../core/workspace.ts';
import type { Container } from './container.ts';

interface Pair {
  host: WorkspacePath;
  container: string;
}

/** A folder where a path starts in some text, with the next part of that path. JSON may write each slash as `\/`. */
function mentionOf(folder: string): RegExp {
  const literal = literalPattern(folder).replaceAll('/', String.raw`\\?/`);
  return new RegExp(String.raw`(?<=^|[^\w./\\~-]|(?:file|phar)://|\\n)${literal}(?=\\?/([\w.@+-]*)|$|[\s"'),:])`, 'g');
}

/** Where the folders of the workspace are in one container. */
export class PathMap {
  private readonly pairs: Pair[];

  /** `builtFrom` is the build context of its image, whose files were most likely copied to the working folder. */
  constructor(
    workspace: Workspace,
    { binds, workingDir }: Pick<Container, 'binds' | 'workingDir'>,
    builtFrom?: string,
  ) {
    const copied = builtFrom ? [{ source: builtFrom, target: workingDir }] : [];
    this.pairs = [...binds, ...copied]
      .map(({ source, target }) => ({ host: workspace.find(source), container: target.replace(/\/+$/, '') }))
      .filter((pair): pair is Pair => pair.host !== undefined && pair.container !== '')
      .toSorted((a, b) => b.container.length - a.container.length);
  }

  /** The workspace folder in which the container's relative paths start. */
  folderAt(containerPath: string): WorkspacePath | undefined {
    return this.pairs.find(({ container }) => container === containerPath)?.host;
  }

  /** Undefined for a path that is not mounted. */
  inside(hostPath: string): string | undefined {
    const pair = this.pairs.find(({ host }) => isInside(host.absolute, hostPath));
    return pair && path.posix.join(pair.container, ...path.relative(pair.host.absolute, hostPath).split(path.sep));
  }

  /** Rewrites the workspace paths in an argument. */
  toContainer(text: string): string {
    return this.pairs.reduce(
      (done, { host, container }) => done.replace(mentionOf(host.absolute), () => container),
      text,
    );
  }

  /** Rewrites the paths in output. `/app/dashboard` may be a URL, so the part after the folder must exist. */
  toHost(text: string): string {
    return this.pairs.reduce(
      (done, { host, container }) =>
        done.replace(mentionOf(container), (mention, next?: string) =>
          next && statOf(path.join(host.absolute, next)) ? host.absolute.split(path.sep).join('/') : mention,
        ),
      text,
    );
  }
}
