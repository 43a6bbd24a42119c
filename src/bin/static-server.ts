import { serveStaticSite } from '../servers/static-server.ts';

const [folder = '.', port = '0'] = process.argv.slice(2);
serveStaticSite(folder, Number(port));
