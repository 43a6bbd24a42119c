import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { ChangeSet } from '../../source/edits/change-set.ts';
import type { Package } from '../package.ts';

export interface ApiRouteRequest {
  /** Parameters may be written `:id`, `{id}` or `[id]`. */
  path: string;
  /** Default GET. */
  methods?: string[];
}

export interface PlannedApiRoute {
  /** Where it answers, written `/api/users/:id`. */
  path: string;
  notes: string[];
}

/** Stages one framework's handler for an API route, and wires it in. */
export type ApiRouteGenerator = (
  changes: ChangeSet,
  pkg: Package,
  request: ApiRouteRequest,
  app: App,
  call: Call,
) => PlannedApiRoute | Promise<PlannedApiRoute>;
