import { serveInBackground } from '../cli/background/server.ts';

// The command that started us may be gone already, hence the callback that takes the error.
await serveInBackground(process.argv.slice(2), () => process.send?.('ready', () => {}));
process.exit();
