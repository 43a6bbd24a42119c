import { nextTask } from '../../dom/timing.ts';
import { focusedElement, pageRoot } from '../../dom/tree.ts';
import { actOnKey, actOnRelease } from './key-actions.ts';
import { keyOfCharacter, keysOfChord, type Key } from './keys.ts';

const focused = (): Element => focusedElement() ?? pageRoot();

function fire(type: string, key: Key, more?: KeyboardEventInit): boolean {
  const init = { bubbles: true, cancelable: true, composed: true, view: window, which: key.keyCode };
  return focused().dispatchEvent(new KeyboardEvent(type, { ...init, ...key, ...more }));
}

/** Gives whether the app left the key to the browser. */
function keyDown(key: Key): boolean {
  const charCode = key.key === 'Enter' ? 13 : /^.$/u.test(key.key) ? key.key.codePointAt(0) : undefined;
  const isTyped = charCode !== undefined && !key.ctrlKey && !key.metaKey;
  const proceeds =
    fire('keydown', key) && (!isTyped || fire('keypress', key, { charCode, keyCode: charCode, which: charCode }));
  if (proceeds) actOnKey(focused(), key);
  return proceeds;
}

export function pressChord(chord: string): void {
  pressTogether(keysOfChord(chord));
}

function pressTogether(keys: Key[]): void {
  const proceeds = keys.map(keyDown);
  for (const [index, key] of [...keys.entries()].reverse())
    if (fire('keyup', key) && proceeds[index]) actOnRelease(focused(), key);
}

export async function typeText(text: string): Promise<void> {
  for (const character of text) {
    pressTogether([keyOfCharacter(character)]);
    // The app renders between two keys, and may move the focus, as the boxes of a one-time code do.
    await nextTask();
  }
}
