import { epochTime, startTimer } from '../natives.ts';
import type { Activity } from '../settle/activity.ts';
import { framesOf } from '../stack.ts';
import { formatValue } from './format.ts';
import type { Outbox } from './outbox.ts';
import { absolute } from './requests.ts';

/** Filling a cache can take long, and goes on behind the page. */
const INSTALL_WAIT_MS = 1000;

/** Reasons for a rejection that have been reported, whether or not the app goes on to catch them. */
export const reported = new WeakSet<object>();

const nameOf = (url: unknown): string => absolute(String(url)).replace(location.origin, '').slice(0, 200);

/** A worker that does not load throws nothing: it only never answers. */
export function captureWorkers(outbox: Outbox, activity: Activity): void {
  function report(message: string, call: Error): void {
    const entry = { type: 'exception', time: epochTime(), kind: 'error', message, count: 1 } as const;
    outbox.offer('exception', message, false, () => () => ({ ...entry, stack: framesOf(call) }));
  }

  for (const name of ['Worker', 'SharedWorker'] as const) {
    if (!(name in window)) continue;
    const construct = (native: typeof Worker, args: unknown[], subclass: () => void): Worker => {
      outbox.send({ type: 'worker' });
      const worker = Reflect.construct(native, args, subclass) as Worker;
      const call = new Error();
      worker.addEventListener('error', (event) => {
        const causes = 'its script, or one that it imports, is missing, is not JavaScript or does not parse';
        if (!((event as Event) instanceof ErrorEvent))
          report(`${name} ${nameOf(args[0])} did not load: ${causes}`, call);
      });
      return worker;
    };
    Reflect.set(window, name, new Proxy(window[name] as typeof Worker, { construct } as ProxyHandler<typeof Worker>));
  }

  if (!('ServiceWorkerContainer' in window)) return;
  const { prototype } = ServiceWorkerContainer;
  const register = Reflect.get(prototype, 'register');
  prototype.register = async function (this: ServiceWorkerContainer, url, options) {
    const call = new Error();
    const task = activity.request(window, 'GET', absolute(url), undefined);
    try {
      const registration = await register.call(this, url, options);
      const { installing } = registration;
      if (!installing) return registration;
      const installation = task.sequel();
      startTimer(() => installation.finish(), INSTALL_WAIT_MS);
      const ended = (): void => {
        if (installing.state === 'redundant') report(`Service worker ${nameOf(url)} did not install`, call);
        installation.finish();
      };
      installing.addEventListener('statechange', ended, { once: true });
      return registration;
    } catch (error) {
      const reason = formatValue(error).replace(/^.*Failed to register a ServiceWorker.*?'\): /, '');
      report(`Service worker ${nameOf(url)} did not load: ${reason}`, call);
      if (error instanceof Object) reported.add(error);
      throw error;
    } finally {
      task.finish();
      task.resume();
    }
  };
}
