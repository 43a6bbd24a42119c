import { ToolError } from '../core/errors.ts';
import { clip } from '../core/text.ts';
import type { Package, Script } from '../project/package.ts';

// A guard against mistakes, not a sandbox: it reads the script's text, and only knows what is plainly there.

const PIPED_DOWNLOAD =
  /\b(?:curl|wget)\b[^;&\n]*\| *(?:sudo +)?(?:ba|z|da)?sh\b|\b(?:ba|z)?sh +(?:-c +["']?\$\(|<\() *(?:curl|wget)\b/;
const PREFIX = /^(?:\w+=.*|env|cross-env|npx|shx|exec|time|nohup|xargs|then|do|else|(?:ba|z)?sh|-c)$/;

function leavesWorkspace(pkg: Package, argument: string): boolean {
  if (/^(?:~|\$+\{?HOME\b|\$\(HOME\))/.test(argument)) return true;
  return pkg.workspace.find(argument.replace(/[*?].*$/, '') || '.', pkg.dir) === undefined;
}

function dangerIn(command: string, pkg: Package): string | undefined {
  const words = command.split(/\s+/).flatMap((word) => word.replace(/^["'({]+|["')}]+$/g, '') || []);
  const [path = '', ...args] = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !PREFIX.test(word)),
    ),
  );
  const program = path.replace(/^.*\//, '');
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));

  if (/^(?:sudo|doas|dd|mkfs(?:\.\w+)?)$/.test(program)) return program;
  if (program === 'git' && has(/^push$/) && has(/^(?:--force|-[a-z]*f$|\+)/)) return 'git push --force';
  if (program === 'git' && has(/^reset$/) && has(/^--hard$/)) return 'git reset --hard';
  const isRecursive =
    program === 'rimraf' || (/^(?:rm|chmod|chown)$/.test(program) && has(/^(?:-[a-zA-Z]*[rR]|--recursive)/));
  const outside = isRecursive ? args.find((arg) => !/^-|^\d?>/.test(arg) && leavesWorkspace(pkg, arg)) : undefined;
  return outside && `recursive ${program} of ${outside}, outside the workspace`;
}

/** Refuses a script if it, with these arguments, or any script that runs with it is plainly destructive. */
export function assertHarmless(pkg: Package, script: Script, args: string[]): void {
  for (const { name, text: own } of pkg.scriptChain(script)) {
    const text = name === script.name ? [own, ...args].join(' ') : own;
    const dangers = text.split(/[;&|\n`]+|\$\((?=\w+ )/).map((command) => dangerIn(command, pkg));
    const danger = PIPED_DOWNLOAD.test(text) ? 'a download piped into a shell' : dangers.find(Boolean);
    if (!danger) continue;
    const where = name === script.name ? 'it' : `"${name}", which runs with it,`;
    throw new ToolError(
      `The script "${script.name}" is refused as destructive: ${where} has ${danger} (${clip(text, 200)}). If that is meant, the user can run it in a terminal.`,
    );
  }
}
