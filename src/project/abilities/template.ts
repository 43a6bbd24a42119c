import type { Files, Site } from '../site.ts';

export interface Template {
  /** Where its files come from, for the reply. */
  origin: string;
  /** All its files, where no generator makes them. */
  files?(name: string): Files;
  hasNoDependencies?: boolean;
  /** Makes the project, and installs it if the call asks for that. */
  build(site: Site): Promise<void> | void;
}
