import { NO_OPTION_OFFERED } from '../../../protocol/dom.ts';
import { parseScroll } from '../../../protocol/scrolling.ts';
import { parseSelector } from '../../../protocol/selector.ts';
import { permissionNamed, type Surroundings } from '../../driver.ts';
import { pauseOf, uploadsIn, type Step } from '../../steps.ts';
import { splitLogin } from '../../urls.ts';
import type { Replay } from '../replay.ts';
import { quoted, type Literals } from './literals.ts';

interface Context extends Replay {
  step: Step;
  literals: Literals;
  /** The origin that the test's `baseURL` stands for. */
  origin: string | undefined;
  /** Code for the elements that the step acts on. */
  targets: string[];
}

/** We know these by their text, whereas Playwright's `name` is the accessible name alone. */
const KNOWN_BY_TEXT = ['status', 'alert', 'log', 'timer', 'listitem', 'article'];
export const SETTLE = 'await app.settle();';

/** For an element that was not on the page, so that Playwright could not name it. A ref has no translation. */
function translate(selector: string): string | undefined {
  const parsed = parseSelector(selector);
  switch (parsed.kind) {
    case 'ref':
      return undefined;
    case 'role':
      return KNOWN_BY_TEXT.includes(parsed.role)
        ? `getByRole('${parsed.role}').filter({ hasText: ${quoted(parsed.name)} })`
        : `getByRole('${parsed.role}', { name: ${quoted(parsed.name)} })`;
    case 'css':
      return KNOWN_BY_TEXT.includes(parsed.css) ? `getByRole('${parsed.css}')` : `locator(${quoted(parsed.css)})`;
    default:
      return `${{ text: 'getByText', label: 'getByLabel', testid: 'getByTestId' }[parsed.kind]}(${quoted(parsed.text)})`;
  }
}

/** A field that was not found may be a password's, so what was meant for it is not written down. */
function entered({ step: { value = '' }, locators, literals }: Context): string {
  return locators ? literals.value(value) : literals.variable(value, 'UI_VALUE');
}

function fill(context: Context): string[] {
  const { step, plan, targets, outcome, literals } = context;
  const [target] = targets;
  const option = (): string => {
    const exact = outcome?.text.endsWith(JSON.stringify(step.value)) ? ', exact: true' : '';
    return `await page.getByRole('option', { name: ${entered(context)}${exact} }).first().click();`;
  };
  switch (plan?.method) {
    case 'check':
    case 'uncheck':
    case 'click':
      return targets.map((each) => `await ${each}.${plan.method}();`);
    case 'select': {
      const options = (plan.options ?? []).map((label) => `{ label: ${literals.value(label)} }`);
      return [`await ${target}.selectOption(${options.length === 1 ? options.join() : `[${options.join(', ')}]`});`];
    }
    case 'pick':
      return [`await ${target}.click();`, option()];
    case 'search': {
      const typing = [`await ${target}.click();`, `await ${target}.fill(${entered(context)});`];
      return !step.value || outcome?.text.includes(NO_OPTION_OFFERED) ? typing : [...typing, option()];
    }
    case 'slide':
      return [`await slide(${target}, ${Number(step.value)});`];
    default:
      return [`await ${target}.fill(${entered(context)});`];
  }
}

function wait({ step, targets: [target], literals }: Context): string[] {
  const { value, gone, timeoutMs } = step;
  const pause = pauseOf(step);
  if (pause !== undefined || (!target && !value)) return [`await page.waitForTimeout(${pause ?? 0});`];
  const text = value && literals.value(value);
  const awaited = target ? `${target}${text ? `.filter({ hasText: ${text} })` : ''}` : `page.getByText(${text})`;
  const check = `${gone ? 'toBeHidden' : 'toBeVisible'}(${timeoutMs ? `{ timeout: ${timeoutMs} }` : ''})`;
  return [`await expect(${awaited}.filter({ visible: true }).first()).${check};`];
}

function scroll({ step: { value }, targets: [target], screen }: Context): string[] {
  if (target && !value) return [`await ${target}.scrollIntoViewIfNeeded();`];
  const { width = 1280, height = 720 } = screen?.viewport ?? {};
  const wanted = parseScroll(value);
  const turn = wanted?.isAcross ? `${wanted.pixels(width)}, 0` : `0, ${wanted?.pixels(height) ?? 0}`;
  const aim = target ? `${target}.hover()` : `page.mouse.move(${width / 2}, ${height / 2})`;
  return [`await ${aim};`, `await page.mouse.wheel(${turn});`, SETTLE];
}

function surroundingLines({ permissions, geolocation, offline }: Surroundings = {}): string[] {
  const granted = [...(permissions ?? []).map(permissionNamed), ...(geolocation ? ['geolocation'] : [])];
  const calls = [
    permissions && 'clearPermissions()',
    granted.length > 0 && `grantPermissions([${[...new Set([...granted, 'clipboard-write'])].map(quoted).join(', ')}])`,
    geolocation && `setGeolocation({ latitude: ${geolocation.latitude}, longitude: ${geolocation.longitude} })`,
    offline !== undefined && `setOffline(${offline})`,
  ];
  return calls.flatMap((call) => (call ? `await page.context().${call};` : []));
}

function navigate({ step: { value = '', emulation }, origin, literals }: Context): string[] {
  const { url, login } = splitLogin(value);
  // "//x" would be taken for another host.
  const path = origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  const credentials =
    login &&
    `username: ${literals.value(login.username)}, password: ${literals.variable(login.password, 'UI_PASSWORD')}`;
  return [
    ...surroundingLines(emulation),
    ...(credentials ? [`await page.context().setHTTPCredentials({ ${credentials} });`] : []),
    `await page.goto(${literals.value(path.startsWith('//') ? url : path)});`,
    SETTLE,
  ];
}

const WRITERS: Record<Step['action'], (context: Context) => string[]> = {
  fill,
  wait,
  scroll,
  navigate,
  click: ({ step: { button, double }, targets: [target] }) => [
    `await ${target}.${double ? 'dblclick' : 'click'}(${button && button !== 'left' ? `{ button: '${button}' }` : ''});`,
  ],
  type: (context) => [
    `await ${context.targets[0] ? `${context.targets[0]}.pressSequentially` : 'page.keyboard.type'}(${entered(context)});`,
  ],
  press: ({ step: { value = '' }, targets: [target = 'page.keyboard'] }) => [
    `await ${target}.press(${quoted(value)});`,
  ],
  hover: ({ targets: [target] }) => [`await ${target}.hover();`],
  drag: ({ targets: [target, onto] }) => [`await drag(${target}, ${onto});`],
  upload: ({ step: { value = '' }, targets: [target] }) => [
    `await upload(${target}, [${uploadsIn(value).map(quoted).join(', ')}]);`,
  ],
  submit: ({ targets: [target] }) => [`await submit(${target});`],
  back: () => ['await page.goBack();', SETTLE],
  forward: () => ['await page.goForward();', SETTLE],
  reload: () => ['await page.reload();', SETTLE],
  // The test follows the screen by itself, since a navigation can change that too.
  resize: () => [],
  offline: () => surroundingLines({ offline: true }),
  online: () => surroundingLines({ offline: false }),
  eval: ({ code = '', literals }) => [SETTLE, `await page.evaluate(${literals.value(code)});`],
};

/** The lines of a Playwright test that repeat a step. Undefined if there is no way to name its element. */
export function stepLines(replay: Replay, step: Step, literals: Literals, origin?: string): string[] | undefined {
  const selectors = [step.selector, step.action === 'drag' ? step.value : undefined].filter(
    (each) => each !== undefined,
  );
  // Of a radio group, any member leads to the form.
  const suffix = step.action === 'submit' ? '.first()' : '';
  const locators = replay.locators ?? selectors.map(translate).map((locator) => locator && locator + suffix);
  if (locators.includes(undefined)) return undefined;
  const targets = locators.map((locator) => literals.locator(`page.${locator}`));
  return WRITERS[step.action]({ ...replay, step, literals, origin, targets });
}
