import type { Browser, CDPSession } from 'playwright-core';
import { messageOf, ToolError } from '../../core/errors.ts';
import { findBrowser } from './find-browser.ts';

export interface LaunchSettings {
  browserPath?: string;
  headed: boolean;
}

const LAUNCH_TIMEOUT_MS = 60_000;
/** Chromium keeps only the last `--disable-features`, so ours repeats what Playwright switches off. A test compares them. */
const OFF_FOR_PLAYWRIGHT = `AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades
  HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter PaintHolding SuppressFullscreenFromUnfocusedView
  ThirdPartyStoragePartitioning AvoidCorsURLLoaderRestartOnRedirect TcpPortRandomizationWin OptimizationHints
  NetworkTimeServiceQuerying AimEnabled PreconnectToSearch msForceBrowserSignIn msEdgeUpdateLaunchServicesPreferredVersion`;
/** Parts of the browser's own window that are web pages. Even headless, each tab loads them, at a second of processor time. */
const WINDOW_PAGES =
  'WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup PreloadTopChromeWebUI InitialWebUI WebUIReloadButton';
/** It builds the frame anew for each document of a site, and the debugger and the sampler with it. A page cannot tell. */
const NEW_FRAMES = 'RenderDocument';
export const FLAGS = [
  `--disable-features=${`${OFF_FOR_PLAYWRIGHT} ${WINDOW_PAGES} ${NEW_FRAMES}`.split(/\s+/).join(',')}`,
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  // The browser's error page would send the failed request again.
  '--disable-auto-reload',
  // A page that is granted the camera or the microphone gets a test pattern, never the real one.
  '--use-fake-device-for-media-stream',
  // Keeps cross-origin frames in their page's process, where one session sees their errors, requests and elements.
  '--disable-site-isolation-trials',
];
/** As above, this repeats Playwright's. With the last one, a window that fills the screen is a browser's to `display-mode`. */
const BARE_WINDOW_SETTINGS =
  '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4,displayModeOverride=1';

/** Elsewhere, filling the screen is up to the system's own window manager. */
export const hasBareWindows = ({ headed }: LaunchSettings): boolean => !headed && process.platform === 'linux';

/** Even headless, a window paints its tabs and its toolbar at each load, for a fifth of the processor time. One that fills the screen has none. */
export async function bareWindow(cdp: CDPSession): Promise<void> {
  const { windowId } = await cdp.send('Browser.getWindowForTarget');
  await cdp.send('Browser.setWindowBounds', { windowId, bounds: { windowState: 'fullscreen' } });
}

/** With a `debuggingPort` the browser is for another program to drive and measure, so it is nearer to a stock one. */
export async function launch(settings: LaunchSettings, debuggingPort?: number): Promise<Browser> {
  const executablePath = await findBrowser(settings.browserPath);
  const { chromium } = await import('playwright-core');
  try {
    // Playwright talks over a pipe, and the browser exits when that closes: even a SIGKILL of ours leaves nothing.
    return await chromium.launch({
      executablePath,
      headless: !settings.headed,
      args: debuggingPort
        ? [...FLAGS, `--remote-debugging-port=${debuggingPort}`, '--allow-insecure-localhost']
        : [...FLAGS, ...(hasBareWindows(settings) ? [BARE_WINDOW_SETTINGS] : [])],
      ignoreDefaultArgs: debuggingPort ? ['--disable-back-forward-cache'] : [],
      chromiumSandbox: process.getuid?.() !== 0,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      timeout: LAUNCH_TIMEOUT_MS,
    });
  } catch (error) {
    throw new ToolError(`${executablePath} did not start: ${explainLaunchFailure(error)}`);
  }
}

function explainLaunchFailure(error: unknown): string {
  const log = messageOf(error);
  if (/sandboxing failed|No usable sandbox|SUID sandbox|Failed to move to new namespace/i.test(log)) {
    return (
      "its sandbox cannot run here. Allow unprivileged user namespaces (in Docker, with Playwright's seccomp profile), " +
      "or install your system's Chrome or Chromium package and name it with --browser-path."
    );
  }
  if (/Missing X server|XServer|\$DISPLAY/.test(log)) return 'there is no display. Leave out --headed.';
  const library = /error while loading shared libraries: ([^:]+)/.exec(log)?.[1];
  if (library) return `it needs ${library}. Run \`npx playwright-core install-deps chromium\`.`;
  const said = [...log.matchAll(/\[err\] (.+)/g)].at(-1)?.[1] ?? firstLine(error);
  return `${said.slice(0, 300)}. Name a working Chrome, Edge or Chromium with --browser-path.`;
}

export function firstLine(error: unknown): string {
  return messageOf(error).replace(/\n[^]*/, '');
}
