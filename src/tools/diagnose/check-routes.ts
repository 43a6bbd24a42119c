import { z } from 'zod';
import { excerptText, placeText } from '../../core/diagnostic.ts';
import { grouped } from '../../core/grouped.ts';
import { clip, counted, indent, lines, listed } from '../../core/text.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import type { SweepResult } from '../../workflows/route-check/sweep.ts';
import type { RouteError, VisitedRoute } from '../../workflows/route-check/visit.ts';

const SHOWN = { causes: 12, errors: 2, paths: 8, unread: 2 };

function errorText(error: RouteError): string {
  const { request, source, message, unmapped } = error;
  const place = placeText({ ...error, column: undefined }) || (unmapped && `at ${unmapped} (not mapped)`);
  const lead = request ? `${request}, logged meanwhile: ` : source === 'build' ? 'build: ' : '';
  return lines(
    lead + clip(message, 260),
    [place, excerptText(error)?.replace(/ \d+ \|/, '')].filter(Boolean).join(' '),
  );
}

function causesText(errors: RouteError[], dropped = 0): string {
  const distinct = [...new Set(errors.map(errorText))];
  const more = distinct.length - SHOWN.errors;
  return lines(
    distinct.slice(0, SHOWN.errors),
    more > 0 && `and ${counted(more, 'more error')}`,
    dropped > 0 && `a flood, ${counted(dropped, 'message')} not kept`,
  );
}

function routeText({ path, status, redirectedTo, linkedFrom, notFound }: VisitedRoute): string {
  const link = notFound && linkedFrom && `(linked from ${clip(linkedFrom, 60)})`;
  return [clip(path, 100), redirectedTo && `→ ${clip(redirectedTo, 60)}`, status, link].filter(Boolean).join(' ');
}

function pathsText(items: { path: string }[]): string {
  return listed(
    items.map(({ path }) => clip(path, 100)),
    SHOWN.paths,
  );
}

function verdict({ routes, buildErrors, url }: SweepResult): string {
  const broken = routes.filter(({ ok }) => !ok).length;
  if (routes.length === 0) return `FAIL, no route could be checked at ${url}`;
  if (broken > 0) return `FAIL, ${broken} of ${counted(routes.length, 'route')} broken at ${url}`;
  return `${buildErrors.length > 0 ? 'FAIL, BUILD BROKEN; ' : ''}${counted(routes.length, 'route')} loaded without errors at ${url}`;
}

function sweepText(result: SweepResult): string {
  const { routes, skipped, buildErrors, unread, loginFrom } = result;
  const sound = routes.filter(({ ok }) => ok);
  const causes = grouped(
    routes.filter(({ ok }) => !ok),
    ({ errors, dropped }) => causesText(errors, dropped),
  );
  const redirects = grouped(
    sound.filter(({ redirectedTo }) => redirectedTo),
    ({ redirectedTo = '' }) => clip(redirectedTo.replace(/\?.*/s, ''), 100),
  );
  const blank = sound.filter((route) => route.blank);
  const unsettled = sound.filter(({ pending }) => pending);
  const unshown = causes.slice(SHOWN.causes).flatMap(([, group]) => group);
  return lines(
    verdict(result),
    causes
      .slice(0, SHOWN.causes)
      .map(([cause, group]) => lines(listed(group.map(routeText), SHOWN.paths), indent(cause))),
    unshown.length > 0 && `also broken: ${pathsText(unshown)}`,
    buildErrors.length > 0 && `on no visited page:\n${indent(causesText(buildErrors))}`,
    redirects.slice(0, SHOWN.paths).map(([to, group]) => `redirected to ${to}: ${pathsText(group)}`),
    blank.length > 0 && `blank: ${pathsText(blank)}`,
    unsettled.length > 0 && `still loading when left: ${pathsText(unsettled)}`,
    grouped(skipped, ({ reason }) => reason).map(([reason, group]) => `not checked (${reason}): ${pathsText(group)}`),
    skipped.some(({ inDoubt }) => inDoubt) && 'to open one that you know is a page, name it in paths',
    unread.slice(0, SHOWN.unread).map((text) => `routes may be missing: ${clip(text, 200)}`),
    loginFrom && `used the cookies and storage of tab ${loginFrom}`,
  );
}

export const checkRoutes = defineTool({
  name: 'check_routes',
  effect: 'read',
  listed: true,
  description: 'Loads every page of the running app (GET only); names the broken ones and their causes.',
  keywords: 'smoke test sweep crawl all pages broken links 404 500 responsive overflow regression',
  input: {
    paths: z.array(word).max(200).optional().describe('Only these'),
    url: word.optional().describe('Default: the dev server'),
    widths: z.array(z.int().min(200).max(4000)).max(6).optional().describe('Also find overflow at these'),
    tab: word.optional().describe('Use the login of this tab. Default: main'),
  },
  unlistedInput: ['tab'],
  async run(request, app, call) {
    const { sweepRoutes } = await import('../../workflows/route-check/sweep.ts');
    return sweepRoutes(app, request, call);
  },
  text: sweepText,
});
