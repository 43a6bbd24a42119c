import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import { UNHEARD } from '../../protocol/symptoms.ts';
import type { PageDriver } from '../driver.ts';
import { inspectModule, sourceOfRef } from '../inspection/inspect-element.ts';
import { isOwnBrowser } from '../inspection/own-browser.ts';
import type { ElementSource } from '../inspection/source/element-source.ts';

/** Why a click did nothing, at the line of its element. */
export interface NoChange extends Partial<Place> {
  reason: string;
}

async function reasonFor(driver: PageDriver, ref: string): Promise<string | undefined> {
  // This also gives the page the module.
  const plain = await inspectModule.call({ driver, ref }, 'reasonForNoChange', ref);
  if (!isOwnBrowser(driver)) return plain ?? undefined;
  const expression = `__webdev.modules.get('inspect').reasonForNoChange(${JSON.stringify(ref)}, getEventListeners)`;
  const reply = await driver.withElement(ref, () =>
    driver.cdp
      .send('Runtime.evaluate', { expression, includeCommandLineAPI: true, returnByValue: true })
      .catch(() => {}),
  );
  const reason: unknown = reply?.result.value;
  return typeof reason === 'string' ? reason : undefined;
}

/** A shared button passes on what it is given, so a fault is where it is used. Undefined for any other control. */
export function sharedUseOf({ owners: [user] }: ElementSource): Partial<Place> | undefined {
  return user?.line !== undefined && /(?:button|btn)$/i.test(user.name) ? user : undefined;
}

export async function placeOfControl(app: App, driver: PageDriver, ref: string): Promise<Partial<Place>> {
  const found = await sourceOfRef(app, driver, ref);
  const { file, line } = sharedUseOf(found) ?? found.source ?? {};
  return { file, line };
}

export async function explainNoChange(app: App, driver: PageDriver, ref: string): Promise<NoChange | undefined> {
  const reason = await reasonFor(driver, ref);
  if (!reason?.endsWith(UNHEARD)) return reason ? { reason, ...(await placeOfControl(app, driver, ref)) } : undefined;
  const [{ file, line } = {}] = (await sourceOfRef(app, driver, ref)).owners;
  return { reason, file, line };
}
