import { readLaunch } from '../../core/settings/launch.ts';
import { counted, lines } from '../../core/text.ts';
import { VERSION } from '../../core/version.ts';
import type { Host } from '../../toolkit/host.ts';
import { takeSwitches } from '../flags.ts';
import { withHost } from '../lifetime.ts';
import { EXIT, print, showProgress } from '../terminal.ts';
import {
  browserFindings,
  clientFindings,
  examined,
  optionalProgramFindings,
  projectFindings,
  type Finding,
} from './findings.ts';
import { ensureBrowser } from './install-browser.ts';

const TOPIC_WIDTH = 15;

async function examine(host: Host, fix: boolean): Promise<Finding[]> {
  const { settings } = host;
  const browser = await examined('browser', async () => {
    if (fix && !settings.browserEndpoint) await ensureBrowser(settings.browserPath);
    showProgress('starting the browser');
    return browserFindings(settings);
  });
  showProgress('looking at the workspace');
  return [
    { state: 'ok', topic: 'web-dev-mcp', text: `${VERSION} on Node ${process.versions.node} (${process.execPath})` },
    ...browser,
    ...(await examined('workspace', () => projectFindings(host.app()))),
    ...host.takeWarnings().map((text) => ({ state: 'note', topic: 'settings', text }) as const),
    ...optionalProgramFindings(),
    ...clientFindings(settings.root ?? process.cwd()),
  ];
}

export function run(commandLine: string[]): Promise<number> {
  const { on, rest } = takeSwitches(commandLine, 'fix');
  return withHost(readLaunch(rest, process.env, process.cwd()), async (host) => {
    const findings = await examine(host, on.has('fix'));
    const problems = findings.filter(({ state }) => state === 'problem').length;
    const rows = findings.map(({ state, topic, text }) => `${state.padEnd(8)}${topic.padEnd(TOPIC_WIDTH)} ${text}`);
    await print(lines(rows, problems > 0 ? `${counted(problems, 'problem')} to fix.` : 'Ready.'));
    return problems > 0 ? EXIT.failed : EXIT.ok;
  });
}
