import { ToolError } from '../../core/errors.ts';
import { includedFiles, rstSections, toctreePages, withIncludes } from '../../workflows/docs/formats/rst.ts';
import type { Guide } from '../../workflows/docs/guides/guide.ts';

/** The two releases that were tagged without a `v`. */
const BARE_TAGS = new Set(['4.0.0', '4.0.2']);

/** The helpers' index names its pages with `*`, and a file server cannot list a folder. They are the same from 4.0 to 4.7. */
const HELPER_PAGES = 'array cookie date filesystem form html inflector number security test text url xml'
  .split(' ')
  .map((helper) => `helpers/${helper}_helper.rst`);

export const codeigniterGuide: Guide = {
  name: 'CodeIgniter',
  packages: ['codeigniter4/framework', 'codeigniter4/codeigniter4', 'codeigniter/framework'],
  setting: 'codeigniterDocsUrl',
  folder: 'user_guide_src/source/',
  index: 'index.rst',

  refFor(version, isExact) {
    if (/^\D*[1-3](?!\d)/.test(version)) {
      throw new ToolError(`Only the guide of CodeIgniter 4 is searched, and it does not apply to ${version}.`);
    }
    const [, minor, patch = '.0'] = /^v?(\d+\.\d+)(\.\d+)?$/.exec(version) ?? [];
    if (!isExact || !minor) return undefined;
    return BARE_TAGS.has(minor + patch) ? minor + patch : `v${minor}${patch}`;
  },

  pagesIn(file, text) {
    // A change log for every release would crowd out the guide itself.
    const named = toctreePages(file, text).filter((page) => !page.startsWith('changelogs/'));
    return file === 'helpers/index.rst' && text.includes(':glob:') ? [...named, ...HELPER_PAGES] : named;
  },
  examples: { namedIn: includedFiles, putInto: withIncludes },

  sections(file, text) {
    const weight = file.startsWith('installation/upgrad') ? 0.5 : 1;
    return rstSections(file, text).map((section) => ({ ...section, weight }));
  },

  // The website shows only the newest release, so the link is to the source at the project's own.
  urlOf: ({ file, line }, ref) =>
    `https://github.com/codeigniter4/CodeIgniter4/blob/${ref}/user_guide_src/source/${file}?plain=1#L${line}`,
};
