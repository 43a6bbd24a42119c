import type { App } from '../../../core/app.ts';
import { BoundedMap } from '../../../core/bounded-map.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { counted, listed } from '../../../core/text.ts';
import { Frameworks } from '../../../project/framework.ts';
import type { Package } from '../../../project/package.ts';
import { Project } from '../../../project/project.ts';
import { answer, assertSearchable, quote, type Answer, type Locate, type Question } from '../answer.ts';
import type { Section } from '../section.ts';
import { dependencyOf, registryOf, usesOf, type Dependency, type Registry } from './dependencies.ts';
import { filesIn, isProse, readSections } from './doc-files.ts';
import type { Wanted } from './fetch-package.ts';

export interface PackageRequest {
  name: string;
  ecosystem?: Registry;
  package?: string;
}

interface Contents {
  version: string;
  /** False if the text comes from the registry. */
  installed: boolean;
  sections: Section[];
  unread: number;
}

export interface PackageAnswer extends Answer {
  name: string;
  ecosystem: Registry;
  version: string;
  installed: boolean;
  notes: string[];
}

const FETCHED_KEPT = 8;

const locate: Locate = ({ file }, line) => `${file}:${line}`;

async function readInstalled(pkg: Package, dependency: Dependency, lesser?: RegExp): Promise<Contents | undefined> {
  const { name, ecosystem, version, folder } = dependency;
  if (!folder || !version) return undefined;
  const typesName = `@types/${name.replace(/^@(.*)\//, '$1__')}`;
  const types = ecosystem === 'npm' ? dependencyOf(pkg, 'npm', typesName)?.folder : undefined;
  const own = readSections(await filesIn(folder.absolute), `${folder.relative}/`);
  const typed = types ? readSections(await filesIn(types.absolute), `${types.relative}/`).sections : [];
  const sections = [...own.sections, ...typed.filter(({ file }) => !isProse(file))];
  return {
    version,
    installed: true,
    unread: own.unread,
    sections: sections.map((section) => (lesser?.test(section.file) ? { ...section, weight: 0.6 } : section)),
  };
}

/** Without a query: how the README begins, and what else there is to ask about. */
function overview(sections: Section[], question: Question): Answer & { notes: string[] } {
  const first = sections.find(({ file }) => /(?:^|\/)readme[^/]*$/i.test(file)) ?? sections[0];
  const page = sections.filter(({ file }) => file === first?.file);
  const topics = page.filter(({ trail }) => trail.length <= 2).flatMap(({ trail }) => trail.slice(-1));
  const files = new Set(sections.map(({ file }) => file));
  const notes = [
    `Pass query to search ${counted(files.size, 'file')}. Headings of ${first?.file}: ${listed(topics, 30) || 'none'}`,
  ];
  return { results: quote(page, page, question, locate), related: [], unmatched: [], notes };
}

/** Searches what a package ships: its README, its bundled docs and its declarations. */
export class PackageDocs {
  private readonly fetched = new BoundedMap<string, Contents>(FETCHED_KEPT);

  constructor(private readonly app: App) {}

  /** An empty query gives an overview. */
  async search(request: PackageRequest, question: Question, call: Call): Promise<PackageAnswer> {
    if (question.query) assertSearchable(question.query);
    const packages = await this.app.use(Project).inScope(request.package);
    const { name, ecosystem } = identify(request, packages);
    const uses = usesOf(packages, ecosystem, name);
    const [use] = uses;
    const range = use?.dependency.version ?? use?.dependency.declared;
    const cwd = use?.pkg.dir ?? packages[0]?.dir ?? this.app.workspace.root;
    const facts = this.app.use(Frameworks).all.find(({ docs }) => docs?.package === name)?.docs;
    const { sections, unread, ...edition } =
      (use && (await readInstalled(use.pkg, use.dependency, facts?.lesserFiles?.(use.pkg)))) ??
      (await this.fetch({ name, ecosystem, range, cwd }, call));
    if (sections.length === 0) {
      throw new ToolError(`${name} ${edition.version} ships no README, docs or declarations. Read its source instead.`);
    }
    const found = question.query
      ? { ...(await answer(sections, question, locate)), notes: [] }
      : overview(sections, question);
    const others = uses
      .map(({ dependency }) => dependency)
      .filter(({ version }) => version && version !== edition.version);
    const notes = [
      ...found.notes,
      unread > 0 && `${counted(unread, 'file')} beyond the size limit were not searched.`,
      others.length > 0 &&
        `Other versions, chosen with package: ${listed(
          others.map(({ owner, version }) => `${version} in ${owner}`),
          4,
        )}.`,
      facts?.manualTool !== undefined && `The manual is in ${facts.manualTool}.`,
    ];
    return { name, ecosystem, ...edition, ...found, notes: notes.filter((note) => note !== false) };
  }

  private async fetch(wanted: Wanted, call: Call): Promise<Contents> {
    const key = JSON.stringify(wanted);
    const known = this.fetched.get(key);
    if (known) return known;
    call.progress(`Fetching ${wanted.name} with ${wanted.ecosystem}`);
    const { fetchPackage } = await import('./fetch-package.ts');
    const { version, files } = await fetchPackage(this.app, wanted, call);
    const contents = { version, installed: false, ...readSections(files, '') };
    this.fetched.set(key, contents);
    return contents;
  }
}

/** An import such as `next/image` looks like a Composer name, but means the npm package that the project has. */
function identify({ name, ecosystem }: PackageRequest, packages: Package[]): { name: string; ecosystem: Registry } {
  const imported = /^((?:@\w[\w.-]*\/)?\w[\w.-]*)\/\w[\w./-]*$/.exec(name)?.[1];
  const isUsed = (registry: Registry, candidate: string): boolean => usesOf(packages, registry, candidate).length > 0;
  if (imported && ecosystem !== 'composer' && isUsed('npm', imported) && !isUsed('composer', name)) {
    return { name: imported, ecosystem: 'npm' };
  }
  return { name, ecosystem: registryOf(name, ecosystem) };
}
