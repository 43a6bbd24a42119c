import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { foldersOnPath, isExecutable } from '../../core/runner/programs.ts';

const COMMANDS = [
  'google-chrome-stable',
  'google-chrome',
  'chrome',
  'microsoft-edge-stable',
  'microsoft-edge',
  'msedge',
  'chromium',
  'chromium-browser',
];

/** The executable to launch: the one the user named, else Playwright's own build, else a browser of the system. */
export async function findBrowser(setting?: string): Promise<string> {
  if (setting) {
    const named = [resolve(setting), ...onPath([setting])].find(isExecutable);
    if (named) return named;
    throw new ToolError(
      `The browser path ${setting} is not an executable file. Point --browser-path at Chrome, Edge or Chromium, or leave it out.`,
    );
  }
  const { chromium } = await import('playwright-core');
  const found = [chromium.executablePath(), ...onPath(COMMANDS), ...usualPlaces()].find(isExecutable);
  if (found) return found;
  throw new ToolError(
    "No Chrome, Edge or Chromium was found in Playwright's cache, on PATH or in the usual folders. " +
      'Install one with `npx web-dev-mcp doctor --fix`, or name one with --browser-path.',
  );
}

function onPath(commands: string[]): string[] {
  const folders = foldersOnPath();
  const extension = process.platform === 'win32' ? '.exe' : '';
  return commands.flatMap((command) => folders.map((folder) => join(folder, command + extension)));
}

/** A desktop client often starts us with a bare PATH, and on macOS and Windows browsers are not on it anyway. */
function usualPlaces(): string[] {
  if (process.platform === 'darwin') {
    return ['Google Chrome', 'Microsoft Edge', 'Chromium'].flatMap((name) =>
      ['/', homedir()].map((base) => join(base, 'Applications', `${name}.app`, 'Contents/MacOS', name)),
    );
  }
  if (process.platform === 'win32') {
    const bases = ['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)'].flatMap((name) => process.env[name] ?? []);
    return [
      'Google/Chrome/Application/chrome.exe',
      'Microsoft/Edge/Application/msedge.exe',
      'Chromium/Application/chrome.exe',
    ].flatMap((program) => bases.map((base) => join(base, program)));
  }
  return [
    '/opt/google/chrome/chrome',
    '/opt/microsoft/msedge/msedge',
    ...COMMANDS.flatMap((command) => ['/usr/bin', '/usr/local/bin', '/snap/bin'].map((bin) => join(bin, command))),
  ];
}
