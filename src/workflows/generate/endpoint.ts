import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import type { ApiRouteRequest } from '../../project/abilities/generators.ts';
import { HTTP_METHODS } from '../routes/survey.ts';
import { UrlPath } from './code/url-path.ts';

export interface Endpoint {
  path: UrlPath;
  /** In capitals. */
  methods: string[];
}

/** A path without a leading slash, such as `users`, is a name, and goes under `/api`. */
export function endpointOf({ path, methods = [] }: ApiRouteRequest): Endpoint {
  const wanted = [...new Set(methods.map((method) => method.toUpperCase()))];
  const unknown = wanted.find((method) => !HTTP_METHODS.includes(method));
  if (unknown !== undefined) {
    throw new ToolError(
      `The method ${JSON.stringify(clip(unknown, 20))} is not supported. Use ${HTTP_METHODS.join(', ')}.`,
    );
  }
  const route = UrlPath.parse(path);
  return { path: path.startsWith('/') ? route : route.under('/api'), methods: wanted.length > 0 ? wanted : ['GET'] };
}

export function takesBody(method: string): boolean {
  return ['POST', 'PUT', 'PATCH'].includes(method);
}

/** What every new handler answers, given the expressions for what it has read. */
export function answerOf(read: { params?: string | false; received?: string | false }): string {
  const entries = Object.entries(read).flatMap(([key, code]) => (!code ? [] : code === key ? key : `${key}: ${code}`));
  return `{ ${['ok: true', ...entries].join(', ')} }`;
}
