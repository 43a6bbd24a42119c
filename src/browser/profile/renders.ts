import type { App } from '../../core/app.ts';
import { grouped } from '../../core/grouped.ts';
import type { Rendered } from '../../protocol/inspection.ts';
import { unlessGone } from '../action.ts';
import type { PageDriver } from '../driver.ts';
import { inspectModule } from '../inspection/inspect-element.ts';
import { isOwnBrowser } from '../inspection/own-browser.ts';
import { writtenName } from '../inspection/source/element-source.ts';
import { Tracer } from '../inspection/tracer.ts';
import { sumOf } from './own-time.ts';

export interface Renders extends Pick<Rendered, 'count' | 'ms'> {
  component: string;
  file: string;
  line?: number;
  /** The most frequent first. */
  causes: { cause: string; count: number }[];
}

function summed(parts: [Renders, ...Renders[]]): Renders {
  const sum = (all: { count: number }[]): number => all.reduce((total, { count }) => total + count, 0);
  const causes = grouped(
    parts.flatMap((part) => part.causes),
    ({ cause }) => cause,
  ).map(([cause, all]) => ({ cause, count: sum(all) }));
  const ms = Number(sumOf(parts).toFixed(1));
  return { ...parts[0], count: sum(parts), ms, causes: causes.sort((a, b) => b.count - a.count) };
}

/** Has each new document record from its first line on, until the function that it gives is called. */
async function recordInNewDocuments(driver: PageDriver): Promise<() => void> {
  if (!isOwnBrowser(driver)) return () => {};
  const source = `if (window === top && window.__webdev) {
    (() => {${await inspectModule.script()}\n})();
    __webdev.modules.get('inspect').startRenders();
  }`;
  const added = driver.cdp.send('Page.addScriptToEvaluateOnNewDocument', { source }).catch(() => undefined);
  return () =>
    void added
      .then((script) => script && driver.cdp.send('Page.removeScriptToEvaluateOnNewDocument', script))
      .catch(() => {});
}

/** Gives the function that ends the recording, with the renders of the user's components if they could be seen. */
export async function recordRenders(
  app: App,
  driver: PageDriver,
  isLeaving: boolean,
): Promise<() => Promise<Renders[] | undefined>> {
  if (!isLeaving) await inspectModule.call({ driver }, 'startRenders');
  const stop = await recordInNewDocuments(driver);
  return async () => {
    stop();
    const taken = driver.busy ? undefined : await unlessGone(inspectModule.call({ driver }, 'takeRenders'));
    if (!taken) return undefined;
    const { elements } = new Tracer(app);
    const placed = taken.components.map(async ({ step, writes, causes, ...tally }): Promise<Renders[]> => {
      const [used, own] = await Promise.all(
        [step, writes].map(async (one) => one && elements.placeOf(one, taken.page)),
      );
      const { file, line } = own ?? used ?? {};
      const listed = Object.entries(causes).map(([cause, count]) => ({ cause, count }));
      return file ? [{ component: writtenName(step.tag, used), file, line, ...tally, causes: listed }] : [];
    });
    const parts = grouped(
      (await Promise.all(placed)).flat(),
      ({ component, file, line }) => `${component} ${file}:${line}`,
    );
    return parts.map(([, all]) => summed(all)).sort((a, b) => b.ms - a.ms);
  };
}
