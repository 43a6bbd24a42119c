// Many pages cancel every drop, only so that the browser does not open the file. So a file counts as taken once it is read.
import type { DropState } from '../protocol/commands.ts';
import type { UploadedFile } from '../protocol/dom.ts';
import { aim, elementAt } from './dom/aim.ts';
import { findElement } from './dom/find.ts';
import { project, viewOf } from './dom/projection.ts';
import { nextTask } from './dom/timing.ts';

let watch: { over?: Event; isRead: boolean; stop(): void } | undefined;

export function watchDrop(ref: string): void {
  watch?.stop();
  const view = findElement(ref).ownerDocument.defaultView ?? window;
  const { prototype } = view.DataTransfer;
  const { files, items } = Object.getOwnPropertyDescriptors(prototype);
  const listening = new AbortController();
  const { signal } = listening;
  const stop = (): void => {
    listening.abort();
    Object.defineProperties(prototype, { files, items });
  };
  const own: NonNullable<typeof watch> = (watch = { isRead: false, stop });
  let hasDropped = false;
  for (const [name, native] of Object.entries<PropertyDescriptor>({ files, items })) {
    Object.defineProperty(prototype, name, {
      get(this: DataTransfer): unknown {
        own.isRead ||= hasDropped;
        return native.get?.call(this);
      },
    });
  }
  view.addEventListener('dragover', (event) => (own.over = event), { capture: true, signal });
  view.addEventListener('drop', () => (hasDropped = true), { capture: true, signal });
  view.addEventListener('drop', (event) => event.preventDefault(), { signal });
}

export function dropState(isOver: boolean): DropState {
  const state = { isWelcome: watch?.over?.defaultPrevented ?? false, isRead: watch?.isRead ?? false };
  if (isOver) watch?.stop();
  return state;
}

export function transferOf(files: UploadedFile[]): DataTransfer {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    transfer.items.add(new File([bytes], name, { type }));
  }
  return transfer;
}

export async function dropFiles(ref: string, files: UploadedFile[]): Promise<boolean> {
  const at = await aim(ref);
  const dataTransfer = transferOf(files);
  const fire = (type: string): boolean => {
    const target = elementAt(at) ?? findElement(ref);
    const { x: clientX, y: clientY } = project(viewOf(target).inverse(), at);
    const init = { bubbles: true, cancelable: true, composed: true, clientX, clientY, dataTransfer };
    return target.dispatchEvent(new DragEvent(type, init));
  };
  // A made-up file has no handle, and libraries that find this method insist on one.
  const { prototype } = DataTransferItem;
  const handles = Object.getOwnPropertyDescriptor(prototype, 'getAsFileSystemHandle');
  Reflect.deleteProperty(prototype, 'getAsFileSystemHandle');
  watchDrop(ref);
  try {
    // The first may put up an overlay, which is then what takes the drop.
    for (const type of ['dragenter', 'dragover', 'dragenter']) {
      fire(type);
      await nextTask();
    }
    fire(fire('dragover') ? 'dragleave' : 'drop');
    await nextTask();
    return dropState(false).isRead;
  } finally {
    dropState(true);
    if (handles) Object.defineProperty(prototype, 'getAsFileSystemHandle', handles);
  }
}
