import type { Ecosystem } from '../ecosystem.ts';
import { composer } from './composer.ts';
import { languageEcosystems } from './languages.ts';
import { make } from './make.ts';
import { npm } from './npm.ts';

/** Where two have a script of the same name, the earlier one's runs. */
export const ECOSYSTEMS: Ecosystem[] = [npm, composer, ...languageEcosystems, make];
