import { triggerAsyncId } from 'node:async_hooks';
import { promiseHooks } from 'node:v8';
import { ask, type Exchange, type Remote } from '../../../../errors/catching/exchange.ts';

interface Inside {
  internalProperties?: { name: string; value?: Remote }[];
}

const SLOT = '__webdevAwaited';
const MOST_KEPT = 10_000;

/**
 * Tells which promise an `await` has ended on, for a moment after a rejection. It goes by the ids that promises have
 * while an `AsyncLocalStorage` works by hooks, as it does before Node 24.
 */
export class SettledPromises {
  private readonly idKey = Object.getOwnPropertySymbols(Promise.resolve()).find(
    ({ description }) => description === 'async_id_symbol',
  );
  private recent: Map<unknown, Promise<unknown>> | undefined;

  get canTell(): boolean {
    return this.idKey !== undefined;
  }

  /** Until the microtasks have run out, since a hook slows down every promise. */
  follow(): void {
    const { idKey } = this;
    if (this.recent || !idKey) return;
    const recent = (this.recent = new Map());
    const stop = promiseHooks.onSettled((promise) => {
      if (recent.size < MOST_KEPT) recent.set(Reflect.get(promise, idKey), promise);
    }) as () => void;
    setTimeout(() => {
      stop();
      this.recent = undefined;
    }).unref();
  }

  /** Only the debugger can look into a promise without waiting for it, so the two hand it over in a global. */
  *rejection(): Exchange<{ error: unknown } | undefined> {
    const slot: { promise?: unknown; error?: unknown } = { promise: this.recent?.get(triggerAsyncId()) };
    if (!slot.promise) return undefined;
    Object.defineProperty(globalThis, SLOT, { value: slot, configurable: true });
    const objectGroup = SLOT;
    const held = yield* ask<{ result: Remote }>('Runtime.evaluate', { expression: `${SLOT}.promise`, objectGroup });
    const { objectId } = held?.result ?? {};
    const inside = yield* ask<Inside>('Runtime.getProperties', { objectId, ownProperties: true });
    const [state, result] = ['[[PromiseState]]', '[[PromiseResult]]'].map(
      (wanted) => inside?.internalProperties?.find(({ name }) => name === wanted)?.value,
    );
    if (state?.value === 'rejected' && result) {
      const given = result.objectId ? { objectId: result.objectId } : { value: result.value };
      const functionDeclaration = `function (error) { ${SLOT}.error = error }`;
      yield [['Runtime.callFunctionOn', { objectId, functionDeclaration, arguments: [given] }]];
    }
    yield [['Runtime.releaseObjectGroup', { objectGroup }]];
    Reflect.deleteProperty(globalThis, SLOT);
    return 'error' in slot ? { error: slot.error } : undefined;
  }
}
