import { ID_TAKEN, TAB_PATH, type BrokerToTab, type Claim, type TabToBroker } from '../../protocol/broker.ts';
import type { PageEvent } from '../../protocol/events.ts';
import type { AgentToTab, DialogAnswer, TabToAgent } from '../../protocol/user-tab.ts';
import { nextTask } from '../dom/timing.ts';
import { resetModules } from '../modules.ts';
import { epochTime } from '../natives.ts';
import type { InstalledRuntime } from '../runtime.ts';
import { documentRequest } from './assets.ts';
import { Backlog } from './backlog.ts';
import { CommandRunner, isAction } from './commands.ts';
import { handOver, takeOver, type Memory } from './handover.ts';
import { watchHistory } from './history.ts';
import { randomId, type TabHost } from './host.ts';
import { Hud } from './hud/hud.ts';
import { Link } from './link.ts';
import type { Reports } from './reports.ts';

/** A user's tab: inert until an agent claims it, then that agent's hands and ears. */
export class Session implements TabHost {
  readonly atRest = new Set<() => void>();
  isLeaving = false;
  readonly #memory: Memory = takeOver() ?? { key: randomId(), unsent: [], feed: [] };
  readonly #backlog = new Backlog();
  readonly #hud = new Hud(this.#memory, () => this.#takeBack());
  #documentId = randomId();
  #link: Link<BrokerToTab<AgentToTab>, TabToBroker<TabToAgent>> | undefined;
  #runner: CommandRunner | undefined;
  #onClaim: ((isClaimed: boolean) => void) | undefined;
  /** The broker has confirmed the claim on this connection, so what is sent arrives. */
  #isHeard = false;

  constructor(private readonly reports: Reports | undefined) {
    if (reports) reports.holder = () => this.#memory.claim?.agentId;
  }

  get acting(): DialogAnswer | undefined {
    return this.#memory.acting;
  }

  start(runtime: InstalledRuntime, onClaim: (isClaimed: boolean) => void): void {
    this.#runner = new CommandRunner(runtime, this, this.#hud);
    this.#onClaim = onClaim;
    this.#backlog.add(documentRequest(this.#memory.posted));
    this.#memory.posted = undefined;
    onClaim(this.#memory.claim !== undefined);
    watchHistory({
      moved: (url) => {
        this.report([{ type: 'navigation', time: epochTime(), url, newDocument: false }]);
        this.#describe(false);
      },
      leaving: (url, isPost) => {
        this.isLeaving = true;
        this.#memory.posted = isPost ? url : undefined;
        this.#tell({ type: 'leaving', url });
      },
    });
    addEventListener('pagehide', () => this.#leave());
    addEventListener('pageshow', ({ persisted }) => (persisted ? this.#return() : this.#describe(false)));
    addEventListener('focus', () => this.#describe(true));
    const personActs = ({ isTrusted }: Event): void => {
      if (isTrusted) this.#memory.acting = undefined;
    };
    for (const type of ['pointerdown', 'keydown']) addEventListener(type, personActs, true);
  }

  connect(origin: string): void {
    if (this.#link) return;
    this.#link = new Link(origin, TAB_PATH, {
      opened: () => {
        const { key, claim } = this.#memory;
        this.#link?.send({ type: 'hello', key, held: claim !== undefined, url: location.href, title: document.title });
      },
      receive: (message) => {
        if (message.type === 'relay') return void this.#obey(message.body);
        this.#memory.tabId = message.tabId;
        this.#setClaim(message.claim);
      },
      closed: (code) => {
        this.#isHeard = false;
        if (code === ID_TAKEN) Object.assign(this.#memory, { key: randomId(), tabId: undefined, claim: undefined });
        this.#hud.show('offline');
      },
    });
    this.#hud.show('connecting');
  }

  report(events: PageEvent[]): void {
    if (events.length === 0) return;
    this.reports?.add(events, this.#memory.claim !== undefined);
    if (this.#isHeard) this.#tell({ type: 'events', events });
    else for (const event of events) this.#backlog.add(event);
  }

  #setClaim(offered: Claim | undefined): void {
    const memory = this.#memory;
    const isRefused = offered !== undefined && offered.claimId === memory.refusedClaim;
    if (isRefused) this.#link?.send({ type: 'take-back' });
    const claim = isRefused ? undefined : offered;
    if (claim?.claimId !== memory.claim?.claimId) {
      Object.assign(memory, { acting: undefined, unsent: [], feed: [], narration: undefined });
      this.#hud.stopPicking();
      resetModules();
    }
    memory.claim = claim;
    this.#isHeard = claim !== undefined;
    this.#hud.show(this.#link?.isOpen ? 'online' : 'offline');
    if (claim) {
      const { status } = documentRequest(undefined);
      this.#tell({ type: 'events', events: memory.unsent.splice(0) });
      this.#tell({ type: 'document', documentId: this.#documentId, url: location.href, status });
      this.#tell({ type: 'events', events: this.#backlog.take().filter(({ type }) => type !== 'navigation') });
    }
    this.#onClaim?.(claim !== undefined);
  }

  async #obey(message: AgentToTab): Promise<void> {
    // The page script takes what begins in a socket's event for work that the page does anyway.
    await nextTask();
    if (!this.#isHeard || !this.#runner) return;
    if (message.type === 'narration') return this.#hud.narrate(message.text);
    if (message.type === 'step') return this.#hud.addStep(message);
    if (message.documentId !== this.#documentId) return;
    if (isAction(message.name)) this.#memory.acting = message.dialog;
    else if (message.name === 'endAction') [this.#memory.acting, this.isLeaving] = [undefined, false];
    this.#tell({ type: 'reply', id: message.id, reply: await this.#runner.run(message) });
  }

  #takeBack(): void {
    this.#memory.refusedClaim = this.#memory.claim?.claimId;
    this.#setClaim(this.#memory.claim);
  }

  #leave(): void {
    const memory = this.#memory;
    const unsent = memory.claim ? [...memory.unsent, ...this.#backlog.take()].slice(-100) : [];
    this.#isHeard = false;
    handOver({ ...memory, unsent });
  }

  /** Back from the history cache: the documents in between know better who holds the tab. */
  #return(): void {
    Object.assign(this.#memory, { claim: undefined, acting: undefined }, takeOver());
    this.#documentId = randomId();
    this.isLeaving = false;
  }

  #describe(focused: boolean): void {
    this.#link?.send({ type: 'about', url: location.href, title: document.title, focused });
  }

  #tell(body: TabToAgent): void {
    if (this.#isHeard) this.#link?.send({ type: 'relay', body });
  }
}
