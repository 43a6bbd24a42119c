import path from 'node:path';
import type { Package } from '../package.ts';

const NOISE = /^\s*$|^\+[-+]+\+$|^stty: /;
/** A numbered frame of a library, with the call under it. */
const LIBRARY_FRAME = /^ *\d+ +(?:\S*vendor\/|\[internal).*\n.*\n/gm;
/** The code around a line of a library, and that around the marked line of the app's own. */
const CODE_FRAME = /^ *at \S*vendor\/.*\n(?:.*▕.*\n)*|^ *\d+▕.*\n|^ *(?:\+\d+ vendor frames|Backtrace:) *\n/gm;

/** Without the dots, rules, padding and library frames that serve a terminal. */
export function compactOutput(pkg: Package, output: string[]): string {
  const text = `${output.filter((line) => !NOISE.test(line)).join('\n')}\n`;
  return pkg.frameworks
    .reduce((rest, { commands }) => commands?.console?.tidy(rest, pkg) ?? rest, text)
    .replace(LIBRARY_FRAME, '')
    .replace(CODE_FRAME, '')
    .replaceAll(pkg.workspace.root.absolute + path.sep, '')
    .replace(/ \.{3,}(?= |$)/gm, ' ')
    .replace(/ {2,}\|/g, ' |')
    .replace(/^ +| +$/gm, '')
    .replace(/ {3,}/g, '  ')
    .trim();
}
