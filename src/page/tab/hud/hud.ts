import { startTimer } from '../../natives.ts';
import type { Memory } from '../handover.ts';
import styles from './hud.css';
import { make } from './make.ts';
import { Panel, type Connection, type FeedEntry } from './panel.ts';
import { pickElement } from './picker.ts';
import { Pointer } from './pointer.ts';

const FEED_LENGTH = 5;
/** A page that is slow to finish loading gets the HUD all the same. */
const MOUNT_WAIT_MS = 1500;

/** What the person sees of the agent. Nothing here is ever waited for by an action. */
export class Hud {
  readonly #host = document.createElement('web-dev-mcp-hud');
  readonly #panel: Panel;
  readonly #pointer = new Pointer();
  readonly #layer: HTMLElement;
  #connection: Connection | undefined;
  #picking: AbortController | undefined;
  #mayMount = document.readyState === 'complete';

  constructor(
    private readonly memory: Memory,
    takeBack: () => void,
  ) {
    this.#panel = new Panel(memory, takeBack);
    this.#layer = make('div', 'layer', ...this.#pointer.elements, this.#panel.element);
    this.#layer.popover = 'manual';
    // A constructed sheet passes any CSP.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    const root = this.#host.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#layer);
    this.#host.dataset.webdevUi = '';
    // To the app, using the HUD is no click outside its menu.
    for (const type of ['pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'keydown', 'focusin'])
      this.#host.addEventListener(type, (event) => event.stopPropagation());

    const allowMounting = (): void => {
      this.#mayMount = true;
      this.#render();
    };
    addEventListener('load', allowMounting);
    startTimer(allowMounting, MOUNT_WAIT_MS);
  }

  show(connection: Connection): void {
    this.#connection = connection;
    if (!this.memory.claim) this.#pointer.hide();
    this.#render();
  }

  narrate(text: string): void {
    this.memory.narration = text;
    this.#render();
    this.#panel.typeNarration();
  }

  addStep({ text, failed }: FeedEntry): void {
    this.memory.feed = [...this.memory.feed, { text, failed }].slice(-FEED_LENGTH);
    this.#render();
  }

  pointAt(element: Element): void {
    this.#pointer.travelTo(element);
  }

  async pick(prompt: string, limitMs: number): Promise<Element | undefined> {
    this.stopPicking();
    const picking = (this.#picking = new AbortController());
    startTimer(() => picking.abort(), limitMs);
    this.#mayMount = true;
    this.#render();
    return pickElement({ layer: this.#layer, pointer: this.#pointer, prompt, picking });
  }

  stopPicking(): void {
    this.#picking?.abort();
  }

  #render(): void {
    if (!this.#connection || !this.#mayMount) return;
    // Outside <body>, which frameworks take for their own. One that renders the whole document may still remove it.
    if (!this.#host.isConnected) document.documentElement.append(this.#host);
    this.#layer.classList.toggle('claimed', this.memory.claim !== undefined);
    this.#panel.render(this.#connection);
    // The top layer is ordered by arrival, so this puts the HUD above a dialog that has opened since.
    if (this.#layer.matches(':popover-open') && document.querySelector(':modal,:popover-open'))
      this.#layer.hidePopover();
    this.#layer.togglePopover(true);
  }
}
