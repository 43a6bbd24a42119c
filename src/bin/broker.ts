import { tmpdir } from 'node:os';
import { listenAsBroker } from '../browser/broker/listen.ts';

const [port, tokenFile = '', idleMs] = process.argv.slice(2);
const exit = (): never => process.exit();

// It outlives the server that started it, and must not keep that one's folder in use.
process.chdir(tmpdir());
process.on('SIGTERM', exit).on('SIGINT', exit);
await listenAsBroker({ port: Number(port), tokenFile, idleMs: Number(idleMs) }, exit);
process.send?.('ready', () => process.connected && process.disconnect());
