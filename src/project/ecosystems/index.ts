import type { Ecosystem } from '../ecosystem.ts';
import { bundler } from './bundler.ts';
import { cargo } from './cargo.ts';
import { composer } from './composer.ts';
import { go } from './go.ts';
import { make } from './make.ts';
import { npm } from './npm.ts';
import { python } from './python.ts';

/** Where two have a script of the same name, the earlier one's runs. */
export const ECOSYSTEMS: Ecosystem[] = [npm, composer, python, bundler, go, cargo, make];
