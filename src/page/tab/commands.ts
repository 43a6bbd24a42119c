import { ACTIONS, type CommandName } from '../../protocol/commands.ts';
import type { Target } from '../../protocol/dom.ts';
import type { CommandReply } from '../../protocol/runtime.ts';
import type { TabCommands } from '../../protocol/user-tab.ts';
import { elementOfRef, targetOf } from '../dom/refs.ts';
import { callWith, replyTo } from '../reply.ts';
import type { InstalledRuntime } from '../runtime.ts';
import { go } from './history.ts';
import { notify, type TabHost } from './host.ts';
import type { Hud } from './hud/hud.ts';
import { drag } from './input/drag.ts';
import { pressChord, typeText } from './input/keyboard.ts';
import { click, moveTo } from './input/mouse.ts';
import { upload } from './input/upload.ts';
import { takePicture } from './picture/picture.ts';
import { Resources } from './picture/resources.ts';
import { Rest } from './rest.ts';

interface Command {
  name: string;
  args: unknown[];
  lastRef: number;
}

const TAB_ACTIONS = new Set<string>(['click', 'hover', 'drag', 'type', 'press', 'upload', 'go']);
/** These give the element that they are about. */
const POINTING = new Set<string>(['aim', 'focus', 'fill']);

export function isAction(name: string): boolean {
  return TAB_ACTIONS.has(name) || ACTIONS.has(name as CommandName);
}

/** Runs an agent's commands: the page script's, and those that stand in for a driven browser. */
export class CommandRunner {
  readonly #rest: Rest;
  readonly #commands: TabCommands;

  constructor(
    private readonly runtime: InstalledRuntime,
    host: TabHost,
    private readonly hud: Hud,
  ) {
    this.#rest = new Rest(runtime.activity);
    this.#commands = {
      click: (at, options) => click(at, options, host),
      hover(at) {
        moveTo(at);
        notify(host, 'limit', "in a user's tab, hovering runs the page's handlers but not its :hover styles");
      },
      drag: (from, onto) => drag(from, onto, runtime.activity),
      type: typeText,
      press: pressChord,
      upload: (ref, files) => upload(ref, files, host),
      go,
      rest: async (ceilingMs) => {
        const settled = await this.#rest.wait(ceilingMs);
        for (const listener of host.atRest) listener();
        // Any command of the page script sends what that has held back.
        await runtime.run({ name: 'about', args: [], lastRef: 0 });
        return settled;
      },
      cachedText: async (url) => (await new Resources().fromCache(url, location.href))?.text(),
      picture: takePicture,
      pick: async (prompt, limitMs) => {
        const element = await hud.pick(prompt, limitMs);
        return element && targetOf(element);
      },
      stopPicking: () => hud.stopPicking(),
    };
  }

  async run(command: Command): Promise<CommandReply> {
    const { name } = command;
    if (isAction(name)) this.#rest.begin();
    if (Object.hasOwn(this.#commands, name)) return this.#runOwn(command);
    const reply = await this.runtime.run({ ...command, name: name as CommandName });
    const element = POINTING.has(name) && !reply.error && elementOfRef((reply.value as Target).ref);
    if (element) this.hud.pointAt(element);
    return reply;
  }

  #runOwn({ name, args, lastRef }: Command): Promise<CommandReply> {
    if (isAction(name)) this.runtime.activity.beginAction();
    return replyTo(lastRef, false, () => callWith(this.#commands[name as keyof TabCommands], args));
  }
}
