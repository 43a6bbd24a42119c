import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Runs the installer of `doctor --fix`, so that the two cannot disagree. Node 20 cannot import TypeScript, hence the bundle. */
export async function ensureBrowser() {
  const { build } = await import('esbuild');
  const outfile = resolve('node_modules/.cache/web-dev-mcp/install-browser.mjs');
  await build({
    entryPoints: ['src/cli/doctor/install-browser.ts'],
    absWorkingDir: process.cwd(),
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  const installer = await import(pathToFileURL(outfile).href);
  await installer.ensureBrowser(process.env.WEB_DEV_MCP_BROWSER_PATH);
}
