import { z } from 'zod';
import { isObject } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import { matchesAny } from '../../protocol/page-facts.ts';
import { shortUrl } from '../urls.ts';

const audit = z.object({
  title: z.string(),
  score: z.number().nullable(),
  scoreDisplayMode: z.string(),
  displayValue: z.string().optional(),
  errorMessage: z.string().optional(),
  metricSavings: z.record(z.string(), z.number().nullish()).optional(),
  details: z
    .object({
      items: z.unknown().optional(),
      overallSavingsMs: z.number().nullish(),
      overallSavingsBytes: z.number().nullish(),
    })
    .optional(),
});

const auditRef = z.object({
  id: z.string(),
  weight: z.number(),
  group: z.string().optional(),
  acronym: z.string().optional(),
});
const category = z.object({ title: z.string(), score: z.number().nullable(), auditRefs: z.array(auditRef) });

/** The parts that we read of Lighthouse's JSON, which may come from any recent release. */
export const lighthouseReport = z.object({
  lighthouseVersion: z.string(),
  finalDisplayedUrl: z.string(),
  runtimeError: z.object({ code: z.string(), message: z.string() }).optional(),
  runWarnings: z.array(z.string()),
  audits: z.record(z.string(), audit),
  categories: z.record(z.string(), category),
});

type Report = z.infer<typeof lighthouseReport>;
type AuditResult = z.infer<typeof audit>;

export interface FailingAudit {
  id: string;
  category: string;
  title: string;
  displayValue?: string;
  /** What passing it would add to its category's score. */
  points: number;
  savingsMs?: number;
  savingsBytes?: number;
  /** The first few elements or URLs at fault. */
  items: string[];
}

export interface Findings {
  url: string;
  version: string;
  /** From 0 to 100. Null if Lighthouse could not work it out, which is not a 0. */
  scores: Record<string, number | null>;
  categories: Record<string, { title: string; score: number | null; passed: number; failed: number; errors: string[] }>;
  metrics: Record<string, string>;
  /** Failing audits of any category that have a known gain: first those that save time, then by points. */
  opportunities: FailingAudit[];
  failingByCategory: Record<string, FailingAudit[]>;
  warnings: string[];
}

/** Lighthouse's own line between green and orange. */
const PASSING = 0.9;
const ITEMS_SHOWN = 3;

function rowsOf(result: AuditResult | undefined): Record<string, unknown>[] {
  const items = result?.details?.items;
  return Array.isArray(items) ? items.filter(isObject) : [];
}

function itemsOf(result: AuditResult, pageUrl: string): string[] {
  const named = rowsOf(result).flatMap(({ node, url, source, description }) => {
    const place = isObject(source) ? (source.selector ?? source.url) : undefined;
    const name = (isObject(node) ? node.selector : undefined) ?? url ?? description ?? place;
    return typeof name === 'string' ? oneLine(shortUrl(name, pageUrl), 80) : [];
  });
  return [...new Set(named)].slice(0, ITEMS_SHOWN);
}

function savingsOf({ details, metricSavings = {} }: AuditResult): Pick<FailingAudit, 'savingsMs' | 'savingsBytes'> {
  // CLS is the one metric that is not a time.
  const times = Object.entries(metricSavings).flatMap(([metric, saved]) => (metric === 'CLS' ? [] : (saved ?? 0)));
  return {
    savingsMs: Math.round(Math.max(details?.overallSavingsMs ?? 0, ...times)) || undefined,
    savingsBytes: Math.round(details?.overallSavingsBytes ?? 0) || undefined,
  };
}

const byGain = (a: FailingAudit, b: FailingAudit): number =>
  (b.savingsMs ?? 0) - (a.savingsMs ?? 0) || b.points - a.points || (b.savingsBytes ?? 0) - (a.savingsBytes ?? 0);

export function findingsOf(
  { audits, categories, finalDisplayedUrl: url, ...report }: Report,
  devClients: RegExp[],
): Findings {
  const findings: Findings = {
    url,
    version: report.lighthouseVersion,
    scores: {},
    categories: {},
    metrics: {},
    opportunities: [],
    failingByCategory: {},
    warnings: report.runWarnings.map((warning) => oneLine(warning, 300)),
  };
  for (const [name, { title, score: fraction, auditRefs }] of Object.entries(categories)) {
    const totalWeight = auditRefs.reduce((sum, { weight }) => sum + weight, 0) || 1;
    const results = auditRefs.flatMap((ref) => {
      const result = audits[ref.id];
      return result && ref.group !== 'hidden' ? [{ ...ref, result }] : [];
    });
    const scored = results.filter(({ result }) => result.score !== null && result.scoreDisplayMode !== 'informative');
    const failing = scored
      .filter(({ result }) => (result.score ?? 1) < PASSING)
      .map(({ id, weight, result }) => ({
        id,
        category: name,
        title: result.title,
        displayValue: result.displayValue?.replaceAll('\u00a0', ' '),
        points: Math.round((100 * weight * (1 - (result.score ?? 0))) / totalWeight),
        ...savingsOf(result),
        items: itemsOf(result, url),
      }))
      .sort(byGain);
    const score = fraction === null ? null : Math.round(fraction * 100);
    const errors = results.flatMap(({ id, result }) =>
      result.errorMessage ? `${id}: ${oneLine(result.errorMessage, 150)}` : [],
    );
    findings.scores[name] = score;
    findings.categories[name] = {
      title,
      score,
      passed: scored.length - failing.length,
      failed: failing.length,
      errors,
    };
    findings.failingByCategory[name] = failing;
    for (const { group, acronym, id, result } of results)
      if (group === 'metrics' && result.displayValue)
        findings.metrics[acronym ?? id] = result.displayValue.replaceAll('\u00a0', ' ');
  }
  findings.opportunities = Object.values(findings.failingByCategory)
    .flat()
    .filter(({ points, savingsMs, savingsBytes }) => points > 0 || savingsMs || savingsBytes)
    .sort(byGain);
  if (report.runtimeError)
    findings.warnings.push(`Part of the audit failed: ${oneLine(report.runtimeError.message, 300)}`);
  if (rowsOf(audits['network-requests']).some((row) => matchesAny(devClients, String(row.url))))
    findings.warnings.push('This is a development build. For real performance figures, audit a production build.');
  return findings;
}
