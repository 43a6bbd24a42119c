import { DEFINITIONS, flagOf, SETTING_NAMES, type SettingName } from '../core/settings/definitions.ts';

/** The setting behind a word such as `--read-only` or `--root=app`, if it is a flag of the server. */
export function settingOf(word: string): SettingName | undefined {
  const flag = /^--([^=]+)/.exec(word)?.[1];
  return flag === 'project' ? 'root' : SETTING_NAMES.find((name) => flagOf(name) === flag);
}

/** The server's flag that `words` begin with, together with its value. Empty if they begin with something else. */
export function leadingFlag(words: string[]): string[] {
  const [word = ''] = words;
  const setting = settingOf(word);
  if (!setting) return [];
  return words.slice(0, DEFINITIONS[setting].kind === 'switch' || word.includes('=') ? 1 : 2);
}

/** Sorts a command line into the server's flags, each with its value, and the other words. */
export function separateFlags(args: string[]): { flags: string[][]; others: string[] } {
  const flags: string[][] = [];
  const others: string[] = [];
  for (let rest = args; rest.length > 0;) {
    const flag = leadingFlag(rest);
    if (flag.length > 0) flags.push(flag);
    else others.push(...rest.slice(0, 1));
    rest = rest.slice(flag.length || 1);
  }
  return { flags, others };
}

/** Takes out the first word that is neither a flag nor a flag's value: the name of a command, a tool or a client. */
export function takeName(args: string[]): { name?: string; before: string[]; after: string[] } {
  let index = 0;
  while (args[index]?.startsWith('-')) index += leadingFlag(args.slice(index)).length || 1;
  return { name: args[index], before: args.slice(0, index), after: args.slice(index + 1) };
}

/** Takes out a command's own switches. Whatever follows `--` is a value. */
export function takeSwitches<Name extends string>(args: string[], ...names: Name[]): { on: Set<Name>; rest: string[] } {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const words = args.slice(0, end).map((word) => (word === '-h' ? '--help' : word));
  const on = new Set(names.filter((name) => words.includes(`--${name}`)));
  return { on, rest: args.filter((_, index) => !names.some((name) => words[index] === `--${name}`)) };
}
