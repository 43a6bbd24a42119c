import { afterAll, beforeAll } from 'vitest';
import { startSite } from './site.ts';

/** So high that reaching it is a failure, which shows as something pending, however busy the machine is. */
export const CEILING_MS = 20_000;

/** A site and one driven page for a suite. `events` holds what the page has reported since the last `visit`. */
export function useTab(open) {
  const tab = {
    site: undefined,
    driver: undefined,
    events: [],
    of: (type) => tab.events.filter((event) => event.type === type),
    request: (path) => tab.of('request').findLast((event) => event.url.endsWith(path)),
    notices: (kind) => tab.of('notice').filter((event) => event.kind === kind),
    settle: () => tab.driver.settle(CEILING_MS),
    value: async (code) => JSON.parse((await tab.driver.evaluate(code, 10_000)).text),
    /** The text of `#out`, where test pages put their result. */
    out: () => tab.value('document.querySelector("#out").textContent'),
    async visit(html, options = {}) {
      const url = tab.site.page(html, options);
      tab.events.length = 0;
      await tab.driver.navigate(url, CEILING_MS);
      return { url, ...(await tab.settle()) };
    },
    async click(selector = 'button') {
      await tab.driver.click(selector, {});
      return tab.settle();
    },
    /** Loads a page with `#out` and a button that runs `handler`, and clicks it. */
    async clickRunning(handler, setUp = '') {
      await tab.visit(`<button>Go</button><p id="out"></p><script>
        const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        ${setUp}
        document.querySelector('button').onclick = async function onGo(event) { ${handler} };
      </script>`);
      return tab.click();
    },
  };
  beforeAll(async () => {
    tab.site = await startSite();
    tab.driver = await open(tab.site);
    tab.driver.onEvent((event) => tab.events.push(event));
  });
  afterAll(async () => {
    await tab.driver.close();
    await tab.site.close();
  });
  return tab;
}
