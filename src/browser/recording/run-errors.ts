import { whereText, type Diagnostic } from '../../core/diagnostic.ts';
import { lines } from '../../core/text.ts';
import type { Effects } from '../effects.ts';
import type { FailedRequest } from '../failed-requests.ts';
import type { RunError } from './run.ts';

export function errorOf(
  diagnostic: Diagnostic & { service?: string; count?: number },
  kind: RunError['kind'],
): RunError {
  const { service, message, note, count = 1 } = diagnostic;
  const detail = lines(whereText(diagnostic), note) || undefined;
  return { kind, message: service ? `[${service}] ${message}` : message, detail, count };
}

function errorsOfRequest(request: FailedRequest): RunError[] {
  const { method, url, status, failure, sentFrom, requestBody, responseBody, serverError, serverOutput, count } =
    request;
  const detail = lines(
    sentFrom && `sent from ${sentFrom}`,
    requestBody && `sent ${requestBody}`,
    responseBody && `got ${responseBody}`,
    serverOutput && `[${serverOutput.service}] printed during this request: ${serverOutput.lines.join(' | ')}`,
  );
  const message = [method, url, status, failure].filter(Boolean).join(' ');
  const own: RunError = { kind: 'request', message, detail: detail || undefined, count };
  return serverError ? [own, errorOf(serverError, 'server')] : [own];
}

export function errorsIn({ failedRequests, errors }: Effects): RunError[] {
  return [
    ...failedRequests.flatMap(errorsOfRequest),
    ...errors.map((error) => errorOf(error, error.service ? 'server' : 'browser')),
  ];
}

export function isSameError(a: RunError, b: RunError): boolean {
  return a.kind === b.kind && a.message === b.message && a.detail === b.detail;
}
