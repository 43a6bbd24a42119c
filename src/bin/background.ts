import { loadBundle } from '../cli/load-bundle.ts';

const { serveInBackground } = await loadBundle('background').backgroundServer();
// The command that started us may be gone already, hence the callback that takes the error.
await serveInBackground(process.argv.slice(2), () => process.send?.('ready', () => {}));
process.exit();
