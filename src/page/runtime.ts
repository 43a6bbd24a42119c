import hooks from 'virtual:hooks';
import { ACTIONS, OUTLINE_BUDGET, type Glance, type PageCommands } from '../protocol/commands.ts';
import type { CommandReply, CommandRequest, PageRuntime } from '../protocol/runtime.ts';
import { captureCatches } from './capture/catching.ts';
import { captureConsole } from './capture/console.ts';
import { captureCookies } from './capture/cookies.ts';
import { captureExceptions } from './capture/exceptions.ts';
import { Outbox } from './capture/outbox.ts';
import { capturePermissions } from './capture/permissions.ts';
import { captureRequests } from './capture/requests.ts';
import { captureWorkers } from './capture/workers.ts';
import { makeDialogsInterruptible } from './dialogs.ts';
import { watchClosedRoots } from './dom/closed-roots.ts';
import { domCommands } from './dom/commands.ts';
import { findElement } from './dom/find.ts';
import { refOf } from './dom/refs.ts';
import { watchStart } from './dom/starting.ts';
import { evaluate } from './evaluate.ts';
import { dropFiles, dropState, watchDrop } from './file-drop.ts';
import { boxThrough, closedFrames } from './frames.ts';
import { helpersOf } from './helpers.ts';
import { callModule, modules } from './modules.ts';
import { within } from './natives.ts';
import { keepFirstSizes, notePause } from './pauses.ts';
import { callWith, replyTo } from './reply.ts';
import { prepareScreenshot } from './screenshot.ts';
import { Activity } from './settle/activity.ts';
import { restInDrag } from './settle/dragging.ts';
import { settle } from './settle/settle.ts';
import { endStillness, restsAfterLoad, restsAtOnce, trackFrameWork, watchStillness } from './settle/stillness.ts';
import { trackTimers } from './settle/timers.ts';
import { watchSymptoms } from './symptoms/symptoms.ts';

export interface InstalledRuntime extends PageRuntime {
  /** One after another. */
  runAll(requests: CommandRequest[]): Promise<CommandReply[]>;
  activity: Activity;
  /** For a driver that can hold on to a node, which JSON cannot carry. */
  element(selector: string): Element;
  /** For modules, which are bundled apart and must share this script's refs. */
  refOf(element: Element): string;
  modules: typeof modules;
  notePause(): void;
}

declare global {
  interface Window {
    __webdev?: InstalledRuntime;
  }
}

const PARSE_WAIT_MS = 2000;

/** Installs `window.__webdev`, once however often the script is loaded. */
export function installRuntime(): void {
  if (Object.hasOwn(window, '__webdev')) return;
  const outbox = new Outbox();
  const activity = parentActivity() ?? new Activity();
  for (const { install } of hooks) install?.();
  const { catcher, tellStrays } = captureCatches(outbox, activity);
  captureConsole(outbox, activity, catcher);
  captureExceptions(outbox, activity, catcher);
  captureRequests(outbox, activity);
  captureCookies(outbox);
  captureWorkers(outbox, activity);
  capturePermissions(outbox);
  trackTimers(activity);
  activity.routing.watchLinks(window);
  trackFrameWork();
  watchClosedRoots();
  watchStart();
  keepFirstSizes();
  makeDialogsInterruptible();
  addEventListener('pagehide', () => activity.abandon(window));
  const { hasSymptoms, ...symptomCommands } = watchSymptoms();

  const commands: PageCommands = {
    ...domCommands,
    about: () => ({ url: location.href, title: document.title }),
    beginAction: () => undefined,
    endAction() {
      activity.endAction();
      endStillness();
    },
    settle: (ceilingMs) => settle(activity, ceilingMs),
    restsAtOnce: () => restsAtOnce(activity),
    glanceOnceParsed,
    linger: (limitMs) => activity.upcoming.passed(limitMs),
    evaluate: (code, budget) => evaluate(code, budget, (error) => catcher.noteReported([error])),
    prepareScreenshot,
    closedFrames,
    boxThrough,
    restInDrag: (stage) => restInDrag(activity, stage),
    watchDrop,
    dropState,
    dropFiles,
    callModule,
    ...symptomCommands,
  };

  async function glanceOnceParsed(): Promise<Glance | undefined> {
    const isParsed = document.readyState !== 'loading' || (await parsed());
    if (!isParsed || !(await restsAfterLoad(activity)) || hasSymptoms()) return undefined;
    tellStrays();
    return { title: document.title, outline: domCommands.snapshot({ view: 'tree', budget: OUTLINE_BUDGET }) };
  }

  async function run({ name, args, lastRef }: CommandRequest): Promise<CommandReply> {
    // A debugger's pause lets a command in while the app's script is under way. Only a watch may begin there.
    if (name !== 'watchChanges') await Promise.resolve();
    const busy = activity.busy || document.readyState !== 'complete';
    if (ACTIONS.has(name)) activity.beginAction();
    if (name === 'fill' && !busy) watchStillness();
    else if (ACTIONS.has(name)) endStillness();
    const reply = await replyTo(lastRef, busy, async () => {
      if (name in domCommands && !document.body && document.readyState === 'loading') await parsed();
      return callWith(commands[name], args);
    });
    if (name === 'takeSymptoms') tellStrays();
    if (reply.error) endStillness();
    outbox.drain();
    return reply;
  }

  async function runAll(requests: CommandRequest[]): Promise<CommandReply[]> {
    const replies: CommandReply[] = [];
    for (const request of requests) replies.push(await run(request));
    return replies;
  }

  const runtime: InstalledRuntime = {
    connect: (emit, options) => outbox.connect(emit, options),
    observe: (observer) => outbox.observe(observer),
    run,
    runAll,
    activity,
    element: (selector) => findElement(selector),
    refOf,
    modules,
    notePause,
  };
  Object.defineProperty(window, '__webdev', { value: { ...helpersOf(commands), ...runtime } });
}

/** A command can arrive in a document that has no element yet. */
function parsed(): Promise<boolean> {
  return within(PARSE_WAIT_MS, (done) => document.addEventListener('DOMContentLoaded', done, { once: true }));
}

/** Commands reach into same-origin frames, so what those start must be waited for by the frame that runs them. */
function parentActivity(): Activity | undefined {
  try {
    return parent === window ? undefined : parent.__webdev?.activity;
  } catch {
    return undefined;
  }
}
