import { expect, onTestFinished, test } from 'vitest';
import { hasBareWindows, launch } from '../../src/browser/playwright/launch.ts';
import { descendantsOf } from '../support/processes.ts';

const REPEATED = ['disable-features', ...(hasBareWindows({ headed: false }) ? ['blink-settings'] : [])];

test.each(REPEATED)('our --%s holds all of the one that it replaces', async (flag) => {
  const browser = await launch({ headed: false });
  onTestFinished(() => browser.close());
  const { command } = descendantsOf(process.pid).find((one) => one.command.includes('--remote-debugging-pipe'));
  const lists = [...command.matchAll(new RegExp(`--${flag}=(\\S+)`, 'g'))].map(([, names]) => names.split(','));
  expect(lists.length).toBeGreaterThan(1);
  expect(lists.at(-1)).toEqual(expect.arrayContaining(lists.at(-2)));
});
