import path from 'node:path';
import { findBrowser } from '../../browser/playwright/find-browser.ts';
import { BrowserHost } from '../../browser/playwright/host.ts';
import type { App } from '../../core/app.ts';
import { distFile } from '../../core/dist.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import { strings } from '../../core/json.ts';
import { firstLineOf } from '../../core/runner/own-programs.ts';
import { findOnPath, managerFolders, programNotFound, searchPath } from '../../core/runner/programs.ts';
import type { Settings } from '../../core/settings/definitions.ts';
import { listed, oneLine } from '../../core/text.ts';
import { Project } from '../../project/project.ts';
import { lacksEnvFile, lacksInstall } from '../../project/unprepared.ts';
import { COMPOSE_NAMES } from '../../servers/containers/compose/files.ts';
import { CLIENTS } from '../init/clients.ts';

/** `problem`: something that this workspace needs does not work. `note`: worth knowing, and nothing more. */
export interface Finding {
  state: 'ok' | 'note' | 'problem';
  topic: string;
  text: string;
}

const OPTIONAL_PROGRAMS = { git: 'the git tools need it', docker: 'only the docker tools need it' };

/** Turns a ToolError, which names its own fix, into a problem. */
export async function examined(topic: string, look: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await look();
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return [{ state: 'problem', topic, text: messageOf(error) }];
  }
}

/** Really opens a page: a browser can be present and still not start. */
export async function browserFindings({ browserPath, browserEndpoint }: Settings): Promise<Finding[]> {
  if (browserEndpoint)
    return [{ state: 'note', topic: 'browser', text: '--browser-endpoint is set; it was not tried' }];
  const executable = await findBrowser(browserPath);
  const downloadDir = (): Promise<string> => Promise.reject(new ToolError('A blank page downloads nothing.'));
  const browser = new BrowserHost({ browserPath: executable, headed: false, downloadDir });
  try {
    await browser.openPage();
  } finally {
    await browser.close();
  }
  return [{ state: 'ok', topic: 'browser', text: `${executable} starts and opens a page` }];
}

/** `whenMissing` is given for a program that the workspace can do without. */
function programFinding(program: string, whenMissing?: string, firstFolders: string[] = []): Finding {
  const state = whenMissing ? 'note' : 'problem';
  const file = findOnPath(program, [...firstFolders, ...searchPath()]);
  if (!file) {
    const text = whenMissing ? `not found; ${whenMissing}` : programNotFound(program, searchPath()).message;
    return { state, topic: program, text };
  }
  // Only a shell can start Windows' shims.
  if (/\.(?:cmd|bat)$/i.test(file)) return { state: 'ok', topic: program, text: file };
  const version = firstLineOf([file, program === 'go' ? 'version' : '--version']);
  if (version === undefined) return { state, topic: program, text: `${file} does not run. Install it again.` };
  return { state: 'ok', topic: program, text: `${oneLine(version, 40)} (${file})` };
}

export async function projectFindings(app: App): Promise<Finding[]> {
  const packages = await app.use(Project).packages();
  const stacks = new Set(packages.flatMap((pkg) => pkg.stacks.map(({ stack }) => stack.name)));
  const about = stacks.size > 0 ? listed([...stacks]) : 'no known kind of project; the browser tools work on any URL';
  const findings: Finding[] = [
    { state: stacks.size > 0 ? 'ok' : 'note', topic: 'workspace', text: `${app.workspace.root.absolute}: ${about}` },
  ];
  const managers = new Set(packages.flatMap((pkg) => pkg.ecosystems.flatMap((each) => each.manager?.(pkg).name ?? [])));
  if (managers.has('composer')) managers.add('php');
  const hasCompose = packages.some((pkg) => pkg.first(...COMPOSE_NAMES));
  for (const program of managers) {
    const mayRunInContainer = hasCompose && (program === 'php' || program === 'composer');
    findings.push(
      programFinding(
        program,
        mayRunInContainer ? 'it may run in a compose service' : undefined,
        managerFolders(app.workspace),
      ),
    );
  }
  const bare = packages.filter(lacksInstall).map((pkg) => pkg.name);
  if (bare.length > 0) {
    const text = `not installed for ${listed(bare)}. Run \`web-dev-mcp call prepare_project\`.`;
    findings.push({ state: 'note', topic: 'dependencies', text });
  }
  const unset = packages.filter(lacksEnvFile);
  if (unset.length > 0) {
    const text = `${listed(unset.map((pkg) => pkg.name))}: only the example. Run \`web-dev-mcp call prepare_project\`.`;
    findings.push({ state: 'note', topic: '.env', text });
  }
  return findings;
}

export function optionalProgramFindings(): Finding[] {
  return Object.entries(OPTIONAL_PROGRAMS).map(([program, use]) => programFinding(program, use));
}

/** The clients that have an entry for this server, and whether what it starts is still there. */
export function clientFindings(root: string): Finding[] {
  const findings = CLIENTS.flatMap((client) => {
    const files = new Set([...(client.projectFile ? [path.join(root, client.projectFile)] : []), client.userFile()]);
    return [...files].flatMap((file): Finding[] => {
      try {
        const entry = client.format.entryIn(textOf(file) ?? '', file);
        if (!entry) return [];
        const script = strings(entry.args).find((arg) => path.basename(arg) === path.basename(distFile('cli.js')));
        const gone = strings([entry.command, script]).find((each) => path.isAbsolute(each) && !statOf(each));
        if (!gone) return [{ state: 'ok', topic: client.name, text: file }];
        const fix = `web-dev-mcp init ${client.name}${client.projectFile && file === client.userFile() ? ' --global' : ''}`;
        return [
          { state: 'problem', topic: client.name, text: `${file} starts ${gone}, which is gone. Run \`${fix}\`.` },
        ];
      } catch (error) {
        return [{ state: 'note', topic: client.name, text: messageOf(error) }];
      }
    });
  });
  if (findings.length > 0) return findings;
  return [
    { state: 'note', topic: 'clients', text: 'none has an entry named web-dev-mcp. Run `web-dev-mcp init CLIENT`.' },
  ];
}
