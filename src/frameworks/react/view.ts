import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { indent, lines, listed } from '../../core/text.ts';
import { exportsOf, importsOf } from '../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../source/syntax/source-file.ts';
import { inWords, className, pascalCase } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import type { PageRequest } from '../../workflows/generate/code/drafted.ts';
import { commonest, homeOf, stemOf } from '../../workflows/generate/code/neighbours.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import type { Segment, UrlPath } from '../../workflows/generate/code/url-path.ts';
import {
  COMPONENT_NAME,
  exportedFunction,
  fileStem,
  habitsAt,
  importLine,
  isDefaultExport,
  jsxExtension,
} from '../../workflows/generate/components/conventions.ts';
import { addToBarrels, assertNoNamesake, folderFor } from '../../workflows/generate/components/placement.ts';
import { attributesOf, demandedProps, requiredSamples } from '../../workflows/generate/components/samples.ts';
import { reactImport } from './imports.ts';
import { returning } from './markup.ts';

export interface Component {
  name: string;
  file: string;
  isDefault: boolean;
}

/** How a router gives a page its parameters. */
export interface Parameters {
  /** The statement that declares a variable for each. */
  statement: string;
  import?: string;
  show?(parameter: Segment): string;
}

function componentIn(source: SourceFile, wanted: string): Component | undefined {
  const binding = exportsOf(source).find(({ name, local, specifier, isType }) => {
    const own = local ?? (name === 'default' ? pascalCase(stemOf(source.path.relative)) : name);
    return !specifier && !isType && (own === wanted || name === wanted);
  });
  return binding && { name: wanted, file: source.path.relative, isDefault: binding.name === 'default' };
}

function componentAt(draft: Draft, given: string): Component {
  const { workspace, dir } = draft.pkg;
  const files = [workspace.resolve(given), workspace.find(given, dir)];
  const source = files.map((file) => file && draft.survey.sources.read(file)).find(Boolean);
  if (!source) throw new ToolError(`${given} is no script of this project. Give an existing file, or a name.`);
  const exported = exportsOf(source).filter(({ isType }) => !isType);
  const main = exported.find(({ name }) => name === 'default') ?? exported.find(({ name }) => /^[A-Z][a-z]/.test(name));
  if (!main) throw new ToolError(`${source.path.relative} exports no component. Export one, or give a name.`);
  const isDefault = main.name === 'default';
  const name = isDefault ? (main.local ?? className(stemOf(source.path.relative))) : main.name;
  return { name, file: source.path.relative, isDefault };
}

/** The project's component that a caller means, if there is one. */
function existingComponent(draft: Draft, given: string | undefined): Component | undefined {
  if (given === undefined) return undefined;
  if (/[/\\]|\.[jt]sx?$/.test(given)) return componentAt(draft, given);
  const name = className(given);
  const found = draft.neighbours
    .mentioning(new RegExp(`\\b${name}\\b`))
    .flatMap((file) => componentIn(file, name) ?? []);
  if (found.length < 2) return found[0];
  throw new ToolError(`Several files export ${name}. Give one as component: ${listed(found.map(({ file }) => file))}.`);
}

/** The component as JSX, with a placeholder for each prop that it demands. `local` is its name in the importing file. */
export function elementOf(draft: Draft, { name, file }: Component, local = name): string {
  const source = draft.neighbours.read(file);
  const samples = requiredSamples(draft, source ? demandedProps(source, name) : [], true);
  if (samples.length > 0)
    draft.notes.push(`${name} is given placeholders for ${listed(samples.map(([prop]) => prop))}.`);
  return `<${local}${attributesOf(samples)} />`;
}

/** `const { id, slug } = `, for the start of a `Parameters` statement. */
export function destructuring({ parameters }: UrlPath): string {
  return `const { ${parameters.map(({ name }) => name).join(', ')} } = `;
}

interface View {
  name: string;
  imports: string;
  body: string;
  readsParameters: boolean;
}

/** The function of a page in `file`: it shows the caller's component, or else a heading and the route's parameters. */
export function viewOf(draft: Draft, file: string, request: PageRequest, parameters: Parameters): View {
  const { path: route, component } = request;
  const shown = existingComponent(draft, component);
  const react = reactImport(draft, path.posix.dirname(file));
  if (shown) {
    const imports = lines(react, importLine(shown.name, draft.specifiers.of(shown.file, file), shown.isDefault));
    const name = shown.name === `${route.name}Page` ? `${route.name}Route` : `${route.name}Page`;
    return { name, imports, body: returning(elementOf(draft, shown)), readsParameters: false };
  }
  const name = component === undefined ? `${route.name}Page` : className(component);
  const values = route.parameters.map((item) => `<p>${item.name}: {${parameters.show?.(item) ?? item.name}}</p>`);
  const heading = `<h1>${inWords(name.replace(/(?<=.)Page$/, ''))}</h1>`;
  const readsParameters = values.length > 0;
  const jsx = readsParameters ? `<div>\n${indent(lines(heading, values))}\n</div>` : heading;
  return {
    name,
    imports: lines(react, readsParameters && parameters.import),
    body: paragraphs(readsParameters && parameters.statement, returning(jsx)),
    readsParameters,
  };
}

/** For a table of routes in code: the caller's component, or a new one beside the other routes' components. */
export function pageComponent(draft: Draft, request: PageRequest, parameters: Parameters, others: string[]): Component {
  const existing = existingComponent(draft, request.component);
  if (existing) return existing;
  const pages = others.filter((file) => stemOf(file) !== 'App');
  const folder = commonest(pages.map(homeOf)) ?? folderFor(draft, ['pages', 'views', 'screens']);
  const habits = habitsAt(draft, folder, COMPONENT_NAME);
  const hasSuffix = commonest(pages.map((file) => /page(?:\/index)?\.\w+$/i.test(file))) ?? true;
  const name = className(request.component ?? request.path.name + (hasSuffix ? 'Page' : ''));
  const file = `${fileStem(folder, name, habits)}.${jsxExtension(draft, folder)}`;
  const namesake = existingComponent(draft, name);
  if (namesake) {
    throw new ToolError(
      `${namesake.file} exports ${name} already. Pass component: "${name}" to show it, or another name.`,
    );
  }
  assertNoNamesake(draft, file, name);

  const { imports, body } = viewOf(draft, file, { ...request, component: name }, parameters);
  draft.add(file, paragraphs(imports, exportedFunction({ name, signature: '()', body }, habits)));
  addToBarrels(draft, file, name, habits);
  return { name, file, isDefault: isDefaultExport(habits) };
}

/** Imports a component into a file that is being edited, and gives its name there. */
export function importComponent(draft: Draft, source: SourceFile, { name, file, isDefault }: Component): string {
  if (file === source.path.relative) return name;
  const known = importsOf(source).find(
    ({ imported, specifier }) =>
      imported === (isDefault ? 'default' : name) &&
      draft.survey.sources.resolve(specifier, source.path)?.relative === file,
  );
  if (known) return known.local;
  const edit = draft.edit(source);
  const local = edit.freeName(name);
  const specifier = draft.specifiers.of(file, source.path.relative);
  const lazy = /\bconst \w+ = ((?:React\.)?lazy)\(\(\) =>\s*import\(/.exec(source.text)?.[1];
  const lastLazy = source.program.body.findLast((node) => /^const \w+ = (?:React\.)?lazy\(/.test(source.textOf(node)));
  if (isDefault && lazy && lastLazy)
    edit.place('after', lastLazy, `const ${local} = ${lazy}(() => import('${specifier}'));`);
  else
    edit.addImport(
      specifier,
      importLine(isDefault || local === name ? local : `${name} as ${local}`, specifier, isDefault),
    );
  return local;
}
