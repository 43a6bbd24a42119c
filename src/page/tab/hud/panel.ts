import { now, requestFrame } from '../../natives.ts';
import type { Memory } from '../handover.ts';
import { make } from './make.ts';

export type Connection = 'connecting' | 'online' | 'offline';

export interface FeedEntry {
  text: string;
  failed: boolean;
}

const CHARACTER_MS = 18;
const LONGEST_TYPING_MS = 1500;
const UNCLAIMED = { connecting: 'Connecting', online: 'Ready for an agent', offline: 'No agent running' };
const CLAIMED = { connecting: 'reconnecting', online: 'is driving', offline: 'reconnecting' };

/** The card in the corner: a pill while the tab is free, and the agent's doings while it is claimed. */
export class Panel {
  readonly #name = make('strong', 'name');
  readonly #state = make('span', 'state');
  readonly #tabId = make('code', 'tab-id');
  readonly #fold = make('button', 'fold');
  readonly #intent = make('p', 'intent');
  readonly #narration = make('p', 'narration');
  readonly #feed = make('ol', 'feed');
  readonly #takeBack = make('button', 'take-back', 'Take back this tab');
  readonly element = make(
    'section',
    'panel',
    make('header', '', make('i', 'dot'), this.#name, this.#state, this.#tabId, this.#fold),
    make('div', 'details', this.#intent, this.#narration, this.#feed, this.#takeBack),
  );
  #typing: object | undefined;

  constructor(
    private readonly memory: Memory,
    takeBack: () => void,
  ) {
    this.element.ariaLabel = 'web-dev-mcp';
    this.#state.role = 'status';
    this.#takeBack.onclick = takeBack;
    this.#fold.onclick = () => {
      memory.collapsed = !memory.collapsed;
      this.#renderFold();
    };
    // A modal dialog makes all else inert, the HUD included; the person must still be able to take the tab back.
    const clickThroughModal = (event: MouseEvent): void => {
      const { left, right, top, bottom } = this.#takeBack.getBoundingClientRect();
      const isOnButton = event.x > left && event.x < right && event.y > top && event.y < bottom;
      if (!event.isTrusted || !isOnButton) return;
      event.stopImmediatePropagation();
      takeBack();
    };
    addEventListener(
      'click',
      (event) => memory.claim && document.querySelector(':modal') && clickThroughModal(event),
      true,
    );
  }

  render(connection: Connection): void {
    const { claim, tabId, feed, narration } = this.memory;
    this.element.dataset.connection = connection;
    this.#name.textContent = claim?.agentName ?? '';
    this.#state.textContent = (claim ? CLAIMED : UNCLAIMED)[connection];
    this.#tabId.textContent = tabId ?? '';
    this.#intent.textContent = claim?.intent ?? '';
    if (!this.#typing || !narration) this.#narration.textContent = narration ?? '';
    this.#feed.replaceChildren(...feed.map(({ text, failed }) => make('li', failed ? 'failed' : '', text)));
    this.#renderFold();
  }

  typeNarration(): void {
    const characters = Array.from(this.memory.narration ?? '');
    const [typing, began] = [(this.#typing = {}), now()];
    const lasts = Math.min(characters.length * CHARACTER_MS, LONGEST_TYPING_MS);
    const type = (): void => {
      if (this.#typing !== typing) return;
      const isDone = now() - began >= lasts || document.hidden || matchMedia('(prefers-reduced-motion)').matches;
      const typed = characters.slice(0, Math.ceil((characters.length * (now() - began)) / lasts));
      this.#narration.textContent = isDone ? (this.memory.narration ?? '') : typed.join('');
      this.#narration.classList.toggle('typing', !isDone);
      if (isDone) this.#typing = undefined;
      else requestFrame(type);
    };
    type();
  }

  #renderFold(): void {
    const collapsed = this.memory.collapsed === true;
    this.element.classList.toggle('collapsed', collapsed);
    this.#fold.ariaExpanded = String(!collapsed);
    this.#fold.ariaLabel = collapsed ? 'Expand' : 'Collapse';
  }
}
