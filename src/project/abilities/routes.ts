import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Site, Struct } from '../../source/syntax/evaluation/values.ts';
import type { Package } from '../package.ts';

/** A route as a reader finds it. */
export interface FoundRoute {
  /** `/posts/:id`, `/docs/*slug`. A parameter that may be left out ends in `?`: `/:lang?`, `/docs/*slug?`. */
  path: string;
  /** In capitals. `ALL` stands for any method; a page has `GET`. */
  methods: string[];
  kind: 'page' | 'api';
  /** Relative to the workspace. Absent only where the framework names no file. */
  file?: string;
  line?: number;
  /** The name that the framework knows it by: `posts.show`. */
  name?: string;
  /** What answers it, where `file` only declares it: a component's file, or `PostController@show`. */
  handler?: string;
  /** A few words on what is special: `redirects to /login`. */
  note?: string;
}

export interface Route extends FoundRoute {
  params: string[];
  /** The reader that found it. */
  framework: string;
  /** The package's folder. */
  package: string;
}

/** What wraps or accompanies the pages under a path, without being a route itself. */
export interface Layout {
  path: string;
  file: string;
  line?: number;
  /** For what is no plain layout: `slot @modal`, `template`. */
  note?: string;
}

/** An entry of a route table in code, beside which a generator can add another. */
export interface Declaration {
  site: Site;
  path: string;
  /** The path that its own is relative to. */
  parent: string;
  /** The file of the component that it shows. */
  handler?: string;
  hasChildren: boolean;
}

export interface Reading {
  routes: FoundRoute[];
  layouts?: Layout[];
  /** What could not be read, or was assumed: one sentence each, beginning with its `file:line` if it has one. */
  unread?: string[];
  declarations?: Declaration[];
  /** The server objects that the code makes, for a generator that adds to one. */
  servers?: Struct[];
}

export interface ReadContext {
  app: App;
  call: Call;
}

/** Knows how one framework declares its routes. What `read` throws is reported, and the other readers still run. */
export interface RouteReader {
  name: string;
  /** Runs only where the readers before it found no page. */
  isFallback?: boolean;
  /** For one that not every package of its framework needs. */
  applies?(pkg: Package): boolean;
  read(pkg: Package, context: ReadContext): Reading | Promise<Reading>;
}
