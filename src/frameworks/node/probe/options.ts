import path from 'node:path';

// Task runners drop the variables that they do not know, but hand on NODE_OPTIONS. So what the probe must know rides in
// its own path there, as a folder that is left again at once: Node resolves `..` without asking the disk.

export interface Settings {
  folder: string;
  /** The app's own preloads, where ours has to load them. */
  preloads?: string[];
}

const SETTINGS = /[\\/]wdm-([\w-]+)[\\/]+\.\.[\\/]/;
const WORD = /(?:[^\s"]|"(?:[^"\\]|\\.)*")+/g;
const REQUIRE = /^(?:--require|-r)(?:=|$)/;

const unquoted = (word: string): string =>
  word.replace(/"((?:[^"\\]|\\.)*)"/g, (_, inside: string) => inside.replace(/\\(.)/g, '$1'));

export function settingsIn(options: string): Settings | undefined {
  const [, packed] = SETTINGS.exec(options) ?? [];
  return packed ? (JSON.parse(Buffer.from(packed, 'base64url').toString()) as Settings) : undefined;
}

/** Parts the modules that the options require, other than a probe, from the rest. */
export function splitOptions(options: string): { preloads: string[]; rest: string[] } {
  const words = options.match(WORD) ?? [];
  const [preloads, rest]: [string[], string[]] = [[], []];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const flag = unquoted(word);
    if (REQUIRE.test(flag)) preloads.push(flag.replace(REQUIRE, '') || unquoted(words.shift() ?? ''));
    else rest.push(word);
  }
  return { preloads: preloads.filter((name) => !SETTINGS.test(name)), rest };
}

export function requireFlag(file: string): string {
  return `--require ${/[\s"]/.test(file) ? `"${file.replace(/["\\]/g, '\\$&')}"` : file}`;
}

export function probeFlag(script: string, settings: Settings): string {
  const packed = Buffer.from(JSON.stringify(settings)).toString('base64url');
  return requireFlag([path.dirname(script), `wdm-${packed}`, '..', path.basename(script)].join(path.sep));
}
