import type { App } from '../../core/app.ts';
import type { Box } from '../../protocol/commands.ts';
import type { Target } from '../../protocol/dom.ts';
import type { InspectMethods } from '../../protocol/inspection.ts';
import type { PageDriver } from '../driver.ts';
import { supplyForeignSheets } from './css/foreign-sheets.ts';
import type { CssRule } from './css/rule-source.ts';
import { PageModule } from './page-module.ts';
import type { ElementSource } from './source/element-source.ts';
import { Tracer, type Finding } from './tracer.ts';

export interface Inspection extends Target, ElementSource {
  html: string;
  text: string;
  box: Box;
  /** Why it cannot be seen or clicked. */
  obstacle?: Finding;
  /** Computed. For a property that was asked for, with the rules that set it, the winner first. */
  styles: { property: string; value: string; rules?: CssRule[] }[];
  /** All that apply, strongest first, unless properties were asked for. */
  rules: CssRule[];
  unreadSheets: string[];
}

export const inspectModule = new PageModule<InspectMethods>('inspect');

export async function inspectElement(
  app: App,
  driver: PageDriver,
  selector: string,
  styles?: string[],
): Promise<Inspection> {
  const { ref } = await driver.call('locate', selector);
  const unreadSheets = await supplyForeignSheets(inspectModule, { driver, ref });
  const { provenance, sheets, obstacle, ...found } = await inspectModule.call({ driver, ref }, 'inspect', ref, styles);
  const tracer = new Tracer(app);
  return {
    ...found,
    ...(await tracer.elements.of(provenance)),
    obstacle: obstacle && (await tracer.finding(obstacle, sheets)),
    styles: await Promise.all(
      found.styles.map(async (style) => ({
        ...style,
        rules: style.rules && (await tracer.rules.of(style.rules, sheets)),
      })),
    ),
    rules: await tracer.rules.of(found.rules, sheets),
    unreadSheets,
  };
}

/** Only where an element comes from. */
export async function sourceOfRef(app: App, driver: PageDriver, ref: string): Promise<ElementSource> {
  return new Tracer(app).elements.of(await inspectModule.call({ driver, ref }, 'provenance', ref));
}
