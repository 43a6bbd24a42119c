import { expect, onTestFinished, test } from 'vitest';
import { launch } from '../../src/browser/playwright/launch.ts';
import { descendantsOf } from '../support/processes.ts';

test('our list of features to switch off holds all of the one that it replaces', async () => {
  const browser = await launch({ headed: false });
  onTestFinished(() => browser.close());
  const { command } = descendantsOf(process.pid).find((one) => one.command.includes('--remote-debugging-pipe'));
  const lists = [...command.matchAll(/--disable-features=(\S+)/g)].map(([, names]) => names.split(','));
  expect(lists.length).toBeGreaterThan(1);
  expect(lists.at(-1)).toEqual(expect.arrayContaining(lists.at(-2)));
});
