import { fitsName } from '../../../core/text.ts';
import type { ScriptCall } from '../../../project/abilities/checker.ts';
import type { Script } from '../../../project/package.ts';

const TOKEN = /(&&|;|\n)|[ \t]+|((?:[^\s"'\\;&|<>()`$]|"[^"\\`$]*"|'[^']*')+)|([^])/g;
const WRAPPER =
  /^(?:cross-env|env|npx(?: --no-install| --yes| -y)?|bunx|(?:npm|pnpm|yarn|bundle) exec(?: --)?|(?:uv|poetry) run|python3? -m|@?php) /;
const MAX_SCRIPT_LENGTH = 4000;

function callOf(rawWords: string[]): ScriptCall {
  const unquoted = (word: string): string => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
  const words = rawWords.map(unquoted);
  const env: Record<string, string> = {};
  for (;;) {
    const [, name, value] = /^(\w+)=(.*)$/s.exec(words[0] ?? '') ?? [];
    const wrapper = WRAPPER.exec(words.join(' '))?.[0];
    if (name) env[name] = value ?? '';
    if (!name && !wrapper) break;
    words.splice(0, name ? 1 : wrapper?.trim().split(' ').length);
  }
  const [program = '', ...args] = words;
  const globs = rawWords.filter((word) => /^[^"'-][^"']*$/.test(word) && word.includes('*'));
  return { program: program.replace(/^.*\/\.?bin\//, ''), args, env, globs };
}

/** The commands of `a && b; c`. Undefined if it takes a shell to understand it: pipes, variables, redirection. */
export function parseScript(text: string): ScriptCall[] | undefined {
  if (text.length > MAX_SCRIPT_LENGTH) return undefined;
  const commands: string[][] = [[]];
  for (const [, separator, word, other] of text.matchAll(TOKEN)) {
    if (other) return undefined;
    if (separator) commands.push([]);
    if (word) commands.at(-1)?.push(word);
  }
  return commands.filter((words) => words.length > 0).map(callOf);
}

export function callText({ program, args }: ScriptCall): string {
  return [program, ...args].join(' ');
}

/** The scripts that a command does nothing but run: `npm run lint:js`, `run-s lint:*`. */
export function scriptsCalledBy({ program, args }: ScriptCall, scripts: Script[]): Script[] | undefined {
  const isGroup = /^(?:run-[ps]|npm-run-all2?)$/.test(program);
  if (!isGroup && !/^(?:npm|pnpm|yarn|bun)$/.test(program)) return undefined;
  const harmless = isGroup ? /^-/ : /^(?:run|run-script|-s|--silent)$/;
  const names = args.filter((arg) => !harmless.test(arg));
  // `bun test` is Bun's own runner.
  if (!isGroup && (names.length !== 1 || (program === 'bun' && args[0] === 'test'))) return undefined;
  const called = names.map((pattern) => scripts.filter(({ name }) => fitsName(pattern, name)));
  return called.length > 0 && called.every((found) => found.length > 0) ? called.flat() : undefined;
}
