import type { Ecosystem } from '../ecosystem.ts';
import { cargo } from './cargo.ts';
import { go } from './go.ts';
import { python } from './python.ts';

export const languageEcosystems: Ecosystem[] = [python, go, cargo];
