import { z } from 'zod';
import {
  audit,
  AUDIT_KINDS,
  type AuditFinding,
  type AuditKind,
  type AuditResult,
} from '../../../browser/inspection/audit.ts';
import { Tabs } from '../../../browser/tabs.ts';
import { placeText } from '../../../core/diagnostic.ts';
import { grouped } from '../../../core/grouped.ts';
import { counted, indent, lines, times } from '../../../core/text.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { lateText } from '../effects-text.ts';
import { TAB_SCOPE, tabScope } from '../shared.ts';
import { findingText, ruleText, subjectText, unreadText } from './css-text.ts';

const ofKind = ({ findings }: AuditResult, kind: AuditKind): AuditFinding[] =>
  findings.filter((finding) => finding.kind === kind);

function layoutText(data: AuditResult): string {
  const found = ofKind(data, 'layout');
  const clean = data.widths.filter((width) => !found.some(({ widths }) => widths?.includes(width)));
  return lines(
    found.map(({ widths = [], ...finding }) => {
      const [first, ...others] = widths;
      return findingText({
        ...finding,
        message: `layout at ${first} px${others.length > 0 ? ` (also ${others.join(', ')})` : ''}: ${finding.message}`,
      });
    }),
    clean.length > 0 && `layout: nothing found at ${clean.join(', ')} px`,
  );
}

/** A rule once, and under it each line of source once, however many elements that line renders. */
function violationText(group: [AuditFinding, ...AuditFinding[]]): string {
  const [{ code, message, more }] = group;
  const detailOf = ({ rules, advice }: AuditFinding): string => lines(advice, rules.map(ruleText));
  const byDetail = grouped(group, detailOf).map(([detail, alike]) => {
    const places = grouped(alike, (finding) =>
      finding.line ? `${placeText(finding)} ${placeText(finding.owner ?? {})}` : (finding.ref ?? ''),
    );
    return lines(
      places.map(([, same]) => subjectText(same[0]) + times(same.length)),
      indent(detail),
    );
  });
  return lines(
    `a11y ${code}: ${message}`,
    indent(lines(byDetail, more !== undefined && `and ${counted(more, 'more element')}`)),
  );
}

function accessibilityText(data: AuditResult): string {
  const { tabOrder = [], tabStops = 0, kinds } = data;
  const groups = grouped(ofKind(data, 'a11y'), ({ code }) => code);
  const isOfInterest = kinds.length === 1 || groups.some(([code]) => code === 'tabindex');
  const rest = tabStops - tabOrder.length;
  return lines(
    groups.length > 0 ? groups.map(([, group]) => violationText(group)) : 'a11y: nothing found',
    isOfInterest && tabStops > 0 && `tab order: ${tabOrder.join(' > ')}${rest > 0 ? ` > ${rest} more` : ''}`,
  );
}

function performanceText(data: AuditResult): string {
  const { vitals, largest } = data;
  if (!vitals) return '';
  const timed = (name: string, ms: number | undefined): string | false => ms !== undefined && `${name} ${ms} ms`;
  const figures = [
    timed('TTFB', vitals.ttfb),
    timed('FCP', vitals.fcp),
    vitals.lcp === undefined
      ? 'LCP not measured'
      : `LCP ${vitals.lcp} ms${largest ? ` (${subjectText({ ...largest, owner: undefined })})` : ''}`,
    `CLS ${vitals.cls ?? 'not measured'}`,
    timed('INP', vitals.inp),
    `${counted(vitals.requests, 'request')}, ${vitals.kilobytes} KB`,
  ];
  return lines(
    ofKind(data, 'performance').map((finding) =>
      findingText({
        ...finding,
        message: `performance: ${finding.message}${finding.more ? ` (and ${finding.more} more requests)` : ''}`,
      }),
    ),
    `performance: ${figures.filter(Boolean).join(', ')}`,
  );
}

const SECTIONS = { layout: layoutText, a11y: accessibilityText, performance: performanceText };

export const browserAudit = defineTool({
  name: 'browser_audit',
  effect: 'read',
  listed: true,
  description: 'Layout, accessibility and performance faults at their source lines and CSS rules.',
  keywords:
    'overflow horizontal sideways scroll responsive mobile phone clipped overlap z-index a11y axe wcag contrast tab order web vitals slow',
  input: {
    kinds: z.array(z.enum(AUDIT_KINDS)).min(1).max(10).optional(),
    widths: z.array(z.int().min(50).max(10_000)).min(1).max(10).optional(),
    ...tabScope,
  },
  unlistedInput: TAB_SCOPE,
  run({ tab: name, kinds = [...AUDIT_KINDS], widths }, app, call) {
    const tab = app.use(Tabs).get(name, call.caller);
    return tab.look(call, async (driver) => {
      const slowTasks = kinds.includes('performance') ? await tab.symptoms.slowTasks(driver) : [];
      return audit(app, driver, { kinds, widths, slowTasks }, call);
    });
  },
  text: (data) =>
    lines(
      lateText(data),
      data.ok && 'PASS',
      data.unfinished && `FAIL, not a whole audit: ${data.unfinished}.`,
      data.findings.length > 0 &&
        `FAIL, ${counted(
          data.findings.reduce((sum, { more = 0 }) => sum + 1 + more, 0),
          'finding',
        )}`,
      data.kinds.map((kind) => SECTIONS[kind](data)),
      data.notes.map((note) => `note: ${note}`),
      !data.ok && unreadText(data.unreadSheets),
    ),
});
