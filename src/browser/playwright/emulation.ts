import type { CDPSession } from 'playwright-core';
import { ToolError } from '../../core/errors.ts';
import type { Emulation, Screen } from '../driver.ts';

type Device = Omit<Screen, 'colorScheme'>;

const DESKTOP: Device = {
  viewport: { width: 1280, height: 720 },
  deviceScaleFactor: 1,
  isMobile: false,
  hasTouch: false,
  userAgent: '',
};
const KINDS = new Map([
  ['mobile', 'iphone 13'],
  ['tablet', 'ipad mini'],
]);
const MAX_SIDE = 10_000;

/** The device that a page believes it is on. Each call changes only what it names. */
export class Emulator {
  screen: Screen = { ...DESKTOP, colorScheme: 'light' };

  constructor(private readonly cdp: CDPSession) {}

  async apply({ device: name, width, height, colorScheme: scheme, screen = this.screen }: Emulation): Promise<void> {
    const base = name === undefined ? screen : await deviceNamed(name);
    const viewport = { width: width ?? base.viewport.width, height: height ?? base.viewport.height };
    if (![viewport.width, viewport.height].every((side) => Number.isInteger(side) && side >= 1 && side <= MAX_SIDE)) {
      throw new ToolError(
        `${viewport.width}x${viewport.height} is no viewport. Give whole numbers from 1 to ${MAX_SIDE}.`,
      );
    }
    const { deviceScaleFactor, isMobile, hasTouch, userAgent } = base;
    const colorScheme = scheme ?? screen.colorScheme;
    this.screen = { viewport, deviceScaleFactor, isMobile, hasTouch, userAgent, colorScheme };
    await Promise.all([
      this.cdp.send('Emulation.setDeviceMetricsOverride', {
        ...viewport,
        screenWidth: viewport.width,
        screenHeight: viewport.height,
        deviceScaleFactor,
        mobile: isMobile,
      }),
      this.cdp.send('Emulation.setTouchEmulationEnabled', { enabled: hasTouch }),
      this.cdp.send('Emulation.setUserAgentOverride', { userAgent }),
      this.cdp.send('Emulation.setEmulatedMedia', {
        features: [{ name: 'prefers-color-scheme', value: colorScheme }],
      }),
    ]);
  }
}

async function deviceNamed(name: string): Promise<Device> {
  const lower = name.trim().toLowerCase();
  if (lower === 'desktop') return DESKTOP;
  const wanted = KINDS.get(lower) ?? lower;
  const { devices } = await import('playwright-core');
  const names = Object.keys(devices);
  const device = devices[names.find((known) => known.toLowerCase() === wanted) ?? ''];
  if (device) return device;
  const family = wanted.split(' ')[0] ?? '';
  const similar = names.filter((known) => known.toLowerCase().startsWith(family) && !known.endsWith('landscape'));
  const examples = similar.length > 0 ? similar.slice(-6) : ['iPhone 15', 'Pixel 7'];
  throw new ToolError(
    `Unknown device "${name}". Use mobile, tablet, desktop, or a name such as ${examples.join(', ')}.`,
  );
}
