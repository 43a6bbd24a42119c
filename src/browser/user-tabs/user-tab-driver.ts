import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { lookup } from 'mrmime';
import { ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { counted } from '../../core/text.ts';
import type { Loaded } from '../../errors/source-maps/loaded-texts.ts';
import type { CommandName, CommandResult, Evaluated, ModuleCall, PageCommands } from '../../protocol/commands.ts';
import type { DomCommands, PointerTarget, Target } from '../../protocol/dom.ts';
import type { PageEvent } from '../../protocol/events.ts';
import type { TabCommands } from '../../protocol/user-tab.ts';
import type { DialogAnswer, PageDriver, Screenshot, Settled } from '../driver.ts';
import {
  acrossDocuments,
  ANSWER_MS,
  HEAVY_ANSWER_MS,
  ifDocumentGone,
  NAVIGATED,
  NO_RESULT,
  withRetries,
} from '../retries.ts';
import { assertWebUrl, splitLogin } from '../urls.ts';
import type { RunOptions, TabChannel } from './channel.ts';
import { moveTab, settleTab } from './movement.ts';

const OWN_BROWSER = `For the server's own browser, pass tab: "main".`;
const MAX_UPLOAD_MIB = 32;
const CACHE_LIMIT_MS = 2000;
const KEY_LIMIT_MS = 100;

const withoutPoint = ({ ref, label }: PointerTarget): Target => ({ ref, label });

/** A tab of the user's own browser, driven by the script in it. */
export class UserTabDriver implements PageDriver {
  private loadedAt = Date.now();

  constructor(private readonly channel: TabChannel) {}

  get closed(): boolean {
    return this.channel.ending !== undefined;
  }

  heed(signal: AbortSignal | undefined): void {
    this.channel.signal = signal;
  }

  url(): string {
    return this.channel.url;
  }

  onEvent(listener: (event: PageEvent) => void): void {
    this.channel.onEvent((event) => {
      if (event.type === 'navigation' && event.newDocument) this.loadedAt = Date.now();
      listener(event);
    });
  }

  loaded(url: string): Loaded | undefined {
    const { channel } = this;
    if (this.closed || !channel.isConnected || !url.startsWith(`${new URL(this.url()).origin}/`)) return undefined;
    const text = async (): Promise<string | undefined> =>
      (await channel.perform('cachedText', [url], { limitMs: CACHE_LIMIT_MS })) ?? undefined;
    return { at: this.loadedAt, text };
  }

  /** A window that the page opens is reported as a notice, and stays the person's. */
  onPopup(): void {}

  async call<Name extends CommandName>(
    name: Name,
    ...args: Parameters<PageCommands[Name]>
  ): Promise<CommandResult<Name>> {
    const run = (given: unknown[], options?: RunOptions): Promise<CommandResult<Name>> =>
      this.channel.run(name, given, options) as Promise<CommandResult<Name>>;
    if (name === 'callModule' && (args[1] as ModuleCall).heavy) return run(args, { limitMs: HEAVY_ANSWER_MS });
    if (name !== 'waitFor')
      return withRetries(
        name,
        () => run(args),
        () => this.channel.leavingFor !== undefined,
      );
    const [wanted] = args as Parameters<DomCommands['waitFor']>;
    const { signal } = this.channel;
    return acrossDocuments(wanted.timeoutMs, (timeoutMs) =>
      run([{ ...wanted, timeoutMs }], { limitMs: timeoutMs + ANSWER_MS, signal }),
    ).finally(() => signal?.aborted && void this.channel.run('stopWaiting', []).catch(() => {}));
  }

  evaluate(code: string, budget: number): Promise<Evaluated> {
    const result = this.channel.run('evaluate', [code, budget], {
      late: NO_RESULT,
      signal: this.channel.signal,
    }) as Promise<Evaluated>;
    return result.catch(ifDocumentGone(NAVIGATED));
  }

  /** The script lives only in the app's pages, so a tab that went elsewhere would be lost. */
  async navigate(url: string, timeoutMs: number): Promise<{ status?: number }> {
    assertWebUrl(url);
    const { origin } = new URL(this.url());
    if (new URL(url).origin !== origin)
      throw new ToolError(`A user's tab stays on ${origin}: give a path. ${OWN_BROWSER}`);
    if (splitLogin(url).login)
      throw new ToolError(`In a user's tab, the person answers HTTP authentication. ${OWN_BROWSER}`);
    return moveTab(this.channel, { url }, timeoutMs);
  }

  /** A page cannot ask for a reload past the cache. */
  async travel(direction: 'back' | 'forward' | 'reload' | 'hard-reload'): Promise<{ status?: number }> {
    if (direction === 'hard-reload')
      this.channel.notify("a user's tab cannot bypass its cache, so this was a plain reload");
    return moveTab(this.channel, { direction: direction === 'hard-reload' ? 'reload' : direction }, ANSWER_MS);
  }

  emulate(): Promise<void> {
    return Promise.reject(
      new ToolError(
        `A user's tab keeps its own size, device, colour scheme, place, permissions and network. ${OWN_BROWSER}`,
      ),
    );
  }

  answerDialogs(answer: DialogAnswer): void {
    this.channel.dialog = answer;
  }

  async click(selector: string, { button, double }: Parameters<TabCommands['click']>[1]): Promise<Target> {
    const at = await this.call('aim', selector);
    await this.deliver('click', [at, { button, double }]);
    return withoutPoint(at);
  }

  async hover(selector: string): Promise<Target> {
    const at = await this.call('aim', selector, { allowDisabled: true });
    await this.deliver('hover', [at]);
    return withoutPoint(at);
  }

  async drag(selector: string, onto: string): Promise<[Target, Target]> {
    const end = await this.call('aim', onto, { allowDisabled: true });
    const start = await this.call('aim', selector);
    await this.deliver('drag', [start, end]);
    return [withoutPoint(start), withoutPoint(end)];
  }

  async type(selector: string | undefined, text: string): Promise<Target | undefined> {
    const target = selector === undefined ? undefined : await this.call('focus', selector);
    await this.deliver('type', [text], { limitMs: ANSWER_MS + text.length * KEY_LIMIT_MS });
    return target;
  }

  async press(selector: string | undefined, key: string): Promise<Target | undefined> {
    const target = selector === undefined ? undefined : await this.call('focus', selector);
    await this.deliver('press', [key]);
    return target;
  }

  async upload(selector: string, files: string[]): Promise<Target> {
    if (files.reduce((bytes, file) => bytes + (statOf(file)?.size ?? 0), 0) > MAX_UPLOAD_MIB * 2 ** 20)
      throw new ToolError(`A user's tab takes uploads of up to ${MAX_UPLOAD_MIB} MiB. ${OWN_BROWSER}`);
    const target = await this.call('locate', selector);
    const contents = files.map(async (file) => {
      return { name: path.basename(file), type: lookup(file) ?? '', base64: await readFile(file, 'base64') };
    });
    await this.deliver('upload', [target.ref, await Promise.all(contents)]);
    return target;
  }

  settle(ceilingMs: number): Promise<Settled> {
    return settleTab(this.channel, ceilingMs);
  }

  async screenshot(options: Parameters<TabCommands['picture']>[0]): Promise<Screenshot> {
    const { original, fitted, cut, missing } = await withRetries(
      'prepareScreenshot',
      () => this.channel.perform('picture', [options]),
      () => false,
    );
    const png = Buffer.from(original, 'base64');
    const leftOut =
      missing > 0 ? `, without ${counted(missing, 'image, font or frame', 'images, fonts or frames')}` : '';
    const caveat = `redrawn from the DOM of the user's tab${leftOut}`;
    return { original: png, fitted: fitted ? Buffer.from(fitted, 'base64') : png, cut, caveat };
  }

  /** The element that the person points at, on whichever page they go to for it. */
  async pick(prompt: string, limitMs: number, signal: AbortSignal): Promise<Target | undefined> {
    try {
      return await acrossDocuments(limitMs, (leftMs) =>
        this.channel.perform('pick', [prompt, leftMs], { limitMs: leftMs + ANSWER_MS, signal }),
      );
    } finally {
      if (signal.aborted) this.channel.perform('stopPicking', []).catch(() => {});
    }
  }

  /** Gives the tab back; it stays open. */
  close(): Promise<void> {
    return this.channel.agent.release(this.channel);
  }

  /** Input that makes the page navigate has been delivered, though it may never be acknowledged. */
  private async deliver<Name extends keyof TabCommands>(
    name: Name,
    args: Parameters<TabCommands[Name]>,
    options?: RunOptions,
  ): Promise<void> {
    const { moves } = this.channel;
    await this.channel.perform(name, args, options).catch((error: unknown) => {
      const isNavigating = this.channel.leavingFor !== undefined || this.channel.moves > moves;
      if (!isNavigating) throw error;
      ifDocumentGone(undefined)(error);
    });
  }
}
