import { ToolError } from '../../../core/errors.ts';
import { includedFiles, rstSections, toctreePages, withIncludes } from '../formats/rst.ts';
import type { Guide } from './guide.ts';

/** The two releases that were tagged without a `v`. */
const BARE_TAGS = new Set(['4.0.0', '4.0.2']);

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

  // A change log for every release would be a third of the download, and would crowd out the guide itself.
  pagesIn: (file, text) => toctreePages(file, text).filter((page) => !page.startsWith('changelogs/')),
  examplesIn: includedFiles,

  sections(file, text, read) {
    const weight = file.startsWith('installation/upgrad') ? 0.5 : 1;
    return rstSections(file, text).map((section) => ({
      ...section,
      weight,
      text: withIncludes(file, section.text, read),
    }));
  },

  // The website shows only the newest release, so the link is to the source at the project's own.
  urlOf: ({ file, line }, ref) =>
    `https://github.com/codeigniter4/CodeIgniter4/blob/${ref}/user_guide_src/source/${file}?plain=1#L${line}`,
};
