import { stat } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { messageOf, ToolError } from '../../core/errors.ts';
import { within } from '../../core/waiting.ts';
import type { PointerTarget, Target } from '../../protocol/dom.ts';
import { DRAG_STEPS, justPast, takesNoFiles, type DragStage } from '../../protocol/dragging.ts';
import type { InputKind } from '../../protocol/runtime.ts';
import type { ClickOptions } from '../driver.ts';
import type { Commands } from './commands.ts';
import type { FileGiver } from './file-input.ts';
import type { PageScript } from './page-script.ts';
import { ignore, type Session } from './session.ts';
import { ifBusy, type Watchdog } from './watchdog.ts';

const CHOOSER_WAIT_MS = 3000;
const KEY_LIMIT_MS = 100;
const BUTTONS = { left: 1, right: 2, middle: 4 };

/** Real mouse and keyboard input, which the page cannot tell from a person's. */
export class Input {
  private onChooser: ((backendNodeId: number | undefined) => void) | undefined;

  constructor(
    private readonly page: Page,
    private readonly session: Session,
    private readonly script: PageScript,
    private readonly commands: Commands,
    private readonly watchdog: Watchdog,
    private readonly files: FileGiver,
  ) {
    session.cdp.on('Page.fileChooserOpened', ({ backendNodeId }) => {
      if (this.onChooser) this.onChooser(backendNodeId);
      else session.notice('dialog', 'a file chooser opened and was dismissed; an upload step picks files');
    });
  }

  async click(selector: string, { button = 'left', double }: ClickOptions): Promise<Target> {
    const { x, y, ...target } = await this.aim(selector);
    const { cdp } = this.session;
    const down = { x, y, button, buttons: BUTTONS[button], force: 0.5 };
    await this.deliver(async () => {
      for (const clickCount of double ? [1, 2] : [1]) {
        // A move alone would wait for the next frame.
        await this.send('pointerdown', selector, () =>
          Promise.all([
            clickCount === 1 && cdp.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x, y }),
            cdp.send('Input.dispatchMouseEvent', { type: 'mousePressed', ...down, clickCount }),
          ]),
        );
        await this.send('pointerup', selector, () =>
          cdp.send('Input.dispatchMouseEvent', { type: 'mouseReleased', x, y, button, buttons: 0, clickCount }),
        );
      }
    });
    return target;
  }

  async hover(selector: string): Promise<Target> {
    const { x, y, ...target } = await this.aim(selector, true);
    await this.deliver(() => this.send('pointermove', selector, () => this.page.mouse.move(x, y)));
    return target;
  }

  async drag(selector: string, onto: string): Promise<[Target, Target]> {
    const { mouse } = this.page;
    // The target is found first: once the drag is on, a preview under the pointer may cover it or look just like it.
    const before = await this.aim(onto, true);
    const { ref } = before;
    const start = await this.aim(selector);
    const unobserved = (send: () => Promise<void>): Promise<void> =>
      this.deliver(() => this.watchdog.probe.input.unobserved(send));
    // What goes wrong meanwhile, such as a navigation, is for settling to tell.
    const rest = (stage: DragStage): Promise<void> =>
      this.script
        .run('restInDrag', [stage], { frameId: this.script.frameOf(selector), yieldsAfterMs: 0 })
        .catch(ignore);
    await unobserved(async () => {
      await mouse.move(start.x, start.y);
      await mouse.down();
    });
    try {
      await rest('pressed');
      await unobserved(() => mouse.move(start.x + DRAG_STEPS, start.y + DRAG_STEPS, { steps: 2 }));
      await rest('moved');
      const end = justPast(start, await this.commands.call('aimDrop', [ref]).catch(() => before));
      await unobserved(() => mouse.move(end.x, end.y, { steps: DRAG_STEPS }));
      await rest('moved');
      await unobserved(() => mouse.move(end.x, end.y));
    } finally {
      await this.deliver(() => this.send('pointerup', onto, () => mouse.up()));
    }
    await rest('released');
    return [
      { ref: start.ref, label: start.label },
      { ref, label: before.label },
    ];
  }

  async type(selector: string | undefined, text: string): Promise<Target | undefined> {
    const target = await this.focus(selector);
    const typeAll = async (): Promise<void> => {
      for (const [part, key] of text.matchAll(/([ -~\r\n])|[^ -~\r\n]+/g))
        await (key
          ? this.stroke(key, selector)
          : this.watchdog.probe.input.unobserved(() => this.page.keyboard.type(part)));
    };
    await this.deliver(typeAll, 30_000 + text.length * KEY_LIMIT_MS);
    return target;
  }

  async press(selector: string | undefined, key: string): Promise<Target | undefined> {
    const { keyboard } = this.page;
    const target = await this.focus(selector);
    const [, chord = '', last = key] = /^((?:[^+]+\+)*)(.+)$/s.exec(key) ?? [];
    const modifiers = chord.split('+').slice(0, -1);
    try {
      await this.deliver(async () => {
        for (const held of modifiers) await this.send('keydown', selector, () => keyboard.down(held));
        await this.stroke(last, selector);
        for (const held of modifiers.toReversed()) await this.send('keyup', selector, () => keyboard.up(held));
      });
    } catch (error) {
      if (!messageOf(error).includes('Unknown key')) throw error;
      // The modifiers ahead of the unknown key are still down.
      for (const held of modifiers) await this.deliver(() => keyboard.up(held)).catch(ignore);
      throw new ToolError(`Unknown key "${key}". Keys are spelled like Enter, Escape, ArrowDown, a or Control+a.`);
    }
    return target;
  }

  async upload(selector: string, files: string[]): Promise<Target> {
    const { cdp } = this.session;
    for (const file of files) {
      if (!(await stat(file).catch(ignore))?.isFile())
        throw new ToolError(`${file} is not a file, so it cannot be uploaded.`);
    }
    const target = await this.commands.call('locate', [selector]);
    const named = await this.script.withElement(target.ref, (objectId) => this.describe({ objectId }));
    const input = named.isFileInput ? named : await this.openChooser(target);
    if (!input) return this.drop(target, files);
    if (input.attributes.has('disabled')) throw new ToolError(`${target.label} is disabled.`);
    if (files.length > 1 && !input.attributes.has('multiple')) {
      throw new ToolError(`${target.label} takes one file, not ${files.length}.`);
    }
    await this.commands.call('beginAction', [target.ref]);
    await this.deliver(() => this.files.choose(cdp, input.backendNodeId, files));
    return target;
  }

  private async openChooser(target: Target): Promise<FileControl | undefined> {
    const opened = new Promise<number | undefined>((resolve) => (this.onChooser = resolve));
    try {
      await this.click(target.ref, {});
      const backendNodeId = await this.watchdog.guard(() => within(CHOOSER_WAIT_MS, opened));
      return backendNodeId === undefined
        ? undefined
        : await this.watchdog.guard(() => this.describe({ backendNodeId }));
    } finally {
      this.onChooser = undefined;
    }
  }

  private async drop(target: Target, files: string[]): Promise<Target> {
    const { session, watchdog } = this;
    const deliver = (send: () => Promise<unknown>): Promise<void> =>
      this.deliver(() => watchdog.probe.input.unobserved(send));
    // The click may have taken it away.
    const at = await this.aim(target.ref).catch(ignore);
    if (at && (await this.files.drop({ cdp: session.cdp, script: this.script, deliver }, at, files))) return target;
    throw new ToolError(takesNoFiles(target.label));
  }

  private async describe(which: { objectId: string } | { backendNodeId: number }): Promise<FileControl> {
    const {
      backendNodeId,
      localName,
      attributes: flat = [],
    } = (await this.session.cdp.send('DOM.describeNode', which)).node;
    const attributes = new Map(
      flat.flatMap((name, index) => (index % 2 ? [] : [[name, flat[index + 1] ?? ''] as const])),
    );
    return {
      backendNodeId,
      attributes,
      isFileInput: localName === 'input' && attributes.get('type')?.toLowerCase() === 'file',
    };
  }

  private aim(selector: string, allowDisabled = false): Promise<PointerTarget> {
    return this.commands.call('aim', [selector, { allowDisabled }]);
  }

  private async focus(selector: string | undefined): Promise<Target | undefined> {
    if (selector !== undefined) return this.commands.call('focus', [selector]);
    await this.commands.call('beginAction', []);
    return undefined;
  }

  private async stroke(key: string, selector: string | undefined): Promise<void> {
    await this.send('keydown', selector, () => this.page.keyboard.down(key));
    await this.send('keyup', selector, () => this.page.keyboard.up(key));
  }

  private send(kind: InputKind, selector: string | undefined, event: () => Promise<unknown>): Promise<void> {
    const { input } = this.watchdog.probe;
    return this.script.frameOf(selector) === undefined ? input.deliver(kind, event) : input.unobserved(event);
  }

  /** Input that makes the page close itself, or keeps it busy, has been delivered, though it is not acknowledged. */
  private async deliver(send: () => Promise<unknown>, limitMs?: number): Promise<void> {
    const wasOpen = !this.page.isClosed();
    try {
      await this.watchdog.guard(send, { limitMs, yieldsAfterMs: 0 }).catch(ifBusy);
    } catch (error) {
      if (!(wasOpen && this.page.isClosed() && this.page.context().browser()?.isConnected())) throw error;
    }
  }
}

interface FileControl {
  backendNodeId: number;
  isFileInput: boolean;
  attributes: Map<string, string>;
}
