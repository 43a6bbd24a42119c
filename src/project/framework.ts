import type { FileFacts } from '../core/file-kinds.ts';
import { gatherPageFacts, type PageFacts } from '../protocol/page-facts.ts';
import type { Checker } from './abilities/checker.ts';
import type { CommandFacts, ComposeWrapper } from './abilities/commands.ts';
import type { CompiledPlace } from './abilities/compiled-place.ts';
import type { AppDatabases } from './abilities/databases.ts';
import type { DevServerFacts } from './abilities/dev-server.ts';
import type { ErrorFacts } from './abilities/errors.ts';
import type { Generators } from './abilities/generators.ts';
import type { Recipe } from './abilities/image.ts';
import type { MessageFacts } from './abilities/messages.ts';
import type { Probe } from './abilities/probe.ts';
import type { RouteReader } from './abilities/routes.ts';
import type { AppSetup } from './abilities/setup.ts';
import type { Template } from './abilities/template.ts';
import type { TestDatabases } from './abilities/test-databases.ts';
import type { Package } from './package.ts';

export type Target = 'frontend' | 'backend';

/** An ability that start-up does without: `() => import('./routes.ts')`, whose default export it is. */
export type Lazy<Ability> = () => Promise<{ default: Ability }>;

export interface Detection {
  version?: string;
  /** Shown as `router: app`. */
  details?: Record<string, string | boolean>;
}

/** All that shared code knows of a framework. A package has any number of them, which replies call its stacks. */
export interface Framework extends FileFacts {
  name: string;
  /** As a sentence names it, where replies do. */
  title?: string;
  /** The semver range that its code is written for. A language, or what has no version, declares none. */
  versions?: string;
  target?: Target;
  /** `found` holds the names of those detected before it. Without this, it only adds facts that hold in every project. */
  detect?(pkg: Package, found: string[]): Detection | undefined;
  /** A detail of an app, such as its router, which is not named among the stacks. */
  unlisted?: boolean;
  /** Those that it is built on. Where both can generate a thing, it does; otherwise the later in the list does. */
  supersedes?: string[];
  /** Its pages are the back end's to serve, so its assets are needed even where another package is the front end. */
  servedByBackend?: boolean;
  /** Where the package keeps its source, if the framework decides that. */
  sourceFolder?(pkg: Package): string | undefined;
  /** Its bundler follows the tsconfig's `paths`. Elsewhere, that they are declared there does not make them work. */
  readsTsconfigPaths?: boolean;
  /** What we cannot do for it, a sentence each, for the manual. */
  limits?: string[];
  /** A file that shows it to be installed without a package manager. */
  installedByHand?: string;
  /** Its own programs, for the Runner's allow-list. */
  programs?: string[];

  /** Code of its own for the page goes in its `page/` folder: see src/page/framework.ts. */
  inPage?: Partial<PageFacts>;
  /** Names of its functions that build or draw components. Time in them is its own, whoever has called them. */
  renderCalls?: RegExp;
  /** In a component's file, finds the path of a template that it keeps apart, as the first group. */
  templatePath?: RegExp;
  /** For one that also runs its bundled code on the server: the files, from the package, that a browser is never sent. */
  serverOnly?: RegExp;
  compiledPlace?: Lazy<CompiledPlace>;
  dev?: DevServerFacts;
  /** Is asked about the server of each package that has this framework. Without `detect`, about every server. */
  probe?: Lazy<Probe>;
  errors?: ErrorFacts;
  messages?: MessageFacts;
  routes?: Lazy<RouteReader[]>;
  checkers?: Lazy<Checker[]>;
  /** The command that writes the types which it generates, if a type check could now fail for want of them. */
  missingTypes?(pkg: Package): { program: string; usual: string[] } | undefined;
  /** The name of the checker that alone reads the types in its templates. */
  templateChecker?: string;
  commands?: CommandFacts;
  databases?: Lazy<AppDatabases[]>;
  /** For `prepare_project`. */
  setup?: Lazy<AppSetup[]>;
  testDatabases?: Lazy<TestDatabases[]>;
  compose?: ComposeWrapper;
  /** For searches in its own package: the tool that has its manual, and the files that count less for this app. */
  docs?: { package: string; manualTool?: string; lesserFiles?(pkg: Package): RegExp };
  generators?: Generators;
  /** For `scaffold_project`, by name. */
  templates?: Record<string, () => Promise<Template>>;
  /** Gives no recipe for a package that it leaves to another framework. */
  image?: Lazy<(pkg: Package) => Recipe | undefined>;
}

export interface DetectedStack extends Detection {
  stack: Framework;
}

/** The frameworks of this process. The host hands them down, so that nothing below it imports one. */
export class Frameworks {
  all: readonly Framework[] = [];
  private gathered?: PageFacts;

  get errors(): ErrorFacts[] {
    return this.all.flatMap(({ errors }) => errors ?? []);
  }

  /** What each of them says on one matter, as one list. */
  facts<Fact>(of: (framework: Framework) => Fact | Fact[] | undefined): Fact[] {
    return this.all.flatMap((framework) => of(framework) ?? []);
  }

  get inPage(): PageFacts {
    return (this.gathered ??= gatherPageFacts(this.all));
  }
}

/** Detects a framework by the first of these npm packages that is a dependency. */
export function byDependency(...names: string[]): (pkg: Package) => Detection | undefined {
  return (pkg) => {
    const version = names.map((name) => pkg.npmDependency(name)).find((found) => found !== undefined);
    return version === undefined ? undefined : { version };
  };
}

/** The items of several lazy lists, each once. */
export async function loadAll<Item>(lists: (Lazy<Item[]> | undefined)[]): Promise<Item[]> {
  const loaded = await Promise.all(lists.map(async (load) => (await load?.())?.default ?? []));
  return [...new Set(loaded.flat())];
}
