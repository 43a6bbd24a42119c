import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { lookup } from 'mrmime';
import type { CDPSession } from 'playwright-core';
import { ToolError } from '../../core/errors.ts';
import type { PointerTarget, UploadedFile } from '../../protocol/dom.ts';
import type { PageScript } from './page-script.ts';
import { ignore } from './session.ts';

interface DropTools {
  cdp: CDPSession;
  script: PageScript;
  deliver(send: () => Promise<unknown>): Promise<void>;
}

/** Gives a page files, by their absolute paths. */
export interface FileGiver {
  /** Puts them into a file input. */
  choose(cdp: CDPSession, backendNodeId: number, paths: string[]): Promise<unknown>;
  /** Gives whether the page took them. */
  drop(tools: DropTools, at: PointerTarget, paths: string[]): Promise<boolean>;
}

const COPY = 1;
const MAX_SENT_BYTES = 50 * 1024 * 1024;

const FILL_INPUT = `function (files) {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files)
    transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }));
  this.files = transfer.files;
  for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}`;

export const nameFiles: FileGiver = {
  choose: (cdp, backendNodeId, files) => cdp.send('DOM.setFileInputFiles', { files, backendNodeId }),
  async drop({ cdp, script, deliver }, { ref, x, y }, files) {
    const inFrame = { frameId: script.frameOf(ref) };
    const send = (type: 'dragEnter' | 'dragOver' | 'drop' | 'dragCancel'): Promise<void> =>
      deliver(() =>
        cdp.send('Input.dispatchDragEvent', { type, x, y, data: { items: [], files, dragOperationsMask: COPY } }),
      );
    await script.run('watchDrop', [ref], inFrame);
    // The page may put up an overlay, which is then what takes the drop.
    for (const type of ['dragEnter', 'dragOver'] as const) await send(type);
    await script.run('restInDrag', ['moved'], inFrame);
    for (const type of ['dragOver', 'dragOver'] as const) await send(type);
    // The browser would open a file that the page does not want.
    await send((await script.run('dropState', [false], inFrame)).isWelcome ? 'drop' : 'dragCancel');
    const isStillThere = await script.run('restInDrag', ['released'], inFrame).then(() => true, ignore);
    // A page that has gone on to another has acted on the drop.
    return !isStillThere || (await script.run('dropState', [true], inFrame)).isRead;
  },
};

async function contentsOf(paths: string[]): Promise<UploadedFile[]> {
  const sizes = await Promise.all(paths.map(async (path) => (await stat(path)).size));
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_SENT_BYTES)
    throw new ToolError('At most 50 MiB can be uploaded through a remote browser. Use a smaller file.');
  return Promise.all(
    paths.map(async (path) => ({
      name: basename(path),
      type: lookup(path) ?? '',
      base64: await readFile(path, 'base64'),
    })),
  );
}

/** For a browser that cannot open our paths. */
export const sendFiles: FileGiver = {
  async choose(cdp, backendNodeId, paths) {
    const value = await contentsOf(paths);
    const { objectId } = (await cdp.send('DOM.resolveNode', { backendNodeId })).object;
    await cdp.send('Runtime.callFunctionOn', { objectId, functionDeclaration: FILL_INPUT, arguments: [{ value }] });
  },
  async drop({ script }, { ref }, paths) {
    return script.run('dropFiles', [ref, await contentsOf(paths)], { frameId: script.frameOf(ref) });
  },
};
