import { spawn } from 'node:child_process';
import { codeOf } from '../errors.ts';

/** An opener that is still running by then is the browser itself. */
const FAILURE_WAIT_MS = 1000;

function opener(): string[] {
  if (process.env.BROWSER) return [process.env.BROWSER];
  if (process.platform === 'darwin') return ['open'];
  return process.platform === 'win32' ? ['rundll32', 'url.dll,FileProtocolHandler'] : ['xdg-open'];
}

/**
 * Opens an http(s) URL with the program in `BROWSER`, else in the user's default browser. It is no job of ours: the
 * browser must outlive us. Gives the reason if it could not.
 */
export function openInBrowser(url: URL): Promise<string | undefined> {
  const [program = '', ...args] = opener();
  if (program === 'none') return Promise.resolve('BROWSER is none');
  return new Promise((resolve) => {
    const child = spawn(program, [...args, url.href], { detached: true, stdio: 'ignore', windowsHide: true });
    child.on('error', (error) => resolve(`${program} could not start, ${codeOf(error)}`));
    child.on('exit', (code) => resolve(code ? `${program} ended with exit code ${code}` : undefined));
    child.unref();
    setTimeout(resolve, FAILURE_WAIT_MS, undefined).unref();
  });
}
