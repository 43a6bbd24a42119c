import type { PageDriver } from '../driver.ts';
import type { PlaywrightDriver } from '../playwright/playwright-driver.ts';

/** False for a user's tab. Not `instanceof`, which would load the driver at start-up. */
export function isOwnBrowser(driver: PageDriver): driver is PlaywrightDriver {
  return 'cdp' in driver;
}
