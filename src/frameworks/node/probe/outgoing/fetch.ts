import { setTimeout as sleep } from 'node:timers/promises';
import type { Mock } from '../../../../protocol/mocks.ts';
import { isAwake } from '../channel.ts';
import { blame, fromOrigin, newOrigin, originHere } from '../origins.ts';
import { ownerOf, safely, wrap, type Method } from '../patch.ts';
import { Call } from './call.ts';
import { answerOf, mockOf, refusal, takesOver } from './mocks.ts';

/** Its place among the arguments of `_request`. */
const STRIPE_CALLBACK = 7;

type Input = Parameters<typeof fetch>[0];

async function mocked(
  real: typeof fetch,
  input: Input,
  init: RequestInit | undefined,
  mock: Mock,
  [method, url]: [string, string],
): Promise<Response> {
  const call = takesOver(mock) ? new Call(method, url, true) : undefined;
  const signal = init?.signal ?? (input as Request).signal;
  await sleep(mock.delayMs ?? 0, undefined, { signal: signal ?? undefined }).catch(() => signal?.throwIfAborted());
  if (!call) return real(input, init);
  if (mock.abort) {
    const error = new TypeError('fetch failed', { cause: refusal() });
    call.failed(error);
    throw error;
  }
  const { body, ...head } = answerOf(mock, method);
  call.answered(head.status, () => undefined);
  call.received(Buffer.from(body ?? ''));
  return Object.defineProperty(new Response(body, head), 'url', { value: url, configurable: true });
}

/** A real call is heard on undici's channel, by when its stack is gone. */
export function watchedFetch(real: typeof fetch, input: Input, init?: RequestInit): Promise<Response> {
  if (!isAwake()) return real(input, init);
  const target = safely((): [string, string] => {
    const { method = 'GET', url = String(input as string) } = input as Partial<Request>;
    return [(init?.method ?? method).toUpperCase(), url];
  });
  const mock = target && safely(() => mockOf(...target));
  return fromOrigin(originHere(), () => (mock ? mocked(real, input, init, mock, target) : real(input, init)));
}

/** Its SDK sends from callbacks of its own, which no stack leads back from. */
export function watchStripe(sender: unknown): void {
  wrap(
    ownerOf(sender, '_request'),
    '_request',
    (original) =>
      function (...args) {
        if (!isAwake()) return original.apply(this, args);
        const origin = newOrigin();
        const callback = args[STRIPE_CALLBACK];
        if (typeof callback === 'function')
          args[STRIPE_CALLBACK] = (...results: unknown[]): unknown => {
            blame(results[0], origin);
            return (callback as Method<void>)(...results);
          };
        return fromOrigin(origin, () => original.apply(this, args));
      },
  );
}
