import { Struct, field, itemsOf } from '../../source/syntax/evaluation/values.ts';
import { findAll, nameOf } from '../../source/syntax/walk.ts';
import { isGroup, fromBrackets, joinPath } from '../../workflows/routes/route-path.ts';
import type { Survey } from '../../workflows/routes/survey.ts';
import { fromVuePath } from './route-path.ts';

const PAGE_ENDING = /(?:\.(?:client|server))?\.(?:vue|[jt]sx?|mjs)$/;
export const IGNORED = /(?:^|\/)[-.][^/]*$|\.(?:spec|test|stories|d)\.\w+$/;

export function segmentsOf(stem: string): string[] {
  const segments = stem.split('/').filter((segment) => !isGroup(segment));
  return (segments.at(-1) === 'index' ? segments.slice(0, -1) : segments).map(fromBrackets);
}

function pageMeta(survey: Survey, file: string): Struct | undefined {
  const source = survey.pkg.text(file)?.includes('definePageMeta') ? survey.source(file) : undefined;
  const call =
    source && findAll(source.program, 'CallExpression').find(({ callee }) => nameOf(callee) === 'definePageMeta');
  const meta = source && call?.arguments[0] && survey.evaluator.valueAt({ source, node: call.arguments[0] });
  return meta instanceof Struct ? meta : undefined;
}

/** Pages by Nuxt's rules, which Vue Router's own file routing shares. */
export function readPageFolder(survey: Survey, folder: string, base: string): void {
  const files = survey.filesUnder(folder).filter((file) => PAGE_ENDING.test(file) && !IGNORED.test(file));
  const stems = new Set(files.map((file) => file.replace(PAGE_ENDING, '')));
  for (const file of files) {
    const stem = file.replace(PAGE_ENDING, '');
    const meta = pageMeta(survey, `${folder}/${file}`);
    const segments = segmentsOf(stem);
    const declared = (text: string): string =>
      joinPath(base, ...(text.startsWith('/') ? [] : segments.slice(0, -1)), fromVuePath(text));
    const custom = survey.text(field(meta, 'path'), 'the path');
    // A page's catch-all also matches nothing.
    const path = custom === undefined ? joinPath(base, ...segments).replace(/\*\w*$/, '$&?') : declared(custom);
    const page = { path, file: survey.relative(`${folder}/${file}`), line: 1 };
    const isParent = files.some((other) => other.startsWith(`${stem}/`));
    if (isParent) survey.addLayout(page);
    if (!stems.has(`${stem}/index`)) survey.addPage(page);
    for (const alias of itemsOf(field(meta, 'alias')).flatMap((item) => survey.text(item, 'the alias') ?? [])) {
      survey.addPage({ ...page, path: declared(alias), note: `alias of ${path}` });
    }
  }
}
