import path from 'node:path';
import { findBrowser } from '../../src/browser/playwright/find-browser.ts';
import { prepared } from '../../test/support/app-cache.ts';
import { scratchFolder } from '../scratch.ts';
import type { Contender, Moves } from './contender.ts';
import { devtools } from './devtools.ts';
import { ours } from './ours.ts';
import { playwright } from './playwright.ts';
import { startSession, type Session } from './session.ts';

const PEERS = ['@playwright/mcp@0.0.86', 'chrome-devtools-mcp@1.13.0', 'http-proxy-3@2.0.1', 'autocannon@9.0.0'];

export interface Player extends Moves {
  name: string;
  session: Session;
}

/** The node_modules that holds what we are compared with. It is installed once, outside the checkout. */
export async function peerModules(): Promise<string> {
  const folder = await prepared('bench-peers', [{ 'package.json': { private: true } }, ['npm', 'install', ...PEERS]]);
  return path.join(folder, 'node_modules');
}

/** Ours first. All drive the same browser executable. */
export async function contenders(): Promise<Contender[]> {
  const [modules, browser] = [await peerModules(), await findBrowser(process.env.WEB_DEV_MCP_BROWSER_PATH)];
  const rootFlags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  return [ours(browser), playwright(modules, browser, rootFlags), devtools(modules, browser, rootFlags)];
}

export async function peers(): Promise<Contender[]> {
  return (await contenders()).slice(1);
}

export async function enter(contender: Contender, root = scratchFolder()): Promise<Player> {
  const session = await startSession(contender.launch(root));
  return { name: contender.name, session, ...contender.moves(session) };
}

export async function enterAll(): Promise<Player[]> {
  return Promise.all((await contenders()).map((contender) => enter(contender)));
}
