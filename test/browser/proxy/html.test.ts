import { createServer, type Server } from 'node:http';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { returnedHeaders } from '../../../src/browser/proxy/headers.ts';
import { HeadFilter } from '../../../src/browser/proxy/html/head-filter.ts';
import { ScriptPolicy } from '../../../src/browser/proxy/html/script-policy.ts';
import { openingOf } from '../../../src/browser/proxy/html/tokens.ts';
import { Listener } from '../../../src/browser/proxy/listener.ts';
import { ask } from '../../support/proxied.ts';

const newPolicy = () => new ScriptPolicy('localhost:2', 'http://localhost:1');

test.each([
  ["frame-ancestors 'none';", "frame-ancestors 'none';"],
  ["script-src 'nonce-own1'  'strict-dynamic';", "script-src 'nonce-own1'  'strict-dynamic';"],
  ["script-src 'self' 'unsafe-inline'", "script-src 'self' 'unsafe-inline'"],
  ["script-src 'unsafe-inline'", "script-src 'unsafe-inline' http://localhost:2/__webdev/tab.js"],
  ["script-src 'unsafe-inline' 'sha256-a'", "script-src 'unsafe-inline' 'sha256-a' 'nonce-NEW'"],
  ["script-src 'self'; script-src-elem 'none'", "script-src 'self'; script-src-elem 'nonce-NEW'"],
  ["script-src 'nonce-own1', script-src 'self'", "script-src 'nonce-own1', script-src 'self' 'nonce-own1'"],
  ['style-src http://localhost:1', 'style-src http://localhost:1 http://localhost:2'],
  ["default-src 'self'", "default-src 'self'; script-src 'self' 'nonce-NEW'; img-src 'self' data:"],
  [
    "default-src 'none'",
    "default-src 'none'; script-src 'nonce-NEW'; connect-src ws://localhost:2/__webdev/; img-src data:",
  ],
])('a policy is widened as little as can be: %s', (given, expected) => {
  expect(
    newPolicy()
      .widenAll(given)
      .replace(/nonce-[\w+/]{22}==/, 'nonce-NEW'),
  ).toBe(expected);
});

describe('wherever a document is cut', () => {
  const meta = (sources: string) => `<meta content="script-src ${sources}" http-equiv=content-security-policy>`;
  const head = (sources: string) =>
    `<title>a <b></title><script>'${meta('a')}</scr'</script ><!-- ${meta('b')} --><link href=/a?b="c title='>'>\n` +
    `${meta(sources)}</head><body>${meta('c')}<`;

  test('only the real policy in its head is widened', () => {
    const text = head('&#x27;self&#x27;');
    const property = fc.property(fc.array(fc.nat(text.length)), (cuts) => {
      const policy = newPolicy();
      const filter = new HeadFilter(policy);
      const ends = [...cuts.toSorted((a, b) => a - b), text.length];
      const sent = ends.map((end, index) => filter.push(text.slice(ends[index - 1] ?? 0, end))).join('');
      expect(sent + filter.held).toBe(head(`'self' 'nonce-${policy.nonce}'`));
    });
    fc.assert(property, { seed: 5 });
  });

  test("the script's place is not settled too early", () => {
    const start = '<!-- <head> --><!DOCTYPE html>\n<html a=">" b=c><head\nid="d">';
    const early = Array.from(start, (_, length) => openingOf(start.slice(0, length), false));
    expect(early.filter(Boolean)).toEqual([]);
    expect(openingOf(start, false)).toEqual({ isWhole: true, scriptAt: start.length });
  });
});

test("a cookie for the app's own domain becomes the proxy's", () => {
  const upstream = { url: new URL('https://www.shop.test'), keepsHost: false, publicName: 'localhost' };
  const headers = { 'set-cookie': ['a=1; Domain=.shop.test; Secure', 'b=2; domain=other.test'] };
  expect(returnedHeaders(headers, upstream, 'localhost:2', [])).toEqual({
    'set-cookie': ['a=1; Secure', 'b=2; domain=other.test'],
  });
});

test('a listener that crashes comes back on its port, at most 5 times a minute', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  let server: Server;
  const listener = new Listener(() => (server = createServer((_, response) => response.end('up'))));
  onTestFinished(() => {
    listener.close();
    vi.useRealTimers();
  });
  await listener.listen(0);
  const url = `http://127.0.0.1:${listener.port}`;
  const crashAndRecover = async () => {
    server.emit('error', new Error('too many open files'));
    vi.advanceTimersByTime(2000);
    await vi.waitUntil(() => listener.state !== 'restarting', { timeout: 30_000, interval: 1 });
    return (await ask(url).catch(() => undefined))?.text;
  };
  for (let crash = 0; crash < 5; crash++) expect(await crashAndRecover()).toBe('up');
  vi.advanceTimersByTime(60_000);
  for (let crash = 0; crash < 5; crash++) expect(await crashAndRecover()).toBe('up');
  expect(await crashAndRecover()).toBeUndefined();
  expect(listener).toMatchObject({ state: 'failed', restarts: 10, lastCrash: 'too many open files' });
});
