import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import type { Fault, Sheet } from '../../protocol/inspection.ts';
import { RuleSources, type CssRule } from './css/rule-source.ts';
import { ElementSources, type Owner } from './source/element-source.ts';
import { ProjectTexts } from './source/project-texts.ts';

/** Something wrong with an element, at the line that renders it and with the CSS rules at fault. */
export interface Finding extends Partial<Place> {
  code: string;
  message: string;
  ref?: string;
  element?: string;
  /** Where the component that renders it is used. */
  owner?: Owner;
  sourceNote?: string;
  rules: CssRule[];
  advice?: string;
}

/** Traces what the page has found back to the source. It reads each file once, so it serves one call. */
export class Tracer {
  readonly elements: ElementSources;
  readonly rules: RuleSources;

  constructor(app: App) {
    const texts = new ProjectTexts(app);
    this.elements = new ElementSources(app, texts);
    this.rules = new RuleSources(app, texts);
  }

  async finding({ code, message, element, rules, advice }: Fault, sheets: Sheet[]): Promise<Finding> {
    const { source, owners, sourceNote } = element ? await this.elements.of(element.provenance) : {};
    const where = { ...source, owner: owners?.find(({ file }) => file), sourceNote };
    return {
      code,
      message,
      ref: element?.ref,
      element: element?.label,
      ...where,
      rules: await this.rules.of(rules, sheets),
      advice,
    };
  }
}
