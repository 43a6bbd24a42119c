import type { Files, Site } from '../site.ts';

export const TEMPLATE_NAMES = [
  'vite-react',
  'vite-vue',
  'next',
  'nuxt',
  'express-api',
  'static-html',
  'laravel',
  'codeigniter',
  'laravel-react',
  'codeigniter-react',
] as const;

export interface Template {
  /** Where its files come from, for the reply. */
  origin: string;
  /** All its files, where no generator makes them. */
  files?(name: string): Files;
  /** Makes the project, and installs it if the call asks for that. */
  build(site: Site): Promise<void> | void;
}
