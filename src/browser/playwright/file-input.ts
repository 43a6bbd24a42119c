import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { lookup } from 'mrmime';
import type { CDPSession } from 'playwright-core';
import { ToolError } from '../../core/errors.ts';

/** Puts files, given by their absolute paths, into a file input. */
export type SetFiles = (cdp: CDPSession, backendNodeId: number, paths: string[]) => Promise<unknown>;

const MAX_SENT_BYTES = 50 * 1024 * 1024;

const FILL_INPUT = `function (files) {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files)
    transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }));
  this.files = transfer.files;
  for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}`;

export const nameFiles: SetFiles = (cdp, backendNodeId, files) =>
  cdp.send('DOM.setFileInputFiles', { files, backendNodeId });

/** For a browser that cannot open our paths. */
export const sendFiles: SetFiles = async (cdp, backendNodeId, paths) => {
  const sizes = await Promise.all(paths.map(async (path) => (await stat(path)).size));
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_SENT_BYTES)
    throw new ToolError('At most 50 MiB can be uploaded through a remote browser. Use a smaller file.');
  const files = await Promise.all(
    paths.map(async (path) => ({
      name: basename(path),
      type: lookup(path) ?? '',
      base64: await readFile(path, 'base64'),
    })),
  );
  const { objectId } = (await cdp.send('DOM.resolveNode', { backendNodeId })).object;
  await cdp.send('Runtime.callFunctionOn', {
    objectId,
    functionDeclaration: FILL_INPUT,
    arguments: [{ value: files }],
  });
};
