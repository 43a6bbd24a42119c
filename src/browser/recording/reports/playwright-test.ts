import { indent, lines } from '../../../core/text.ts';
import type { DialogAnswer, Screen } from '../../driver.ts';
import type { Journal } from '../journal.ts';
import type { Replay } from '../replay.ts';
import { entriesOf, hasFailed, sentenceOf, type Entry } from '../run.ts';
import { quoted, type Literals } from './literals.ts';
import { HELPERS } from './playwright-helpers.ts';
import { SETTLE, stepLines } from './playwright-steps.ts';

/** Playwright's default. A shorter wait would only make the test flaky on a slower machine. */
const EXPECT_TIMEOUT_MS = 5000;
const BASE_TIMEOUT_MS = 30_000;
/** As a multiple of the time that the recorded actions took. */
const PATIENCE = 3;

const sizeCode = ({ viewport }: Screen): string => `{ width: ${viewport.width}, height: ${viewport.height} }`;

/** Turns entries into lines of a test, keeping track of the state that those lines leave the page in. */
class Script {
  private dialog: DialogAnswer = { accept: false };
  /** Nothing has been done since the page last came to rest. */
  private isSettled = true;

  constructor(
    private readonly literals: Literals,
    private readonly origin: string | undefined,
    private screen: Screen | undefined,
  ) {}

  linesOf(entry: Entry, replay: Replay): string[] {
    const { step } = replay;
    if (!step) return this.withoutIdleWaits([SETTLE, this.conditionLine(entry, replay)], true);
    const own = stepLines(replay, step, this.literals, this.origin);
    // Leaving out what cannot be repeated would let the test pass without it.
    if (!own || (own.length === 0 && hasFailed(entry)))
      return [`throw new Error(${this.literals.label(`Write this step yourself: ${sentenceOf(entry)}`)});`];
    return this.withoutIdleWaits([...this.screenLines(replay), ...this.dialogLines(replay), ...own], false);
  }

  private withoutIdleWaits(code: string[], onlyReads: boolean): string[] {
    const kept = code.filter((line, index) => !(index === 0 && line === SETTLE && this.isSettled));
    this.isSettled = onlyReads || code.at(-1) === SETTLE;
    return kept;
  }

  private conditionLine(entry: Entry, { code = '', timeoutMs = 0 }: Replay): string {
    const condition = this.literals.value(code);
    if (entry.kind === 'check')
      return `await noteUnless(page, ${condition}, ${this.literals.label(entry.condition ?? '')});`;
    return `await expectTrue(page, ${condition}${timeoutMs > EXPECT_TIMEOUT_MS ? `, ${timeoutMs}` : ''});`;
  }

  private screenLines({ screen }: Replay): string[] {
    const before = this.screen;
    if (!screen || !before) return [];
    this.screen = screen;
    return [
      ...(sizeCode(screen) === sizeCode(before) ? [] : [`await page.setViewportSize(${sizeCode(screen)});`]),
      ...(screen.colorScheme === before.colorScheme
        ? []
        : [`await page.emulateMedia({ colorScheme: '${screen.colorScheme}' });`]),
    ];
  }

  private dialogLines({ dialog = { accept: false } }: Replay): string[] {
    const before = this.dialog;
    if (dialog.accept === before.accept && dialog.text === before.text) return [];
    this.dialog = dialog;
    const answer = dialog.text === undefined ? 'dialog.defaultValue()' : this.literals.value(dialog.text);
    return [
      ...(before.accept ? ["page.removeAllListeners('dialog');"] : []),
      ...(dialog.accept ? [`page.on('dialog', (dialog) => dialog.accept(${answer}));`] : []),
    ];
  }
}

function optionLines(origin: string | undefined, { screen, surroundings }: Replay = {}): string {
  const options = lines(
    origin && `baseURL: ({ baseURL }, provide) => provide(baseURL ?? ${quoted(origin)}),`,
    'actionTimeout: 15_000,',
    origin?.startsWith('https:') && 'ignoreHTTPSErrors: true,',
    screen && `viewport: ${sizeCode(screen)},`,
    screen?.colorScheme === 'dark' && "colorScheme: 'dark',",
    surroundings?.locale && `locale: ${quoted(surroundings.locale)},`,
    surroundings?.timezone && `timezoneId: ${quoted(surroundings.timezone)},`,
    screen?.userAgent && [
      `userAgent: ${quoted(screen.userAgent)},`,
      `deviceScaleFactor: ${screen.deviceScaleFactor},`,
      `isMobile: ${screen.isMobile},`,
      `hasTouch: ${screen.hasTouch},`,
    ],
  );
  return `test.use({\n${indent(options)}\n});`;
}

/** A Playwright test that repeats the run. */
export function playwrightTest(journal: Journal, literals: Literals): string {
  const { about, steps, replays } = journal;
  const opening = [...replays.values()].find(
    ({ step }) => step?.action === 'navigate' && URL.canParse(step.value ?? ''),
  );
  const origin = opening?.step?.value?.startsWith('http') ? new URL(opening.step.value).origin : undefined;
  const script = new Script(literals, origin, opening?.screen);
  const blocks = steps.map(({ label, actions }) => {
    const code = actions.flatMap((entry) => {
      const replay = replays.get(entry);
      return replay ? script.linesOf(entry, replay) : [];
    });
    return code.length > 0 && `await test.step(${literals.label(label)}, async () => {\n${indent(lines(code))}\n});`;
  });
  const spentMs = entriesOf(journal).reduce((sum, { durationMs }) => sum + durationMs, 0);
  const variables = literals.variables();
  const preamble = lines(
    `test.setTimeout(${BASE_TIMEOUT_MS + Math.ceil((spentMs * PATIENCE) / 10_000) * 10_000});`,
    variables.map(
      (name) => `if (process.env.${name} === undefined) throw new Error('Set ${name} in the environment.');`,
    ),
    'const app = watch(page);',
  );
  const ending = lines(SETTLE, about.failOnErrors && 'expect(app.errors).toEqual([]);');
  const body = [preamble, ...blocks, ending].filter(Boolean).join('\n\n');
  const helpers = Object.entries(HELPERS).flatMap(([name, code]) => (body.includes(` ${name}(`) ? code : []));
  const code = [
    optionLines(origin, opening),
    `test(${literals.label(about.target)}, async ({ page }) => {\n${indent(body)}\n});`,
    ...helpers,
  ];
  const source = code.join('\n\n');
  const imports = [source.includes('expect(') && 'expect', 'test', source.includes(': Locator') && 'type Locator'];
  const names = [...imports, 'type Page', 'type Request'].filter(Boolean).join(', ');
  return `// Recorded with web-dev-mcp.\nimport { ${names} } from '@playwright/test';\n\n${source}\n`;
}
