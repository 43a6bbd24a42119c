import path from 'node:path';
import type { App } from '../core/app.ts';
import { ToolError } from '../core/errors.ts';
import type { Command } from '../core/runner/command.ts';
import { fitsName } from '../core/text.ts';
import type { WorkspacePath } from '../core/workspace.ts';
import type { ProgramCall } from '../project/abilities/commands.ts';
import { Frameworks } from '../project/framework.ts';
import type { Package, Script } from '../project/package.ts';
import { Project } from '../project/project.ts';
import { expanded, makeVariables, shellCommands } from './shell-words.ts';

type Position = Omit<ProgramCall, 'words' | 'pkg'>;

const MAX_DEPTH = 12;
const ASSIGNMENT = /^(\w+)=(.*)$/s;
const RELAY = /^(?:docker|docker-compose|podman|podman-compose|ddev|lando)$/;
const LAUNCHER =
  /^(?:env|cross-env|time|exec|nohup|then|do|else|if|npx|bunx|dotenvx?|env-cmd|c8|nyc|xvfb-run|php[\d.]*|python[\d.]*|ruby|bundle|uv|poetry|pipenv|coverage|herd)$/;
/** A launcher's own word, and its flags that take a value. */
const LAUNCHER_WORD = /^(?:run|exec|-.*)$/;
const VALUED_FLAG = /^(?:-[cdefvIWX]|--(?:env-file|file|source|rcfile|with|extra|group))$/;
/** Where the command starts among the words of a relay. */
const RELAYED =
  /(?:^|\/)(?:php|composer|phpunit|pest|paratest|python3?|pytest|bundle|rake|rspec|npm|pnpm|yarn|make|(?:ba)?sh)$/;
const FOLDER_FLAG = /^(?:-C|-d|--(?:prefix|dir|cwd|directory|working-dir))$/;
const MEMBER_FLAG = /^(?:-w|-F|--(?:workspace|filter)|workspace)$/;
const ALL_MEMBERS = /^(?:-r|-ws|--(?:recursive|workspaces)|workspaces)$/;
const MANAGERS: Record<string, string> = {
  ...Object.fromEntries(['npm', 'pnpm', 'yarn', 'bun', 'run-s', 'run-p', 'npm-run-all'].map((name) => [name, 'npm'])),
  composer: 'composer',
  make: 'make',
};
const TASK_RUNNER = /^(?:turbo|nx|lerna)$/;

const nameOf = (word = ''): string => path.basename(word).replace(/^@(?=php|composer|putenv)|\.(?:phar|exe|cmd)$/g, '');

/** A malformed manifest is for the program itself to report. */
function scriptsOf(pkg: Package, ecosystem: string): Script[] {
  try {
    return pkg.scripts().filter((script) => script.ecosystem === ecosystem);
  } catch (error) {
    if (error instanceof ToolError) return [];
    throw error;
  }
}

/** The values of an option, given as `--name=value` or `--name value`. */
export function optionValues(words: string[], option: RegExp): string[] {
  return words.flatMap((word, index) => {
    const [name = '', ...value] = word.split('=');
    return option.test(name) ? (value.length > 0 ? value.join('=') : (words[index + 1] ?? [])) : [];
  });
}

class Walk {
  readonly calls: ProgramCall[] = [];
  private readonly project: Project;
  private readonly frameworks: Frameworks;

  constructor(private readonly app: App) {
    this.project = app.use(Project);
    this.frameworks = app.use(Frameworks);
  }

  async command(words: string[], at: Position, depth: number): Promise<void> {
    const [first = '', ...args] = words;
    if (first === '' || depth > MAX_DEPTH) return;
    const program = nameOf(first);
    const [, variable, value] = ASSIGNMENT.exec(first) ?? [];
    if (variable) return this.command(args, { ...at, env: { ...at.env, [variable]: value } }, depth);
    if (LAUNCHER.test(program) || this.frameworks.facts(({ commands }) => commands?.launchers).includes(program)) {
      let start = 0;
      while (LAUNCHER_WORD.test(args[start] ?? '')) start += VALUED_FLAG.test(args[start] ?? '') ? 2 : 1;
      const launchers = [...at.launchers, program, ...args.slice(0, start)];
      return this.command(args.slice(start), { ...at, launchers }, depth);
    }
    const wrapper = this.frameworks.all.find(({ compose }) => compose?.name === program)?.compose;
    if (wrapper || RELAY.test(program)) return this.relay(program, wrapper?.expand(args) ?? args, at, depth);
    if (/^(?:(?:ba|z|da)?sh|concurrently)$/.test(program)) {
      const texts = args.filter((arg) => !arg.startsWith('-'));
      for (const text of texts) await this.text(text.replace(/^(npm|pnpm|yarn|bun):/, '$1 run '), at, depth + 1);
      return;
    }
    if (await this.scripts(program, args, at, depth)) return;
    const pkg = this.project.owning(at.dir.absolute);
    const file = /\/|\.sh$/.test(first) ? this.app.workspace.find(first, at.dir) : undefined;
    const source = file && !/node_modules|vendor/.test(file.relative) ? pkg.text(this.pathIn(pkg, file)) : undefined;
    if (source && (first.endsWith('.sh') || /^#!.*\b(?:ba|z)?sh\b/.test(source))) {
      return this.text(source.replace(/"?\$[@*]"?/g, quoted(args)), at, depth + 1);
    }
    // `php api/artisan test` works on the app that the file lies in.
    const owner = file && source !== undefined ? this.project.owning(path.dirname(file.absolute)) : pkg;
    this.calls.push({ ...at, words: [program, ...args], pkg: owner });
  }

  private pathIn(pkg: Package, file: WorkspacePath): string {
    return `./${path.relative(pkg.dir.absolute, file.absolute)}`;
  }

  private async text(text: string, from: Position, depth: number, isLineByLine = false): Promise<void> {
    let at = from;
    for (const line of text.replaceAll('\\\n', ' ').split('\n')) {
      // Make and Composer give each line a shell of its own.
      if (isLineByLine) at = { ...at, dir: from.dir };
      for (const raw of shellCommands(line)) {
        const words = raw.map((word) => expanded(word, { ...process.env, PWD: at.dir.absolute, ...at.env }));
        const [first, second = '.'] = words;
        const assigned = (/^(?:export|@putenv)$/.test(first ?? '') ? words.slice(1) : words).map((word) =>
          ASSIGNMENT.exec(word),
        );
        if (first === 'cd') at = { ...at, dir: this.app.workspace.find(second, at.dir) ?? at.dir };
        else if (assigned.every((one) => one !== null)) {
          at = { ...at, env: { ...at.env, ...Object.fromEntries(assigned.map(([, name = '', set]) => [name, set])) } };
        } else await this.command(words, at, depth);
      }
    }
  }

  private async relay(program: string, args: string[], at: Position, depth: number): Promise<void> {
    // A compose stack that is there for tests has variables and a database that cannot be seen from here.
    if (optionValues(args, /^(?:-[fp]|--(?:file|project-name|env-file))$/).some((name) => name.includes('test')))
      return;
    const given = optionValues(args, /^(?:-e|--env)$/).flatMap((one) => (ASSIGNMENT.test(one) ? one : []));
    const relayed = this.frameworks.facts(({ commands }) => commands?.relayed);
    const begins = (arg: string): boolean => RELAYED.test(arg) || relayed.includes(path.posix.basename(arg));
    // A service may be called php, too.
    const start = args.findIndex((arg, index) => begins(arg) && args[index + 1] !== arg);
    const words = start < 0 ? [] : args.slice(start);
    if (words.length > 0) await this.command([...given, ...words], { ...at, env: {}, isRelayed: true }, depth + 1);
    else this.calls.push({ ...at, words: [program, ...args], pkg: this.project.owning(at.dir.absolute) });
  }

  /** Follows a call of the project's scripts. False if it is none. */
  private async scripts(program: string, given: string[], at: Position, depth: number): Promise<boolean> {
    const isReference = program.startsWith('@');
    const isTaskRunner = TASK_RUNNER.test(program);
    const ecosystem = isReference ? 'composer' : isTaskRunner ? 'npm' : MANAGERS[program];
    if (!ecosystem) return false;
    const args = isReference ? [program.slice(1), ...given] : given;
    const isValue = (index: number): boolean =>
      [FOLDER_FLAG, MEMBER_FLAG].some((one) => one.test(args[index - 1] ?? ''));
    const isName = (arg: string, index: number): boolean =>
      !/^(?:-|(?:run|run-script|run-many|workspaces?|foreach)$)/.test(arg) && !ASSIGNMENT.test(arg) && !isValue(index);
    const start = args.findIndex(isName);
    // `npm ci` and `bun test` are their own commands, whatever the scripts are called.
    const isBuiltIn =
      program === 'npm'
        ? !/^(?:test|start|exec)$/.test(args[start] ?? '')
        : program === 'bun' && args[start] === 'test';
    if (start < 0 || (isBuiltIn && !args.slice(0, start).some((arg) => arg.startsWith('run')))) return false;
    const takesSeveral = isTaskRunner || /^(?:make|run-[sp]|npm-run-all)$/.test(program);
    const names = takesSeveral ? args.filter(isName) : args.slice(start, start + 1);
    const passed = takesSeveral ? [] : args.slice(start + 1).filter((arg) => arg !== '--');
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    const dir = this.app.workspace.find(optionValues(own, FOLDER_FLAG)[0] ?? '.', at.dir) ?? at.dir;
    const packages = await this.packagesFor(ecosystem === 'npm' ? own : [], dir, isTaskRunner);
    const isCalled = ({ name }: Script): boolean => names.some((one) => fitsName(one, name));
    let isFound = false;
    for (const pkg of packages) {
      for (const script of scriptsOf(pkg, ecosystem).filter(isCalled)) {
        isFound = true;
        const assigned = program === 'make' ? args.flatMap((arg) => (ASSIGNMENT.test(arg) ? arg : [])) : [];
        const env = {
          ...at.env,
          ...Object.fromEntries(assigned.map((one) => one.split(/=(.*)/s, 2))),
        } as Position['env'];
        await this.script(pkg, script, passed, { ...at, env, isRelayed: at.isRelayed || program === 'turbo' }, depth);
      }
    }
    // `yarn jest`, `pnpm exec vitest`, `composer exec phpunit`.
    const runsPrograms = names[0] === 'exec' || /^(?:pnpm|yarn)$/.test(program);
    if (isFound || !runsPrograms) return isFound;
    await this.command(names[0] === 'exec' ? passed : args.slice(start), { ...at, dir }, depth + 1);
    return true;
  }

  private async packagesFor(args: string[], dir: WorkspacePath, isForAll: boolean): Promise<Package[]> {
    const own = this.project.owning(dir.absolute);
    const named = optionValues(args, MEMBER_FLAG).map((name) => name.replace(/^\.\//, ''));
    if (named.length === 0 && !isForAll && !args.some((arg) => ALL_MEMBERS.test(arg))) return [own];
    const members = (await this.project.packages()).filter((pkg) => pkg.dir.relative !== own.dir.relative);
    const chosen = members.filter((pkg) => named.includes(pkg.dir.relative) || named.includes(pkg.name));
    return chosen.length > 0 ? chosen : members;
  }

  private async script(pkg: Package, script: Script, args: string[], from: Position, depth: number): Promise<void> {
    const { name, ecosystem } = script;
    const key = (one: Script): string => `${one.ecosystem} ${one.name} ${one.text}`;
    if (from.scripts.some((one) => key(one) === key(script))) return;
    const make = ecosystem === 'make' ? makeVariables(pkg, name, from.env) : undefined;
    const at = { ...from, dir: pkg.dir, env: { ...make?.exported, ...from.env }, scripts: [...from.scripts, script] };
    const siblings = scriptsOf(pkg, ecosystem);
    // What runs with it although its text does not say so: npm's hooks, Make's prerequisites.
    const implied = make ? script.runner.alsoRuns(pkg, name) : ecosystem === 'npm' ? [`pre${name}`, `post${name}`] : [];
    for (const other of siblings.filter((one) => implied.includes(one.name))) {
      await this.script(pkg, other, [], at, depth + 1);
    }
    const text = make?.expand(script.text) ?? script.text.replace(/ @(?:no_)?additional_args\b/g, '');

    const withArgs = text.replace(ecosystem === 'composer' ? /$/gm : /$/, () => ` ${quoted(args)}`);
    await this.text(withArgs, at, depth + 1, ecosystem !== 'npm');
  }
}

const quoted = (words: string[]): string => words.map((word) => `'${word.replaceAll("'", `'"'"'`)}'`).join(' ');

/** Reads what a command would run. Nothing is run to find out, so it knows only what the scripts plainly say. */
export async function callsOf(app: App, { program, args, cwd }: Command): Promise<ProgramCall[]> {
  if (!app.workspace.find(cwd.absolute)) return [];
  const walk = new Walk(app);
  await walk.command([program, ...args], { launchers: [], dir: cwd, env: {}, scripts: [], isRelayed: false }, 0);
  return walk.calls;
}
