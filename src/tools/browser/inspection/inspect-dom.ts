import { z } from 'zod';
import type { CssRule } from '../../../browser/inspection/css/rule-source.ts';
import { inspectElement, type Inspection } from '../../../browser/inspection/inspect-element.ts';
import { Tabs } from '../../../browser/tabs.ts';
import { excerptText, placeText } from '../../../core/diagnostic.ts';
import { counted, indent, lines } from '../../../core/text.ts';
import { word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { lateText } from '../effects-text.ts';
import { selector, TAB_SCOPE, tabScope } from '../shared.ts';
import { findingText, ruleText, unreadText } from './css-text.ts';

const RULES_SHOWN = 10;

function sourceText({ source, component, owners, sourceNote }: Inspection): string {
  const chain = owners.map((owner) =>
    [owner.name, owner.server && '(server)', owner.file && `used at ${placeText(owner)}`].filter(Boolean).join(' '),
  );
  const where = source ? `${placeText(source)}${component ? ` in ${component}` : ''}` : 'source not found';
  return lines(
    sourceNote ? `${where} (${sourceNote})` : where,
    source && excerptText(source),
    chain.length > 0 && `owners: ${chain.join(' < ')}`,
  );
}

/** A library's reset applies to every element, and is seldom what is looked for. */
const isReset = ({ file, selector: text }: CssRule): boolean => !file && /^(?:[a-z\d*]+|:root|:host)$/.test(text);

function rulesText(rules: CssRule[]): string {
  const shown = rules.filter((rule) => !isReset(rule)).slice(0, RULES_SHOWN);
  const rest = rules.length - shown.length;
  if (shown.length === 0) return rest > 0 ? "CSS: only a library's resets apply" : 'CSS: no rule applies';
  return lines(
    'CSS, strongest first:',
    indent(lines(shown.map(ruleText), rest > 0 && `${counted(rest, 'more rule')}: name properties in styles`)),
  );
}

function stylesText({ styles, html, text }: Inspection): string {
  const usual = styles.filter(({ rules }) => !rules).map(({ property, value }) => `${property}: ${value}`);
  const asked = styles.flatMap(({ property, value, rules }) =>
    rules
      ? `${property}: ${value || '(not set)'}${rules.length > 0 ? `\n${indent(lines(rules.map(ruleText)))}` : ', set by no rule of the page'}`
      : [],
  );
  return lines(
    html,
    html.includes('…') && text && `text: ${text}`,
    usual.length > 0 && `computed: ${usual.join('; ')}`,
    asked,
  );
}

export function inspectionText(data: Inspection): string {
  const { label, ref, box, obstacle } = data;
  return lines(
    `${label} ${ref}, ${box.width}x${box.height} at ${box.x},${box.y}`,
    sourceText(data),
    obstacle && findingText(obstacle),
    stylesText(data),
    !data.styles.some(({ rules }) => rules) && rulesText(data.rules),
    unreadText(data.unreadSheets),
  );
}

export const browserInspectDom = defineTool({
  name: 'browser_inspect_dom',
  effect: 'read',
  listed: true,
  description: "An element's source line, owner components, CSS rules with their lines, and why it is hidden.",
  keywords: 'html box computed style which file renders covered specificity cascade',
  input: {
    selector,
    styles: z
      .union([z.array(word).max(50), z.boolean()])
      .optional()
      .describe('CSS properties to trace'),
    ...tabScope,
  },
  unlistedInput: TAB_SCOPE,
  aliases: { component_for: {} },
  run({ tab, selector: target, styles }, app, call) {
    const names = Array.isArray(styles) ? styles.flatMap((each) => each.split(/[\s,]+/)).filter(Boolean) : [];
    return app
      .use(Tabs)
      .get(tab, call.caller)
      .look(call, (driver) => inspectElement(app, driver, target, names.length > 0 ? names : undefined));
  },
  text: (data) => lines(lateText(data), inspectionText(data)),
});
