import type { ActionResult } from '../../browser/action.ts';
import type { Effects } from '../../browser/effects.ts';
import type { FailedRequest } from '../../browser/failed-requests.ts';
import { hasFailed } from '../../browser/page-log.ts';
import type { Tab } from '../../browser/tab.ts';
import { variedFirst } from '../../core/crowded.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { shapeOf } from '../../protocol/runtime.ts';
import type { Stop } from './itinerary.ts';

export interface RouteError extends Diagnostic {
  /** The request of the page during which a server logged it. */
  request?: string;
}

export interface VisitedRoute extends Stop {
  status?: number;
  ok: boolean;
  errors: RouteError[];
  /** Errors and messages beyond those, which were counted and not kept. */
  dropped?: number;
  /** By its status, or by what the page says. */
  notFound?: boolean;
  redirectedTo?: string;
  blank?: boolean;
  /** Still going on when the wait ended, so later errors were not seen. */
  pending?: string[];
}

const ERRORS_KEPT = 10;

/** Adds to what is wrong with a route. Every kind of error is kept before a second of any. */
export function charge(route: VisitedRoute, errors: RouteError[], dropped = 0): void {
  const all = variedFirst([...route.errors, ...errors], ({ message }) => shapeOf(message));
  route.errors = all.slice(0, ERRORS_KEPT);
  route.ok = all.length === 0;
  const lost = (route.dropped ?? 0) + dropped + all.length - route.errors.length;
  if (lost > 0) route.dropped = lost;
}

export function plainError(source: string, message: string): RouteError {
  return { source, severity: 'error', message };
}

function errorOfRequest(request: FailedRequest, isPage: boolean): RouteError[] {
  const { method, url, status, failure, serverError, serverOutput, sentFrom, responseBody } = request;
  const label = [method, url, status, failure].filter(Boolean).join(' ');
  if (serverError) return [{ ...serverError, request: isPage ? undefined : label }];
  if (isPage && (status ?? 500) < 500) return [];
  if (isPage) return [plainError('network', responseBody ?? serverOutput?.lines.join(' | ') ?? label)];
  const [, file, line] = /^(.+):(\d+)$/.exec(sentFrom ?? '') ?? [];
  return [{ ...plainError('network', label), ...(file && { file, line: Number(line) }) }];
}

/** What went wrong in a page, without the page's own 4xx status, which is told apart. */
export function errorsIn({ errors, failedRequests, notices }: Effects, status?: number): RouteError[] {
  const page = failedRequests.find((request) => request.resource === 'document' && request.status === status);
  return [
    ...failedRequests.flatMap((request) => errorOfRequest(request, request === page)),
    ...errors,
    ...notices.filter((text) => /crashed|was stopped|stopped a/.test(text)).map((text) => plainError('browser', text)),
  ];
}

/** A broken build belongs to the pages that it kept from loading, and not to the others. */
export function buildErrorsOf(tab: Tab, { buildErrors, failedRequests, page }: ActionResult): Diagnostic[] {
  const isExplained = failedRequests.some(({ resource, serverError }) => resource === 'document' && serverError);
  const failedScripts = tab.log
    .requests()
    .filter((request) => request.resource !== 'fetch' && request.resource !== 'document' && hasFailed(request))
    .filter((request) => request.status === 500 && tab.log.isOfThisDocument(request));
  if (failedScripts.length === 0 && ((page?.status ?? 0) < 500 || isExplained)) return [];
  const named = buildErrors.filter(({ file = '\0' }) =>
    failedScripts.some(({ url }) => file.endsWith(new URL(url).pathname.split('/').slice(-2).join('/'))),
  );
  return named.length > 0 ? named : buildErrors;
}
