import { BoundedMap } from '../../core/bounded-map.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import type { CommandName, CommandResult } from '../../protocol/commands.ts';
import { PAGE_SCRIPT_URL, type CommandReply, type CommandRequest, type PageMessage } from '../../protocol/runtime.ts';
import { DocumentGone, resultOf } from '../retries.ts';
import { BATCHED, CommandBatch, expressionOf, type Evaluation } from './command-batch.ts';
import { ignore, type Session } from './session.ts';
import { Interrupted, type Guarded, type Watchdog } from './watchdog.ts';

const BINDING = '__webdevSend';
/** A ref alone, or at the end of a pasted snapshot line. */
const REF = /(?:^|[\s@]|ref=)e(\d+)\]?(?::|\s*$)/;
const QUOTED = /"(?:[^"\\]|\\.)*"/g;
const MAX_REF_RANGES = 2000;

/** The page script as a driver injects it. A popup gets its binding late; until then the script keeps what it captures. */
export function injectionOf(script: string, echo: boolean): string {
  const emit = `(messages) => send(stringify(messages))`;
  const connect = `((send, stringify) => send && __webdev.connect(${emit}, { echo: ${echo} }))(window.${BINDING}, JSON.stringify)`;
  return `${script};\n${connect};\n//# sourceURL=${PAGE_SCRIPT_URL}\n`;
}

export interface RunOptions extends Guarded {
  /** Default: the main frame. */
  frameId?: string;
}

/** Carries commands to the page script of any frame, and its messages back. */
export class PageScript {
  private readonly contexts = new Map<string, number>();
  /** Refs count up through all documents of the tab, so a ref's number tells which frame gave it out. */
  private frameRefs: { after: number; last: number; frameId: string }[] = [];
  /** The ref of each cross-origin frame's iframe. */
  private readonly owners = new BoundedMap<string, string>(MAX_REF_RANGES);
  private readonly batch = new CommandBatch((expression) => this.send(expression));
  private lastRef = 0;
  private handles = 0;

  constructor(
    private readonly session: Session,
    private readonly watchdog: Watchdog,
    private readonly injection: string,
    onMessage: (message: PageMessage, frameId: string | undefined) => void,
  ) {
    const { cdp } = session;
    cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
      if (name !== BINDING) return;
      const frameId = [...this.contexts].find(([, id]) => id === executionContextId)?.[0];
      for (const message of parseMessages(payload)) onMessage(message, frameId);
    });
    cdp.on('Runtime.executionContextCreated', ({ context: { id, auxData } }) => {
      if (auxData?.isDefault && auxData.frameId) this.contexts.set(auxData.frameId, id);
    });
    cdp.on('Runtime.executionContextDestroyed', ({ executionContextId }) => {
      for (const [frameId, id] of this.contexts) if (id === executionContextId) this.contexts.delete(frameId);
    });
    cdp.on('Runtime.executionContextsCleared', () => {
      this.contexts.clear();
      this.frameRefs = [];
    });
  }

  async start(): Promise<void> {
    const { cdp } = this.session;
    await Promise.all([cdp.send('Runtime.enable'), cdp.send('Runtime.addBinding', { name: BINDING })]);
    await cdp.send('Runtime.evaluate', { expression: this.injection }).catch(ignore);
  }

  /** The cross-origin frame whose element a selector names, if it is a ref from one. */
  frameOf(selector: unknown): string | undefined {
    const ref = Number(typeof selector === 'string' ? REF.exec(selector.replace(QUOTED, ''))?.[1] : undefined);
    const frameId = this.frameRefs.find(({ after, last }) => ref > after && ref <= last)?.frameId;
    return frameId !== undefined && this.contexts.has(frameId) ? frameId : undefined;
  }

  get hasFrames(): boolean {
    return this.contexts.size > 1;
  }

  /** The frame that an iframe shows. */
  async frameIn(ref: string, options?: Guarded): Promise<string | undefined> {
    const describe = (objectId: string) => this.session.cdp.send('DOM.describeNode', { objectId });
    const frameId = (await this.withElement(ref, describe, options).catch(ignore))?.node.frameId;
    if (frameId !== undefined) this.owners.set(frameId, ref);
    return frameId;
  }

  /** The iframes that hold the element of such a frame, from the innermost outwards. */
  *ownersOf(selector: string | undefined): Generator<string> {
    const ref = this.owners.get(this.frameOf(selector) ?? '');
    if (ref === undefined) return;
    yield ref;
    yield* this.ownersOf(ref);
  }

  async run<Name extends CommandName>(
    name: Name,
    args: unknown[],
    options: RunOptions = {},
  ): Promise<CommandResult<Name>> {
    const request: CommandRequest = { name, args, lastRef: this.lastRef };
    const expression = expressionOf(request);
    const isBatched = BATCHED.has(name) && options.frameId === undefined;
    const first = isBatched ? this.guarded(() => this.batch.add(request), options) : this.evaluate(expression, options);
    let reply = (await first).value as CommandReply | undefined;
    if (!reply) {
      await this.evaluate(this.injection, options);
      reply = (await this.evaluate(expression, options)).value as CommandReply | undefined;
    }
    if (!reply) throw new DocumentGone();
    this.noteRefs(reply.lastRef, options.frameId);
    return resultOf(name, reply) as CommandResult<Name>;
  }

  /** Lends the protocol's handle on an element, and frees it afterwards. */
  async withElement<Result>(
    ref: string,
    use: (objectId: string) => Promise<Result>,
    options?: Guarded,
  ): Promise<Result> {
    const objectGroup = `web-dev-mcp-${++this.handles}`;
    try {
      const expression = `__webdev.element(${JSON.stringify(ref)})`;
      const { objectId } = await this.evaluate(expression, { ...options, frameId: this.frameOf(ref) }, objectGroup);
      if (!objectId) throw new DocumentGone();
      return await this.watchdog.guard(() => use(objectId), options);
    } finally {
      this.session.cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignore);
    }
  }

  private async evaluate(
    expression: string,
    { frameId, ...guarded }: RunOptions,
    objectGroup?: string,
  ): Promise<Evaluation['result']> {
    const contextId = frameId === undefined ? undefined : this.contexts.get(frameId);
    if (frameId !== undefined && contextId === undefined) throw new DocumentGone();
    return this.guarded(() => {
      this.batch.send();
      return this.send(expression, contextId, objectGroup);
    }, guarded);
  }

  private send(expression: string, contextId?: number, objectGroup?: string): Promise<Evaluation> {
    const parameters = { expression, contextId, objectGroup, returnByValue: !objectGroup, awaitPromise: true };
    return this.session.cdp.send('Runtime.evaluate', parameters);
  }

  private async guarded(evaluate: () => Promise<Evaluation>, options: Guarded): Promise<Evaluation['result']> {
    try {
      const { result, exceptionDetails } = await this.watchdog.guard(evaluate, { ...options, inPage: true });
      if (!exceptionDetails) return result;
      throw new ToolError(
        (exceptionDetails.exception?.description ?? exceptionDetails.text).replace(/\n\s+at [^]*/, ''),
      );
    } catch (error) {
      if (error instanceof ToolError) throw error;
      if (/was terminated|Internal error/.test(messageOf(error))) throw new Interrupted();
      if (/context|navigated|Promise was collected/i.test(messageOf(error))) throw new DocumentGone();
      throw error;
    }
  }

  private noteRefs(last: number, frameId: string | undefined): void {
    if (last <= this.lastRef) return;
    if (frameId !== undefined) this.frameRefs.push({ after: this.lastRef, last, frameId });
    if (this.frameRefs.length > MAX_REF_RANGES) this.frameRefs.shift();
    this.lastRef = last;
  }
}

/** The binding is a global, so the page's own code could call it with anything. */
function parseMessages(payload: string): PageMessage[] {
  try {
    const messages: unknown = JSON.parse(payload);
    return Array.isArray(messages) ? messages.filter(isMessage) : [];
  } catch {
    return [];
  }
}

function isMessage(value: unknown): value is PageMessage {
  return typeof value === 'object' && value !== null && 'type' in value;
}
