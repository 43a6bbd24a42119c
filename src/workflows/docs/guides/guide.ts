import type { Section } from '../section.ts';

/** A framework's manual, published as files at one Git ref for each version. */
export interface Guide {
  name: string;
  /** The Composer packages whose version is the framework's. */
  packages: string[];
  setting: 'laravelDocsUrl' | 'codeigniterDocsUrl';
  /** The ref for an exact version or a constraint. Undefined means the newest. Throws if it has no such manual. */
  refFor(version: string, isExact: boolean): string | undefined;
  /** The folder under the ref, and the page that leads to all others. */
  folder: string;
  index: string;
  /** The pages that a page leads to. */
  pagesIn(file: string, text: string): string[];
  /** For a guide whose examples are files of their own: those that a part of a page names, and that part with them in it. */
  examples?: {
    namedIn(file: string, text: string): string[];
    putInto(file: string, text: string, read: (example: string) => string | undefined): string;
  };
  /** The ref of the newest release's manual. Default: `master`. */
  newest?: string;
  sections(file: string, text: string): Section[];
  /** Where a person reads the section. */
  urlOf(section: Section, ref: string): string;
}
