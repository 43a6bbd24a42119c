import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Route } from 'playwright-core';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { Frameworks } from '../../project/framework.ts';
import { mockFor, replyOf, type Mock, type MockMethods } from '../../protocol/mocks.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import { Probes } from '../../servers/probes/probes.ts';
import type { ActionWatcher } from '../action.ts';
import type { PageDriver } from '../driver.ts';
import type { Tab } from '../tab.ts';
import { shortUrl } from '../urls.ts';
import { isOwnBrowser } from './own-browser.ts';
import { PageModule } from './page-module.ts';

export interface MockState {
  mocks: Mock[];
  /** In a user's tab only `fetch` and XHR are mocked, from inside the page. */
  inPage: boolean;
}

const MAX_MOCKS = 50;
const mockModule = new PageModule<MockMethods>('mock');
const ofTabs = new WeakMap<Tab, TabMocks>();

/** It takes the place of a mock with the same pattern and method. */
export function withMock(mocks: Mock[], mock: Mock): Mock[] {
  const others = mocks.filter(({ urlPattern, method }) => urlPattern !== mock.urlPattern || method !== mock.method);
  if (others.length >= MAX_MOCKS)
    throw new ToolError(`At most ${MAX_MOCKS} mocks are held. Remove some with clear: true.`);
  return [...others, mock];
}

/** Without those of this pattern, or without any. */
export function withoutMocks(mocks: Mock[], pattern: string | undefined): Mock[] {
  const kept = mocks.filter(({ urlPattern }) => pattern !== undefined && pattern !== '*' && urlPattern !== pattern);
  if (kept.length === 0 || kept.length < mocks.length) return kept;
  throw new ToolError(
    `No mock has the pattern ${pattern}. There are: ${kept.map(({ urlPattern }) => urlPattern).join(', ')}.`,
  );
}

/** A mock that no probe would apply is refused: the real call would go out in the belief that it is faked. */
export async function mockOnServers(
  app: App,
  change: (mocks: Mock[]) => Mock[],
): Promise<{ mocks: Mock[]; services: string[] }> {
  const probes = app.use(Probes);
  await app.use(DevServers).attachToRunning();
  await probes.catchUp();
  const mocks = change(probes.orders.mocks);
  if (mocks.some((mock) => !probes.orders.mocks.includes(mock)) && probes.attached.length === 0)
    throw new ToolError(
      'No server has a probe in it, so nothing was mocked. Call start_dev_server, or ask the user to start theirs with `web-dev-mcp exec -- …`.',
    );
  probes.order({ mocks });
  return { mocks, services: probes.attached };
}

/** One tab's mocks. They outlast its page, and a browser that has died. */
export class TabMocks implements ActionWatcher {
  private mocks: Mock[] = [];
  private routed?: BrowserContext;
  private readonly handler = (route: Route): Promise<void> => this.answer(route).catch(() => undefined);

  static of(tab: Tab): TabMocks {
    const mocks = ofTabs.get(tab) ?? new TabMocks(tab);
    ofTabs.set(tab, mocks);
    return mocks;
  }

  private constructor(private readonly tab: Tab) {}

  async stepBegins(_step: unknown, driver: PageDriver): Promise<void> {
    // A user's tab that is between two pages has nothing to mock yet.
    await this.apply(driver).catch(() => undefined);
  }

  change(change: (mocks: Mock[]) => Mock[], call: Call): Promise<MockState> {
    const mocks = change(this.mocks);
    this.mocks = this.tab.attempts.mocks = mocks;
    if (mocks.length > 0) this.tab.watchers.add(this);
    else this.tab.watchers.delete(this);
    return this.tab.withDriver(call, async (driver) => {
      driver.codeChanged?.();
      await this.apply(driver);
      return { mocks, inPage: !isOwnBrowser(driver) };
    });
  }

  private async apply(driver: PageDriver): Promise<void> {
    if (!isOwnBrowser(driver)) return mockModule.call({ driver }, 'setMocks', this.mocks);
    // Routing slows every request and switches the cache off, so it is on only while there are mocks.
    const wanted = this.mocks.length > 0 ? driver.context : undefined;
    if (wanted === this.routed) return;
    await this.routed?.unroute('**/*', this.handler).catch(() => undefined);
    await wanted?.route('**/*', this.handler);
    this.routed = wanted;
  }

  private async answer(route: Route): Promise<void> {
    const request = route.request();
    const mock = mockFor(this.mocks, request.method(), new URL(request.url()), this.tab.app.use(Frameworks).inPage);
    if (!mock) return route.fallback();
    this.tab.effects.addNotice({
      text: `mocked: ${request.method()} ${shortUrl(request.url(), this.tab.url || request.url())}`,
    });
    if (mock.delayMs) await sleep(mock.delayMs, undefined, { ref: false });
    if (mock.abort) return route.abort('failed');
    const reply = replyOf(mock);
    return reply ? route.fulfill(reply) : route.fallback();
  }
}
