import { z } from 'zod';
import type { App } from '../../core/app.ts';
import { indent, lines } from '../../core/text.ts';
import { codeigniterGuide } from '../../frameworks/codeigniter/guide.ts';
import { laravelGuide } from '../../frameworks/laravel/guide.ts';
import { count, packageName, word } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import type { Question } from '../../workflows/docs/answer.ts';
import type { Guide } from '../../workflows/docs/guides/guide.ts';
import { Guides } from '../../workflows/docs/guides/guides.ts';
import { REGISTRIES } from '../../workflows/docs/packages/dependencies.ts';
import { PackageDocs } from '../../workflows/docs/packages/package-docs.ts';
import { answerText, supportText } from './answer-text.ts';

const words = z.string().trim().max(300).describe('A few words, or the name of an API');
const search = { query: words.min(1), limit: count(3, 10) };

function questionOf({ query = '', limit }: { query?: string; limit: number }, app: App): Question {
  return { query, limit, maxChars: app.settings.maxOutputChars };
}

export const searchPackageDocs = defineTool({
  name: 'search_package_docs',
  effect: 'read',
  description: "Search an npm or Composer package's README, bundled docs and types, at the installed version.",
  keywords: 'library documentation api reference usage how to use option signature dependency next.js react',
  input: {
    name: word,
    ...search,
    query: words.optional(),
    ecosystem: z.enum(REGISTRIES).optional(),
    package: packageName,
  },
  shows: 'source',
  run: (args, app, call) => app.use(PackageDocs).search(args, questionOf(args, app), call),
  text: (found) =>
    lines(
      `${found.name} ${found.version}, ${found.installed ? 'installed' : `not installed in the workspace, fetched with ${found.ecosystem}`}`,
      found.notes,
      answerText(found),
    ),
});

export const searchMdnTool = defineTool({
  name: 'search_mdn',
  effect: 'read',
  description: 'Look up HTML, CSS, JavaScript or a web API on MDN, with browser support.',
  keywords: 'documentation reference mozilla compatibility baseline caniuse safari firefox dom property',
  input: search,
  shows: 'source',
  run: async (args, app, call) =>
    (await import('../../workflows/docs/web/mdn.ts')).searchMdn(app, questionOf(args, app), call),
  text({ problem, support, ...found }) {
    if (found.results.length > 0) return lines(problem, support.map(supportText), answerText(found));
    const described = support.map((feature) => lines(supportText(feature), indent(feature.description)));
    return lines(problem ?? 'MDN has no page for that. Try other words.', described);
  },
});

function guideTool(name: string, guide: Guide, keywords: string): Tool {
  return defineTool({
    name,
    effect: 'read',
    description: `Search the ${guide.name} docs for the project's version. Works offline after the first use.`,
    keywords: `documentation manual reference php how to ${keywords}`,
    input: {
      ...search,
      version: z.coerce.string().max(30).optional().describe('Default: the installed one'),
      package: packageName,
    },
    shows: 'source',
    run: (args, app, call) => app.use(Guides).search(guide, args, questionOf(args, app), call),
    text: (found) =>
      lines(
        `${found.framework} ${found.ref} docs (${found.basis}), downloaded ${found.downloaded}`,
        found.notes,
        answerText(found),
      ),
  });
}

export const searchLaravelDocs = guideTool('search_laravel_docs', laravelGuide, 'eloquent blade');
export const searchCodeigniterDocs = guideTool('search_codeigniter_docs', codeigniterGuide, 'user guide ci4');
