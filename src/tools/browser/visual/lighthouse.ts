import { z } from 'zod';
import type { FailingAudit } from '../../../browser/lighthouse/findings.ts';
import { CATEGORIES, Lighthouse, type Audit } from '../../../browser/lighthouse/lighthouse.ts';
import { Tabs } from '../../../browser/tabs.ts';
import { duration, indent, lines } from '../../../core/text.ts';
import { word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { tabScope } from '../shared.ts';

const SHOWN = { opportunities: 5, failing: 6 };

function opportunityText({ id, category, points, savingsMs, savingsBytes = 0 }: FailingAudit): string {
  if (savingsMs) return `${id} (${duration(savingsMs)})`;
  return points > 0 ? `${id} (+${points} ${category})` : `${id} (${Math.ceil(savingsBytes / 1024)} KiB)`;
}

function failingText({ id, title, displayValue, items }: FailingAudit): string {
  return `${id}: ${title}${displayValue ? ` (${displayValue})` : ''}${items.length > 0 ? `: ${items.join(', ')}` : ''}`;
}

function categoryText(name: string, { failingByCategory, categories }: Audit): string {
  const failing = failingByCategory[name] ?? [];
  const rest = failing.slice(SHOWN.failing).map(({ id }) => id);
  const [error] = categories[name]?.errors ?? [];
  const body = lines(
    failing.slice(0, SHOWN.failing).map(failingText),
    rest.length > 0 && `also ${rest.join(', ')}`,
    error && `could not run ${error}`,
  );
  return body && `failing in ${name}:\n${indent(body)}`;
}

function auditText(audit: Audit): string {
  const { scores, metrics, opportunities, warnings, reports } = audit;
  const pairs = (values: Record<string, string | number | null>): string =>
    Object.entries(values)
      .map(([name, value]) => `${name} ${value ?? 'has no score'}`)
      .join(', ');
  return lines(
    `${pairs(scores)} (${audit.url}, ${audit.device}, Lighthouse ${audit.version})`,
    pairs(metrics),
    warnings,
    opportunities.length > 0 &&
      `opportunities: ${opportunities.slice(0, SHOWN.opportunities).map(opportunityText).join(', ')}`,
    Object.keys(scores).map((name) => categoryText(name, audit)),
    `report: ${reports.html}`,
  );
}

export const lighthouseAudit = defineTool({
  name: 'lighthouse_audit',
  effect: 'execute',
  description: 'Run Lighthouse on a page, in a fresh browser: scores, opportunities and failing audits.',
  keywords: 'performance speed seo accessibility best practices core web vitals pagespeed',
  input: {
    url: word.describe('A URL, or a path on the dev server'),
    categories: z.array(z.enum(CATEGORIES)).optional().describe('Default: all'),
    device: z.enum(['mobile', 'desktop']).default('mobile'),
    ...tabScope,
  },
  unlistedInput: ['tab', 'message'],
  async run({ url: given, categories, device, tab }, app, call) {
    const url = await app.use(Tabs).resolveUrl(given, call, tab);
    return app.use(Lighthouse).audit({ url, categories: categories?.length ? categories : CATEGORIES, device }, call);
  },
  text: auditText,
});
