import { rgPath } from '@vscode/ripgrep';
import { run, viteApp } from '../../test/support/app-cache.ts';
import type { Files } from '../../test/support/files.ts';
import { startOurs } from '../contenders/ours.ts';
import { assertHolds, inTurn, timed } from '../measure.ts';
import { allowanceRow, ratioRow, type Figure, type Row } from '../row.ts';
import { scratchFolder } from '../scratch.ts';

interface Way {
  name: string;
  work(): Promise<string>;
  /** What its output must hold. */
  shows: string;
}

function race(ways: Way[], rounds: number): Promise<Figure[]> {
  return inTurn(ways, { rounds, warmUps: 2 }, (way) => timed(async () => assertHolds(await way.work(), way.shows)));
}

async function commands(): Promise<Row[]> {
  const root = scratchFolder({}, await viteApp());
  const session = await startOurs(root);
  const shell = (command: string) => () => run(root, ['sh', '-c', `${command} && echo passed`]);
  const script = [
    { name: 'ours', work: () => session.call('run_script', { script: 'lint' }), shows: 'exited 0' },
    { name: '`npm run lint`', work: shell('npm run lint'), shows: 'passed' },
  ];
  const check = [
    { name: 'ours', work: () => session.call('run_project_checks', { checks: ['typecheck'] }), shows: 'PASS' },
    { name: '`tsc -b`', work: shell('node_modules/.bin/tsc -b'), shows: 'passed' },
  ];
  return [
    allowanceRow('A script', await race(script, 9), 1.05, 100),
    allowanceRow('A check', await race(check, 9), 1.05, 100),
  ];
}

async function search(): Promise<Row> {
  const filler = 'export function add(a: number, b: number): number {\n  return a + b;\n}\n'.repeat(10);
  const entries = Array.from({ length: 50_000 }, (_, n) => [
    `src/part${n % 500}/file${n}.ts`,
    n % 5000 === 0 ? `${filler}const needleInHay = ${n};\n` : filler,
  ]);
  const root = scratchFolder(Object.fromEntries(entries) as Files);
  const session = await startOurs(root);
  const ways = [
    { name: 'ours', work: () => session.call('search_code', { query: 'needleInHay' }), shows: 'file45000.ts' },
    { name: 'ripgrep', work: () => run(root, [rgPath, '-n', 'needleInHay', '.']), shows: 'file45000.ts' },
  ];
  return ratioRow('`search_code`, 50,000 files', await race(ways, 11), 'ms', 1.3);
}

async function detectionOf(count: number): Promise<Way> {
  const members = Array.from({ length: count }, (_, n) => [
    `packages/app${n}/package.json`,
    { name: `@shop/app${n}`, scripts: { dev: 'vite' }, dependencies: { react: '^19', vite: '^8' } },
  ]);
  const files = { 'package.json': { workspaces: ['packages/*'] }, ...(Object.fromEntries(members) as Files) };
  const session = await startOurs(scratchFolder(files));
  return { name: `${count} packages`, work: () => session.call('detect_workspace'), shows: `${count + 1} packages` };
}

export async function overhead(): Promise<Row[]> {
  const detection = await race([await detectionOf(500), await detectionOf(50)], 15);
  return [...(await commands()), await search(), ratioRow('Detection, 500 packages', detection, 'ms', 10)];
}
