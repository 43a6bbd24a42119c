import path from 'node:path';
import { messageOf, ToolError } from '../../core/errors.ts';
import { applyConfig } from '../../core/settings/config.ts';
import { DEFINITIONS, flagOf } from '../../core/settings/definitions.ts';
import { readLaunch, type Launch } from '../../core/settings/launch.ts';
import { rootProblem } from '../../core/settings/root.ts';
import { didYouMean, lines } from '../../core/text.ts';
import { Roster } from '../../toolkit/roster.ts';
import { separateFlags, settingOf, takeName, takeSwitches } from '../flags.ts';
import { EXIT, print } from '../terminal.ts';
import { CLIENTS, type Client } from './clients.ts';
import { ConfigFile } from './config-file.ts';
import { entryWith, flagsIn, SERVER_NAME, type ServerEntry } from './entry.ts';

interface Plan {
  client: Client;
  file: string;
  inProject: boolean;
  /** The user's flags and the root. */
  flags: string[][];
}

function clientNamed(given: string | undefined): Client {
  const name = given?.toLowerCase().replace(/[ _]/g, '-');
  const client = CLIENTS.find((each) => [each.name, ...(each.aliases ?? [])].includes(name ?? ''));
  if (client) return client;
  const names = CLIENTS.map((each) => each.name);
  const cause = given === undefined ? 'Name a client.' : `Unknown client "${given}".${didYouMean(given, names)}`;
  throw new ToolError(`${cause} Clients: ${names.join(', ')}.`);
}

/** The client starts the server from some other folder, so paths are made absolute. */
function portableFlags(words: string[], { settings }: Launch): string[][] {
  return separateFlags(words).flags.map((flag) => {
    const setting = settingOf(flag[0] ?? '');
    const value = setting && DEFINITIONS[setting].kind === 'path' ? settings[setting] : undefined;
    return setting && typeof value === 'string' ? [`--${flagOf(setting)}`, value] : flag;
  });
}

function planFor(client: Client, words: string[], isGlobal: boolean): Plan {
  const launch = readLaunch(words, {}, process.cwd());
  const { settings } = applyConfig(launch.settings, undefined);
  new Roster().assertKnownNames(settings);
  if (settings.http) throw new ToolError('init adds a server that the client starts on stdio. Leave out --http.');
  const flags = portableFlags(words, launch);
  const { projectFile } = client;
  // Such a client tells the server which project is open, or starts it there.
  if (isGlobal && projectFile && !settings.root) return { client, file: client.userFile(), inProject: false, flags };

  const root = settings.root ?? process.cwd();
  if (rootProblem(root, settings.root !== undefined)) {
    throw new ToolError(`${root} is not a project's folder. Run this in one, or name it with --root DIR.`);
  }
  const inProject = !isGlobal && projectFile !== undefined;
  const file = inProject ? path.join(root, projectFile) : client.userFile();
  return { client, file, inProject, flags: settings.root ? flags : [['--root', root], ...flags] };
}

/** Gives what it did, or throws with the file as it was. */
function addTo({ client, file, flags }: Plan): { outcome: string; entry: ServerEntry } {
  const config = new ConfigFile(file);
  const old = client.format.entryIn(config.text, file);
  if (old && ('url' in old || 'httpUrl' in old)) {
    throw new ToolError(`${file} already has a ${SERVER_NAME} that is reached by URL. Remove or rename that entry.`);
  }
  // Flags that are there already stay: running this again must not drop a --read-only.
  const entry = { ...entryWith(client.type, client.flags ?? [], flagsIn(old), flags), ...client.passing?.(old) };
  const text = client.format.withEntry(config.text, file, entry);
  if (text === config.text) return { outcome: `${SERVER_NAME} is already in ${file}`, entry };
  config.replace(text);
  return { outcome: old ? `Updated ${SERVER_NAME} in ${file}` : `Added ${SERVER_NAME} to ${file}`, entry };
}

export async function run(commandLine: string[]): Promise<number> {
  const { on, rest } = takeSwitches(commandLine, 'print', 'global');
  const { name, before, after } = takeName(rest);
  const client = clientNamed(name);
  const plan = planFor(client, [...before, ...after], on.has('global'));
  if (on.has('print')) {
    await print(`For ${plan.file}:`, process.stderr);
    const entry = { ...entryWith(client.type, client.flags ?? [], plan.flags), ...client.passing?.(undefined) };
    await print(client.format.withEntry('', plan.file, entry).trimEnd());
    return EXIT.ok;
  }
  try {
    const { outcome, entry } = addTo(plan);
    await print(
      lines(
        outcome,
        `  ${[entry.command, ...entry.args].join(' ')}`,
        plan.inProject && "The entry holds this machine's paths: keep it out of version control.",
        entry.args[0]?.split(path.sep).includes('_npx') &&
          "It points into npx's cache, which npm may clear. For a lasting entry, install the package and run this again.",
        client.nextStep,
      ),
    );
    return EXIT.ok;
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    await print(`web-dev-mcp: ${messageOf(error)} Nothing was written.`, process.stderr);
    return EXIT.failed;
  }
}
