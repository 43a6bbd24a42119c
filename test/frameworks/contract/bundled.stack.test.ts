import { bundled } from './apps/bundled.ts';
import { keepsContract } from './contract.ts';

bundled.forEach(keepsContract);
