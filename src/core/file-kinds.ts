import { existsSync } from 'node:fs';
import path from 'node:path';
import { roleOf } from './file-roles.ts';

const words = (text: string): string[] => text.split(' ');

/** By the ending of the name. Scripts stand in the order in which an import without an ending tries them. */
const LANGUAGES = {
  script: words('.ts .tsx .js .jsx .mts .mjs .cts .cjs'),
  /** Markup, script and style in one file. */
  component: [],
  template: words('.html .htm .twig .erb .jinja .jinja2 .j2 .njk .liquid .ejs .hbs .pug .haml .slim .tmpl .gohtml'),
  style: words('.css .scss .sass .less .styl .pcss .postcss'),
  /** No script, but a bundler makes a module of it. */
  content: words('.json .mdx'),
  program: words('.php .py .rb .go .rs .java .kt .cs .ex .exs .sh .sql .graphql .gql .prisma'),
};

export type FileKind = keyof typeof LANGUAGES;
export const BUNDLED: FileKind[] = ['script', 'component', 'style', 'content'];

/** What a framework adds to the table. */
export interface FileFacts {
  fileKinds?: Partial<Record<FileKind, string[]>>;
  /** Names of folders that hold only what it builds, wherever they lie. */
  buildFolders?: string[];
  /** Import aliases that it sets up with no tsconfig in the repository, and their paths from the package. */
  aliases?: Record<string, string[]>;
  /** Where its apps write as they run. They count only beside that file, since elsewhere the name may be the user's. */
  dataFolders?: { beside: string; paths: string[] };
  /** Matches the names, besides `view` and `render`, by which its code shows or includes a view. */
  viewCalls?: RegExp;
  /** How the path of a view may end, for the name that PHP code calls it by. */
  viewFiles?(name: string, kinds: FileKinds): string[];
  /** Endings of files that any other of their kind may use by name, with no import. */
  autoImported?: string[];
}

const DEPENDENCIES_AND_CACHES = words('.git .web-dev-mcp node_modules vendor .turbo .venv venv __pycache__');
const MANIFESTS = words('package.json composer.json pyproject.toml Gemfile Cargo.toml');
const USUAL_BUILDS = words(
  'build out target coverage storybook-static playwright-report public/build static/build assets/build',
);

const USUAL_DATA = words('uploads public/uploads static/uploads tmp .data');
const SETTINGS =
  /(?:^|\/)(?:\.env(?:\.\w+)*|\.htaccess|\.babelrc|Gemfile|go\.mod|requirements\.txt|(?:package|pnpm|yarn|bun|composer|Gemfile|poetry|uv|Cargo)[.-]lock[.\w]*)$/;
/** JSON and Markdown are modules among the source, unless their name says that they are kept there. */
const IMPORTED = /(?:^|\/)(?:src|app|pages|resources|content|config)\/|\.mdx$/;
const STORED = /(?:^|\/)(?:data|db|database|store|storage|cache|logs?|sessions?|uploads?|readme)[/.]/i;

/** JavaScript or TypeScript that runs: no declarations. */
export const SCRIPT_FILE = /(?<!\.d)\.[cm]?[jt]sx?$/;
export const TEST_FILE = /\.(?:test|spec)\.[cm]?[jt]sx?$/;
export const STORY_FILE = /\.stories\.[jt]sx?$/;

/** Whether the file lies in one of these folders of an app, which is known by a file, or else of any package. */
function liesIn(top: string, file: string, folders: string[], beside?: string): boolean {
  return folders.some((folder) => {
    const at = `/${file}`.indexOf(`/${folder}/`);
    if (at < 0) return false;
    const holds = (name: string): boolean => existsSync(path.join(top, file.slice(0, at), name));
    // A Python package may have any name.
    return (beside ? holds(beside) : at === 0 || MANIFESTS.some(holds)) && !holds(`${folder}/__init__.py`);
  });
}

/** The one table of what a file or folder is: the languages, and what the frameworks add. */
export class FileKinds {
  readonly buildFolders: string[];
  /** Dependencies, caches, builds and our own files: never the user's source, whatever the ignore files say. */
  readonly foreignFolders: ReadonlySet<string>;
  private readonly table: Record<FileKind, string[]> = structuredClone(LANGUAGES);

  constructor(private readonly frameworks: FileFacts[] = []) {
    this.buildFolders = frameworks.flatMap(({ buildFolders = [] }) => buildFolders);
    this.foreignFolders = new Set([...DEPENDENCIES_AND_CACHES, ...this.buildFolders]);
    for (const [kind, endings] of frameworks.flatMap(({ fileKinds = {} }) => Object.entries(fileKinds)))
      this.table[kind as FileKind].push(...endings);
  }

  get aliases(): [pattern: string, paths: string[]][] {
    return this.frameworks.flatMap(({ aliases = {} }) => Object.entries(aliases));
  }

  /** As the source of a pattern. */
  get viewCalls(): string {
    return ['view', 'render', ...this.frameworks.flatMap(({ viewCalls }) => viewCalls?.source ?? [])].join('|');
  }

  get autoImported(): string[] {
    return this.frameworks.flatMap(({ autoImported = [] }) => autoImported);
  }

  viewFiles(name: string): string[] {
    return this.frameworks.flatMap((framework) => framework.viewFiles?.(name, this) ?? []);
  }

  get foreignGlobs(): string[] {
    return [...this.foreignFolders].map((name) => `**/${name}/**`);
  }

  endings(...kinds: FileKind[]): string[] {
    return kinds.flatMap((kind) => this.table[kind]);
  }

  is(file: string, ...kinds: FileKind[]): boolean {
    return kinds.some((kind) => this.table[kind].some((ending) => file.endsWith(ending)));
  }

  /** A script that runs, or a component. */
  isModule(file: string): boolean {
    return SCRIPT_FILE.test(file) || this.is(file, 'component');
  }

  /** Whether a build or a framework's app wrote it. `file` is relative to `top`, and ends in a slash for a folder. */
  isOutput(top: string, file: string): boolean {
    return (
      /(?:^|\/)dist\/|\.min\.\w+$/.test(file) ||
      liesIn(top, file, USUAL_BUILDS) ||
      this.frameworks.some(({ dataFolders: data }) => data && liesIn(top, file, data.paths, data.beside))
    );
  }

  /** Whether an edit to it can change what the app does, and the app does not write it as it runs. */
  isCode(top: string, file: string): boolean {
    if (this.isOutput(top, file) || liesIn(top, file, USUAL_DATA) || file.endsWith('.d.ts')) return false;
    if (this.is(file, 'script', 'component', 'template', 'style', 'program') || SETTINGS.test(file)) return true;
    if (/\.(?:json|mdx?)$/.test(file) && IMPORTED.test(file) && !STORED.test(file)) return true;
    const isHidden = /(?:^|\/)\./.test(file);
    return !isHidden && ['config', 'translation'].includes(roleOf(file));
  }
}
