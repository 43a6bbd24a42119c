import { nestSelectors, splitOutside } from '../../../protocol/css-selectors.ts';
import type { Root } from '../../dom/tree.ts';
import { rulesOf, sheetsOf } from './sheets.ts';

/** What a rule takes from the rules around it. */
interface Context {
  sheet: CSSStyleSheet;
  /** As they would be written without nesting. */
  selectors: string[];
  /** The same as the browser weighs them: a parent list counts as one `:is()`. */
  matchers: string[];
  conditions: string[];
  layer: Layer;
  /** Matches what lies beyond the end of the `@scope` around it. */
  beyondScope?: string;
}

export interface IndexedRule extends Context {
  style: CSSStyleDeclaration;
}

class Layer {
  /** Higher is stronger. Set once all layers are known. */
  rank = 0;
  readonly #inner = new Map<string | symbol, Layer>();

  named(name: string): Layer {
    const [first, ...rest] = name.split('.');
    const key = first || Symbol('anonymous');
    const layer = this.#inner.get(key) ?? new Layer();
    this.#inner.set(key, layer);
    return rest.length > 0 ? layer.named(rest.join('.')) : layer;
  }

  /** A layer's own rules beat those of the layers inside it. */
  rankFrom(next: number): number {
    this.rank = [...this.#inner.values()].reduce((rank, layer) => layer.rankFrom(rank), next);
    return this.rank + 1;
  }
}

function nested(list: string, context: Context): Context {
  const { selectors, matchers } = context;
  const parent = matchers.length > 0 ? [`:is(${matchers.join(',')})`] : [];
  const own = selectors.length > 0 ? list : list.replaceAll(/(?<!\\)&/g, ':scope');
  return { ...context, selectors: nestSelectors(own, selectors), matchers: nestSelectors(own, parent) };
}

function scoped({ start, end }: CSSScopeRule, context: Context): Context {
  const root = `:where(${start ? nested(start, context).matchers.join(',') : '*'})`;
  const beyondScope = end ? `${root} :is(${end}),${root} :is(${end}) *` : undefined;
  return { ...context, selectors: [], matchers: [root], beyondScope };
}

/** The style rules of a document or shadow root whose media and support conditions hold, in their order. */
export function indexRules(root: Root): IndexedRule[] {
  const view = (root.ownerDocument ?? root).defaultView ?? window;
  const holds = (media: MediaList): boolean => !media.mediaText || view.matchMedia(media.mediaText).matches;
  const top = new Layer();
  const found: IndexedRule[] = [];

  function readSheet(sheet: CSSStyleSheet, layer: Layer): void {
    if (holds(sheet.media)) readAll(rulesOf(sheet), { sheet, layer, selectors: [], matchers: [], conditions: [] });
  }

  function readAll(rules: CSSRuleList | undefined, context: Context): void {
    for (const rule of rules ?? []) read(rule, context);
  }

  // Each frame has its own classes, so rules are told apart by name.
  function read(rule: CSSRule, context: Context): void {
    const enter = (condition: string, inner = context): void =>
      readAll((rule as CSSGroupingRule).cssRules, { ...inner, conditions: [...context.conditions, condition] });
    const { conditionText, media, name, nameList } = rule as CSSMediaRule & CSSLayerBlockRule & CSSLayerStatementRule;
    switch (rule.constructor.name) {
      case 'CSSStyleRule': {
        const { selectorText, style, cssRules } = rule as CSSStyleRule;
        const isScoped = context.selectors.length === 0 && context.matchers.length > 0;
        const inner = isScoped
          ? {
              ...nested(selectorText.replaceAll(':scope', '&'), { ...context, selectors: ['&'] }),
              selectors: splitOutside(selectorText, ','),
            }
          : nested(selectorText, context);
        found.push({ ...inner, style });
        return readAll(cssRules, inner);
      }
      case 'CSSNestedDeclarations':
        return void found.push({ ...context, style: (rule as CSSStyleRule).style });
      case 'CSSMediaRule':
        return holds(media) ? enter(`@media ${conditionText}`) : undefined;
      case 'CSSSupportsRule':
        return CSS.supports(conditionText) ? enter(`@supports ${conditionText}`) : undefined;
      case 'CSSContainerRule':
        return enter(`@container ${conditionText}`);
      case 'CSSScopeRule':
        return enter(`@scope (${(rule as CSSScopeRule).start ?? ''})`, scoped(rule as CSSScopeRule, context));
      case 'CSSLayerBlockRule':
        return enter(`@layer ${name}`, { ...context, layer: context.layer.named(name) });
      case 'CSSLayerStatementRule':
        return nameList.forEach((each) => context.layer.named(each));
      case 'CSSImportRule': {
        const { styleSheet, layerName } = rule as CSSImportRule;
        if (styleSheet && holds(media))
          readSheet(styleSheet, layerName === null ? context.layer : context.layer.named(layerName));
      }
    }
  }

  for (const sheet of sheetsOf(root)) readSheet(sheet, top);
  top.rankFrom(0);
  return found;
}

/** No API evaluates a container query, so a rule of our own is put under it for a moment. */
export function containerHolds(element: Element, root: Root, condition: string): boolean {
  const view = element.ownerDocument.defaultView;
  if (!view) return false;
  const probe = new view.CSSStyleSheet();
  probe.replaceSync(`*{--webdev-probe:0}${condition}{*{--webdev-probe:1}}`);
  const before = [...root.adoptedStyleSheets];
  root.adoptedStyleSheets = [...before, probe];
  const holds = getComputedStyle(element).getPropertyValue('--webdev-probe') === '1';
  root.adoptedStyleSheets = before;
  return holds;
}
