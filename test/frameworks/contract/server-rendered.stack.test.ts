import { serverRendered } from './apps/server-rendered.ts';
import { keepsContract } from './contract.ts';

serverRendered.forEach(keepsContract);
