import { backEnds } from './apps/back-ends.ts';
import { keepsContract } from './contract.ts';

backEnds.forEach(keepsContract);
