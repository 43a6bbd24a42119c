import path from 'node:path';
import { STORY_FILE, TEST_FILE } from '../../core/file-kinds.ts';
import { indent, lines } from '../../core/text.ts';
import { importsOf } from '../../source/syntax/module-shape.ts';
import { inWords } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { homeOf, ownsFolder, stemOf } from '../../workflows/generate/code/neighbours.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import { importLine } from '../../workflows/generate/components/conventions.ts';
import type { Prop } from '../../workflows/generate/components/props.ts';
import { attributesOf, requiredSamples } from '../../workflows/generate/components/samples.ts';
import { reactImport } from './imports.ts';

const { posix } = path;
const TESTING_LIBRARY = '@testing-library/react';
const STORYBOOKS = ['nextjs-vite', 'nextjs', 'react-vite', 'react-webpack5', 'react'].map(
  (name) => `@storybook/${name}`,
);

/** The component or hook that a test or a story is about. */
interface Subject {
  name: string;
  file: string;
  isDefault: boolean;
}

/** Whether at least half of the folder's own files have a test, or a story. */
export function hasCompanions(draft: Draft, folder: string, kind: 'test' | 'story'): boolean {
  const inFolder = draft.neighbours.files.filter((file) => homeOf(file.replace('/__tests__/', '/')) === folder);
  const companions = inFolder.filter((file) => (kind === 'test' ? TEST_FILE : STORY_FILE).test(file));
  const subjects = inFolder.filter((file) => /\/(?!index\.[jt]s$)[^./]+\.[jt]sx?$/.test(file));
  return companions.length > 0 && companions.length * 2 >= subjects.length;
}

function addCommand(packages: string[]): string {
  return `add_dependency {packages: ${JSON.stringify(packages)}, dev: true}`;
}

/** Beside its subject, in `__tests__`, or in the package's own folder of tests: wherever the others are. */
function testFileFor(draft: Draft, file: string): string {
  const { dir, ext } = posix.parse(file);
  const usual = draft.neighbours.usual(dir, TEST_FILE, ({ path: { relative }, text }) => {
    if (/@playwright\/test|\bcy\.|supertest/.test(text)) return undefined;
    const inPackage = posix.relative(`/${draft.pkg.dir.relative}`, `/${relative}`);
    const central = /^(?:src\/)?(?:tests?|__tests__)(?=\/)/.exec(inPackage)?.[0];
    const folder = central
      ? draft.inPackage(central)
      : posix.join(dir, relative.includes('/__tests__/') ? '__tests__' : '');
    return `${folder}/*${/\.(?:test|spec)(?=\.\w+$)/.exec(relative)?.[0]}`;
  });
  const stem = ownsFolder(file) ? posix.basename(dir) : stemOf(file);
  return (usual ?? `${dir}/*.test`).replace('*', stem) + ext;
}

interface TestBody {
  /** From Testing Library. */
  imports: string[];
  title: string;
  code: string;
}

/** `withoutDom` is the test for a project that has a runner but no Testing Library. */
function addTest(draft: Draft, subject: Subject, body: TestBody, withoutDom?: Omit<TestBody, 'imports'>): void {
  const runner = draft.dependency('vitest', 'jest', 'react-scripts');
  const environments = runner === 'jest' ? ['jest-environment-jsdom'] : ['jsdom', 'happy-dom'];
  const environment = runner === 'react-scripts' ? 'jsdom' : draft.dependency(...environments);
  const missing = [
    ...(runner ? [] : ['vitest']),
    ...(environment ? [] : environments.slice(0, 1)),
    ...(draft.dependency(TESTING_LIBRARY) ? [] : [TESTING_LIBRARY, '@testing-library/dom']),
  ];
  const chosen = missing.length === 0 ? body : runner && withoutDom;
  if (!chosen) {
    draft.notes.push(`No test was written, as it could not run. Call ${addCommand(missing)}, then repeat this call.`);
    return;
  }
  if (chosen !== body) draft.notes.push(`The test renders to a string. For Testing Library: ${addCommand(missing)}.`);

  const file = testFileFor(draft, subject.file);
  const configs = [
    'package.json',
    ...[/^vite\.config\./, /^vitest\.config\./, /^jest\.config\./].map((name) => draft.pkg.matching(name) ?? ''),
  ];
  const hasDom =
    runner === 'react-scripts' ||
    configs.some((name) => /[eE]nvironment["']?: *["'][\w-]*dom/.test(draft.pkg.text(name) ?? ''));
  const library = runner === 'vitest' ? 'vitest' : '@jest/globals';
  const importsGlobals = draft.neighbours.usual(posix.dirname(file), TEST_FILE, (source) =>
    importsOf(source).some(({ imported, specifier }) => imported === 'expect' && specifier === library),
  );
  const needsTypes = runner === 'jest' && /\.tsx?$/.test(file) && !draft.dependency('@types/jest');
  const head = lines(
    chosen === body && !hasDom && `/** @${runner}-environment ${environment?.replace('jest-environment-', '')} */`,
    withoutDom && reactImport(draft, posix.dirname(subject.file)),
    chosen === body
      ? `import { ${body.imports.join(', ')} } from '${TESTING_LIBRARY}';`
      : "import { renderToStaticMarkup } from 'react-dom/server';",
    (importsGlobals ?? (runner === 'vitest' || needsTypes)) && `import { describe, expect, it } from '${library}';`,
    importLine(subject.name, draft.specifiers.of(subject.file, file), subject.isDefault),
  );
  const test = `it('${chosen.title}', () => {\n${indent(chosen.code)}\n});`;
  draft.add(file, paragraphs(head, `describe('${subject.name}', () => {\n${indent(test)}\n});`));
}

export function addComponentTest(draft: Draft, component: Subject & { props: Prop[] }): void {
  const { name, file, props } = component;
  const samples = requiredSamples(draft, props, file.endsWith('.tsx'));
  const text = samples.find(([key, code]) => key === 'children' && /^'[\w ]*'$/.test(code));
  const attributes = attributesOf(samples.filter((sample) => sample !== text));
  const element = `<${name}${attributes}${text ? `>${text[1].slice(1, -1)}</${name}>` : ' />'}`;
  const [title, heading] = ['shows its heading', inWords(name)];
  const code = `render(${element});\n\nexpect(screen.getByRole('heading').textContent).toBe('${heading}');`;
  const asText = `const html = renderToStaticMarkup(${element});\n\nexpect(html).toContain('<h2>${heading}</h2>');`;
  addTest(draft, component, { imports: ['render', 'screen'], title, code }, { title, code: asText });
}

export function addHookTest(draft: Draft, hook: Subject): void {
  const code = `const { result } = renderHook(() => ${hook.name}(1));

act(() => result.current.setValue(2));
expect(result.current.value).toBe(2);

act(() => result.current.reset());
expect(result.current.value).toBe(1);`;
  addTest(draft, hook, { imports: ['act', 'renderHook'], title: 'holds a value and resets it', code });
}

export function addStory(draft: Draft, { name, file, props, isDefault }: Subject & { props: Prop[] }): void {
  const storybook = draft.dependency(...STORYBOOKS);
  if (!storybook) {
    draft.notes.push(
      'No story was written, as Storybook is not installed. Run npm create storybook@latest, then repeat this call.',
    );
    return;
  }
  const { dir, ext } = posix.parse(file);
  const story = `${dir}/${ownsFolder(file) ? posix.basename(dir) : stemOf(file)}.stories${ext}`;
  const isTyped = ext === '.tsx';
  const args = requiredSamples(draft, props, isTyped).map(([key, code]) => `    ${key}: ${code},`);
  const value = args.length > 0 ? `{\n  args: {\n${args.join('\n')}\n  },\n}` : '{}';
  const imports = lines(
    isTyped && `import type { Meta, StoryObj } from '${storybook}';`,
    importLine(name, draft.specifiers.of(file, story), isDefault),
  );
  draft.add(
    story,
    paragraphs(
      imports,
      `const meta = {\n  component: ${name},\n}${isTyped ? ` satisfies Meta<typeof ${name}>` : ''};`,
      'export default meta;',
      `export const ${name === 'Default' ? 'Basic' : 'Default'}${isTyped ? ': StoryObj<typeof meta>' : ''} = ${value};`,
    ),
  );
}
