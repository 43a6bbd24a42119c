import { ToolError } from '../../core/errors.ts';
import { strings, tryParseJson } from '../../core/json.ts';
import type { PageDriver } from '../driver.ts';
import type { Tab } from '../tab.ts';
import { loginHeaders } from './login.ts';
import type { Answered, DirectRequest } from './send.ts';

const SETTLE_MS = 5000;

/** Only the page can use the HttpOnly cookies of a user's tab, so there it sends the request, and reports it as any other. */
export async function sendFromPage(
  tab: Tab,
  driver: PageDriver,
  { url, method, headers, body }: DirectRequest,
): Promise<Answered> {
  const readable = strings(tryParseJson((await driver.evaluate('document.cookie.split("; ")', 20_000)).text));
  const cookies = readable.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]);
  const options = {
    method,
    body,
    credentials: 'include',
    headers: { ...(await loginHeaders(tab, driver, url, method, cookies)), ...headers },
  };
  const earlier = new Set(tab.log.requests().map(({ id }) => id));
  await driver.call('beginAction');
  const { text } = await driver.evaluate(
    `fetch(${JSON.stringify(url.href)}, ${JSON.stringify(options)}).then(({ status }) => status)`,
    500,
  );
  await driver.settle(SETTLE_MS);
  const event = tab.log.requests().find((one) => !earlier.has(one.id) && one.method === method && one.url === url.href);
  if (!event) throw new ToolError(`The tab has not reported the request. Its fetch gave: ${text}`);
  return { event };
}
