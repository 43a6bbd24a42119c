import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import type { Call, Caller } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, listed } from '../../core/text.ts';
import { Tabs } from '../tabs.ts';
import { Recording } from './recording.ts';
import type { Written } from './reports/write.ts';

const MOST_OPEN = 16;
/** A run that has ended is remembered for a while, so that whoever comes back to it is given its reports. */
const MOST_ENDED = 4;

interface Session {
  recording: Recording;
  owner: Caller;
}

/** The recorded runs, by `sessionId`. Each lasts as long as its tab. */
export class Recordings {
  private readonly open = new Map<string, Session>();
  private readonly ended = new BoundedMap<string, Session>(MOST_ENDED);
  private readonly tabs: Tabs;

  constructor(app: App) {
    this.tabs = app.use(Tabs);
  }

  async start(target: string, failOnErrors: boolean, call: Call): Promise<Recording> {
    const { caller } = call;
    const own = this.running().filter(({ owner }) => owner === caller);
    if (this.running().length >= MOST_OPEN)
      throw new ToolError(
        `${MOST_OPEN} runs are open (${namesOf(own) || 'none is yours'}). End one with ui_end_session.`,
      );
    const tab = this.tabs.add(this.tabs.freshName('ui'), caller);
    const recording = await tab
      .withDriver(call, async (driver) => {
        const started = new Recording(tab, { target, failOnErrors });
        started.follow(driver);
        return started;
      })
      .catch(async (error: unknown) => {
        await this.tabs.close(tab, caller);
        throw error;
      });
    this.open.set(tab.name, { recording, owner: caller });
    return recording;
  }

  /** The open run that a call means. */
  get(sessionId: string | undefined, caller: Caller): Recording {
    const { recording } = this.find(sessionId, caller);
    const { name } = recording.tab;
    if (recording.result)
      throw new ToolError(
        `The run ${name} has ended. ui_end_session gives its reports; ui_start_session starts another.`,
      );
    // Counts as a use of the tab.
    this.tabs.get(name, caller);
    return recording;
  }

  async end(sessionId: string | undefined, call: Call): Promise<Written> {
    const { recording, owner } = this.find(sessionId, call.caller);
    if (!recording.result) await recording.catchUp(call);
    try {
      return await recording.finish();
    } finally {
      await this.tabs.close(recording.tab, owner);
    }
  }

  private running(): Session[] {
    for (const [id, session] of this.open) {
      if (!session.recording.result) continue;
      this.open.delete(id);
      this.ended.set(id, session);
    }
    return [...this.open.values()];
  }

  private find(sessionId: string | undefined, caller: Caller): Session {
    const isOwn = ({ owner }: Session): boolean => owner === caller && !caller.sessionless;
    const own = this.running().filter(isOwn);
    if (sessionId !== undefined) {
      const named = this.open.get(sessionId) ?? this.ended.get(sessionId);
      // A client that has had to connect again is a new caller, and may still ask for the reports of its run.
      if (named && (named.owner === caller || named.owner.left?.aborted)) return named;
      const advice = own.length > 0 ? `Open runs: ${namesOf(own)}.` : 'Call ui_start_session first.';
      throw new ToolError(`There is no run "${clip(sessionId, 50)}". ${advice}`);
    }
    if (caller.sessionless) throw new ToolError('Name the sessionId that ui_start_session gave.');
    if (own.length > 1) throw new ToolError(`Several runs are open. Name one as sessionId: ${namesOf(own)}.`);
    const session = own[0] ?? [...this.ended.values()].findLast(isOwn);
    if (!session) throw new ToolError('No run is open. Call ui_start_session first.');
    return session;
  }
}

function namesOf(sessions: Session[]): string {
  return listed(sessions.map(({ recording: { tab, journal } }) => `${tab.name} "${clip(journal.about.target, 40)}"`));
}
