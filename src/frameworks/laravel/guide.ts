import { markdownSections } from '../../workflows/docs/formats/markdown.ts';
import type { Guide } from '../../workflows/docs/guides/guide.ts';

const INDEX = 'documentation.md';
const HISTORY = /^(?:releases|upgrade|contributions)\.md$/;
/** Pages on optional packages, whose headings often repeat those of the framework's own pages. */
const ADD_ON =
  /^(?:ai-sdk|billing|cashier-.*|dusk|envoy|folio|homestead|mcp|passport|pennant|prompts|scout|valet)\.md$/;

export const laravelGuide: Guide = {
  name: 'Laravel',
  packages: ['laravel/framework', 'illuminate/support'],
  setting: 'laravelDocsUrl',
  folder: '',
  index: INDEX,
  // The default branch is the newest release's. `master` is that of the next, and lags behind just after a release.
  newest: 'HEAD',

  refFor(version) {
    const [, major, minor = '0'] = /(\d+)(?:\.(\d+))?/.exec(version) ?? [];
    if (major === undefined) return undefined;
    // Before 6, each minor release had a branch of its own.
    return Number(major) < 6 ? `${major}.${minor}` : `${major}.x`;
  },

  pagesIn: (file, text) =>
    file === INDEX ? [...text.matchAll(/\]\(\/docs\/[^/)]+\/([\w-]+)[)#]/g)].map(([, page]) => `${page}.md`) : [],

  sections(file, text) {
    const weight = HISTORY.test(file) || ADD_ON.test(file) ? 0.7 : 1;
    return file === INDEX ? [] : markdownSections(file, text).map((section) => ({ ...section, weight }));
  },

  urlOf: ({ file, anchor, trail }, ref) =>
    `https://laravel.com/docs/${ref === 'HEAD' ? '' : `${ref}/`}${file.replace(/\.md$/, '')}${trail.length > 1 ? `#${anchor}` : ''}`,
};
