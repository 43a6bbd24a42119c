import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { ChangeSet } from '../../source/edits/change-set.ts';
import type { Lazy } from '../framework.ts';
import type { Package } from '../package.ts';

export interface GeneratorContext {
  app: App;
  call: Call;
  pkg: Package;
  changes: ChangeSet;
}

export interface Staged {
  notes: string[];
  /** Runs the framework's own generator once the files are written, and gives the files that it changed. */
  afterWriting?: () => Promise<string[]>;
}

/** Stages new code and wires it in. Its caller writes all of that, or none. */
export type CodeGenerator<Request, Result> = (request: Request, context: GeneratorContext) => Promise<Result & Staged>;

export interface ApiRouteRequest {
  /** Parameters may be written `:id`, `{id}` or `[id]`. */
  path: string;
  /** Default GET. */
  methods?: string[];
}

export interface NewPageRequest {
  path: string;
  /** The name or file of a component to show. One that does not exist is made. */
  component?: string;
  clientComponent?: boolean;
  router?: 'app' | 'pages';
}

export interface Routed {
  /** Where it answers, written `/api/users/:id`. */
  path: string;
}

export interface PropRequest {
  name: string;
  /** A TypeScript type. */
  type: string;
  optional?: boolean;
}

export interface ComponentRequest {
  name: string;
  directory?: string;
  props?: PropRequest[];
  /** Left out, these two follow the neighbours. */
  test?: boolean;
  story?: boolean;
  clientComponent?: boolean;
}

export interface PlannedComponent {
  name: string;
  file: string;
  isDefault?: boolean;
}

export interface Generators {
  apiRoute?: Lazy<CodeGenerator<ApiRouteRequest, Routed>>;
  page?: Lazy<CodeGenerator<NewPageRequest, Routed>>;
  component?: Lazy<CodeGenerator<ComponentRequest, PlannedComponent>>;
}
