import type { Ecosystem } from '../ecosystem.ts';
import { bundler } from './bundler.ts';
import { cargo } from './cargo.ts';
import { go } from './go.ts';
import { python } from './python.ts';

export const languageEcosystems: Ecosystem[] = [python, bundler, go, cargo];
