import { PING_PATH, retryDelay } from '../../protocol/broker.ts';
import { nativeFetch, startTimer, stopTimer } from '../natives.ts';

const NativeSocket = WebSocket;
const { parse, stringify } = JSON;

interface LinkListener<Incoming> {
  opened(): void;
  receive(message: Incoming): void;
  closed?(code: number): void;
}

/** A socket that comes back: after a failure, with backoff, and when the page returns from the history cache. */
export class Link<Incoming, Outgoing> {
  #socket: WebSocket | undefined;
  #failures = 0;
  #timer: number | undefined;
  #isHidden = false;

  constructor(
    private readonly origin: string,
    private readonly path: string,
    private readonly listener: LinkListener<Incoming>,
  ) {
    addEventListener('pagehide', () => {
      this.#isHidden = true;
      stopTimer(this.#timer);
      this.#socket?.close();
      this.#socket = undefined;
    });
    addEventListener('pageshow', ({ persisted }) => {
      this.#isHidden = false;
      if (persisted) this.#open();
    });
    // A tab in the background may get one timer a minute.
    document.addEventListener('visibilitychange', () => document.hidden || void this.#retry());
    this.#open();
  }

  get isOpen(): boolean {
    return this.#socket?.readyState === NativeSocket.OPEN;
  }

  send(message: Outgoing): void {
    if (this.isOpen) this.#socket?.send(stringify(message));
  }

  #open(): void {
    if (this.#socket || this.#isHidden) return;
    const socket = (this.#socket = new NativeSocket(this.origin.replace(/^http/, 'ws') + this.path));
    socket.onopen = () => {
      this.#failures = 0;
      this.listener.opened();
    };
    socket.onmessage = ({ data }) =>
      socket === this.#socket && this.listener.receive(parse(data as string) as Incoming);
    socket.onclose = ({ code }) => {
      if (socket !== this.#socket) return;
      this.#socket = undefined;
      this.listener.closed?.(code);
      this.#schedule();
    };
  }

  #schedule(): void {
    stopTimer(this.#timer);
    this.#timer = startTimer(() => void this.#retry(), retryDelay(this.#failures++));
  }

  /** Asks by HTTP first: once many of a page's sockets have failed, Chrome delays all of them, the app's too. */
  async #retry(): Promise<void> {
    if (this.#socket || this.#isHidden) return;
    const answer = await nativeFetch(this.origin + PING_PATH, { credentials: 'omit' }).catch(() => undefined);
    if (answer?.ok) this.#open();
    else this.#schedule();
  }
}
