import type { CodeGenerator, NewPageRequest, Routed, ApiRouteRequest } from '../../../project/abilities/generators.ts';
import { endpointOf, type Endpoint } from '../endpoint.ts';
import { Draft } from './draft.ts';
import { UrlPath } from './url-path.ts';

/** A generator of JavaScript, from a plan that adds to a Draft. */
export function drafted<Request, Result extends object>(
  plan: (draft: Draft, request: Request) => Result | Promise<Result>,
): CodeGenerator<Request, Result> {
  return async (request, { app, call, pkg, changes }) => {
    const draft = await Draft.open(pkg, { app, call });
    const planned = await plan(draft, request);
    await draft.stage(changes);
    return { ...planned, notes: draft.notes, afterWriting: draft.afterWriting };
  };
}

export type PageRequest = Omit<NewPageRequest, 'path'> & { path: UrlPath };

/** `plan` gives the path that the page answers at. */
export function draftedPage(
  plan: (draft: Draft, request: PageRequest) => string | Promise<string>,
): CodeGenerator<NewPageRequest, Routed> {
  return drafted(async (draft, request: NewPageRequest) => ({
    path: await plan(draft, { ...request, path: UrlPath.parse(request.path) }),
  }));
}

export function draftedApiRoute(
  plan: (draft: Draft, endpoint: Endpoint) => Promise<string>,
): CodeGenerator<ApiRouteRequest, Routed> {
  return drafted(async (draft, request: ApiRouteRequest) => ({ path: await plan(draft, endpointOf(request)) }));
}
