import type { PageDriver } from '../../browser/driver.ts';
import { isObject, stringEntries, tryParseJson } from '../../core/json.ts';
import { pageLink, READ_LINKS, type PageLink } from './evidence/link.ts';

export interface PageFacts {
  links: PageLink[];
  isBlank: boolean;
  /** Its title or main heading says that there is no such page, whatever its status. */
  saysNotFound: boolean;
}

const BUDGET = 2_000_000;
const NOT_FOUND =
  /^(?:error )?(?:404\W*)?(?:(?:this )?page (?:could )?not (?:be )?found|not found)?\W*(?:404\W*)?(?: [|–-] .*)?$/i;

const READ_FACTS = `() => {
  const hasContent = document.body?.innerText.trim() || document.querySelector('img, svg, canvas, video, iframe, input, button, embed');
  const heading = [...document.querySelectorAll('h1, h2')].find((each) => each.checkVisibility())?.innerText;
  return JSON.stringify({ links: (${READ_LINKS})(), isBlank: !hasContent, title: document.title, heading });
}`;

/** Under phone emulation `innerWidth` grows with the content; `clientWidth` does not. */
const READ_OVERFLOW = `async () => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const { documentElement: root, body } = document;
  const flow = (element) => getComputedStyle(element).overflowX;
  const excess = root.scrollWidth - root.clientWidth;
  if (!body || excess <= 1 || /hidden|clip/.test(flow(flow(root) === 'visible' ? body : root))) return '{}';
  const sticksOut = (element) => element.getBoundingClientRect().right + scrollX > root.clientWidth + 1;
  const isContained = (element) => element !== body && (flow(element) !== 'visible' || isContained(element.parentElement));
  const culprit = [...body.querySelectorAll('*')].find(
    (element) => sticksOut(element) && getComputedStyle(element).position !== 'fixed' && !isContained(element.parentElement),
  );
  const name = culprit && culprit.localName + (culprit.id ? '#' + culprit.id : [...culprit.classList].slice(0, 2).map((each) => '.' + each).join(''));
  return JSON.stringify({ excess: String(excess), name: name?.slice(0, 80) });
}`;

async function read(driver: PageDriver, code: string): Promise<unknown> {
  const value = tryParseJson((await driver.evaluate(code, BUDGET)).text);
  return typeof value === 'string' ? tryParseJson(value) : value;
}

export async function factsOf(driver: PageDriver): Promise<PageFacts> {
  const facts = await read(driver, READ_FACTS);
  const { title, heading } = stringEntries(facts);
  return {
    links: (isObject(facts) && pageLink.array().safeParse(facts.links).data) || [],
    isBlank: isObject(facts) && facts.isBlank === true,
    saysNotFound: [title, heading].some((text) => text && /^.{0,12}(?:404|not)/i.test(text) && NOT_FOUND.test(text)),
  };
}

/** One sentence for each width at which the page scrolls sideways. */
export async function overflowsOf(driver: PageDriver, widths: number[]): Promise<string[]> {
  const found: string[] = [];
  for (const width of widths) {
    await driver.emulate({ width });
    const { excess, name } = stringEntries(await read(driver, READ_OVERFLOW));
    if (excess) found.push(`overflows by ${excess} px at width ${width}${name ? `: ${name}` : ''}`);
  }
  if (widths.length > 0) await driver.emulate({ device: 'desktop' });
  return found;
}
