import type { UploadedFile } from '../../../protocol/dom.ts';
import { takesNoFiles } from '../../../protocol/dragging.ts';
import { aim } from '../../dom/aim.ts';
import { findElement } from '../../dom/find.ts';
import { announceChange } from '../../dom/input-events.ts';
import { labelOf } from '../../dom/names.ts';
import { PageError } from '../../dom/page-error.ts';
import { until } from '../../dom/timing.ts';
import { isInPage } from '../../dom/tree.ts';
import { dropFiles, transferOf } from '../../file-drop.ts';
import type { TabHost } from '../host.ts';
import { click } from './mouse.ts';

const CHOOSER_WAIT_MS = 3000;

const isFileInput = (target: unknown): target is HTMLInputElement =>
  (target as Partial<Element>).matches?.('input[type=file]') === true;

export async function upload(ref: string, files: UploadedFile[], host: TabHost): Promise<void> {
  const named = findElement(ref);
  const label = labelOf(named);
  const input = isFileInput(named) ? named : await inputOpenedBy(named, ref, host);
  if (!input) {
    if (isInPage(named) && (await dropFiles(ref, files))) return;
    throw new PageError(takesNoFiles(label));
  }
  if (input.disabled) throw new PageError(`${label} is disabled.`);
  if (files.length > 1 && !input.multiple) throw new PageError(`${label} takes one file, not ${files.length}.`);
  input.files = transferOf(files).files;
  announceChange(input);
}

/** Clicks the control, and catches the input that it clicks in turn, which need not be in the document. */
async function inputOpenedBy(control: Element, ref: string, host: TabHost): Promise<HTMLInputElement | undefined> {
  const view = control.ownerDocument.defaultView ?? window;
  const { prototype } = view.HTMLInputElement;
  const { showPicker } = prototype;
  let opened: HTMLInputElement | undefined;
  const keep = (input: unknown): boolean => isFileInput(input) && Boolean((opened = input));
  const onClick = (event: Event): void => {
    if (keep(event.composedPath()[0])) event.preventDefault();
  };
  prototype.click = prototype.showPicker = function (this: HTMLInputElement): void {
    if (!keep(this)) view.HTMLElement.prototype.click.call(this);
  };
  view.addEventListener('click', onClick, true);
  try {
    await click(await aim(ref), {}, host);
    return await until(() => opened, CHOOSER_WAIT_MS);
  } finally {
    view.removeEventListener('click', onClick, true);
    Reflect.deleteProperty(prototype, 'click');
    prototype.showPicker = showPicker;
  }
}
