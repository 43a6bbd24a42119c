import { nodeServers } from './apps/node-servers.ts';
import { keepsContract } from './contract.ts';

nodeServers.forEach(keepsContract);
