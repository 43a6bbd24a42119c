import type { BrowserContext, CDPSession } from 'playwright-core';
import { quietly, ToolError } from '../../core/errors.ts';
import type { Emulation, Screen, Surroundings } from '../driver.ts';
import { firstLine } from './launch.ts';
import type { Permissions } from './permissions.ts';
import { ignore } from './session.ts';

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

/** The device that a page believes it is on, and where. Each call changes only what it names. */
export class Emulator {
  screen: Screen = { ...DESKTOP, colorScheme: 'light' };
  surroundings: Surroundings = {};

  constructor(
    private readonly cdp: CDPSession,
    private readonly context: BrowserContext,
    private readonly permissions: Permissions,
  ) {}

  async apply(emulation: Emulation): Promise<void> {
    const { device: name, width, height, colorScheme: scheme, screen = this.screen } = emulation;
    const base = name === undefined ? screen : await deviceNamed(name);
    const viewport = { width: width ?? base.viewport.width, height: height ?? base.viewport.height };
    if (![viewport.width, viewport.height].every((side) => Number.isInteger(side) && side >= 1 && side <= MAX_SIDE)) {
      throw new ToolError(
        `${viewport.width}x${viewport.height} is no viewport. Give whole numbers from 1 to ${MAX_SIDE}.`,
      );
    }
    await this.surround(emulation);
    const { deviceScaleFactor, isMobile, hasTouch, userAgent } = base;
    const colorScheme = scheme ?? screen.colorScheme;
    const losesTouch = this.screen.hasTouch && !hasTouch;
    this.screen = { viewport, deviceScaleFactor, isMobile, hasTouch, userAgent, colorScheme };
    await Promise.all([
      this.cdp.send('Emulation.setDeviceMetricsOverride', {
        ...viewport,
        screenWidth: viewport.width,
        screenHeight: viewport.height,
        deviceScaleFactor,
        mobile: isMobile,
      }),
      this.keepTouch(),
      this.cdp.send('Emulation.setUserAgentOverride', { userAgent, acceptLanguage: this.surroundings.locale }),
      this.cdp.send('Emulation.setEmulatedMedia', {
        features: [{ name: 'prefers-color-scheme', value: colorScheme }],
      }),
    ]);
    if (losesTouch) await this.restoreMouse();
  }

  /** A capture beyond the viewport makes the browser apply its settings anew, and those have a mouse. */
  async keepTouch(): Promise<void> {
    if (this.screen.hasTouch) await this.cdp.send('Emulation.setTouchEmulationEnabled', { enabled: true });
  }

  /** To switch touch off leaves a headless page with no pointer at all, so that `(hover: hover)` is false. */
  private async restoreMouse(): Promise<void> {
    await this.cdp.send('Emulation.setTouchEmulationEnabled', { enabled: false });
    const clip = { x: 0, y: 0, width: 1, height: 1, scale: 1 };
    await this.cdp.send('Page.captureScreenshot', { clip, captureBeyondViewport: true }).catch(ignore);
  }

  private async surround({ permissions, geolocation, locale: tag, timezone, offline }: Surroundings): Promise<void> {
    const { cdp, context, surroundings: now } = this;
    const locale = tag === undefined ? undefined : localeNamed(tag);
    if (timezone !== undefined && !quietly(() => new Intl.DateTimeFormat('en', { timeZone: timezone })))
      throw new ToolError(`Unknown timezone ${JSON.stringify(timezone)}. Use a name such as Europe/Paris or UTC.`);
    if (permissions ?? geolocation) {
      const granted = [
        ...new Set([...(permissions ?? now.permissions ?? []), ...(geolocation ? ['geolocation'] : [])]),
      ];
      await this.permissions.grant(granted);
      now.permissions = granted;
    }
    if (geolocation) await context.setGeolocation((now.geolocation = geolocation));
    if (offline !== undefined) await context.setOffline(offline);
    if (offline !== undefined) now.offline = offline || undefined;
    // These hold for a whole process, which a popup may share with its opener.
    const unlessShared = (error: unknown): void => {
      if (!/already in effect/.test(String(error))) throw new ToolError(firstLine(error));
    };
    if (locale) await cdp.send('Emulation.setLocaleOverride', { locale }).catch(unlessShared);
    if (locale) now.locale = locale;
    if (timezone) await cdp.send('Emulation.setTimezoneOverride', { timezoneId: timezone }).catch(unlessShared);
    if (timezone) now.timezone = timezone;
  }
}

function localeNamed(tag: string): string {
  const [locale] = quietly(() => Intl.DateTimeFormat.supportedLocalesOf(tag.replaceAll('_', '-'))) ?? [];
  if (!locale) throw new ToolError(`Unknown locale ${JSON.stringify(tag)}. Use a tag such as de-DE or ja.`);
  return locale;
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
