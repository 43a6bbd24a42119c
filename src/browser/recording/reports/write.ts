import { readlink, rm, symlink } from 'node:fs/promises';
import path from 'node:path';
import type { App } from '../../../core/app.ts';
import { statOf } from '../../../core/files.ts';
import { isObject } from '../../../core/json.ts';
import type { Workspace } from '../../../core/workspace.ts';
import type { Journal } from '../journal.ts';
import type { Passwords } from '../passwords.ts';
import { summaryOf, type Run } from '../run.ts';
import { htmlReport } from './html.ts';
import { junitReport } from './junit.ts';
import { Literals } from './literals.ts';
import { playwrightTest } from './playwright-test.ts';

export interface Written {
  /** Masked. */
  run: Run;
  reports: Record<'json' | 'html' | 'junit' | 'playwright', string>;
  /** The environment variables that the exported test reads. */
  variables: string[];
}

const RUNS_KEPT = 100;
/** Our own words and names, which must survive a password such as "passed". */
const NOT_FROM_THE_RUN = new Set(['sessionId', 'status', 'kind', 'screenshot', 'startedAt']);
/** Playwright Test matches ".spec" in any case. Vitest and Jest, which would find the file here and choke on it, do not. */
const TEST_FILE = 'replay.Spec.ts';

function masked<Value>(value: Value, mask: (text: string) => string): Value {
  if (typeof value === 'string') return mask(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => masked(item, mask)) as Value;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    NOT_FROM_THE_RUN.has(key) ? item : masked(item, mask),
  ]);
  return Object.fromEntries(entries) as Value;
}

/** Lets the exported test import the project's `@playwright/test` from where it lies. */
async function linkPackages({ root, stateFolder }: Workspace): Promise<void> {
  const [packages, link] = [path.join(root.absolute, 'node_modules'), path.join(stateFolder, 'node_modules')];
  if ((await readlink(link).catch(() => undefined)) === packages) return;
  await rm(link, { force: true });
  await symlink(packages, link, 'junction');
}

export async function writeReports(
  { store, redactor, workspace }: App,
  journal: Journal,
  passwords: Passwords,
  abandoned: string | undefined,
): Promise<Written> {
  const [maskSecrets, maskPasswords] = [redactor.masker().text, passwords.masker()];
  const mask = (text: string): string => maskPasswords(maskSecrets(text)).toWellFormed();
  const run = masked(journal.toRun(abandoned), mask);
  const literals = new Literals(passwords, mask);
  const test = playwrightTest(journal, literals);
  const html = htmlReport(run, journal.pictures);

  const folder = `reports/${run.startedAt.slice(0, 19).replaceAll(':', '-')}-${run.sessionId}`;
  for (const [name, png] of journal.pictures)
    if (!statOf(store.path(`${folder}/${name}`).absolute)) await store.write(`${folder}/${name}`, png);
  const reports = {
    html: (await store.write(`${folder}/report.html`, html)).relative,
    junit: (await store.write(`${folder}/junit.xml`, junitReport(run))).relative,
    playwright: (await store.write(`${folder}/${TEST_FILE}`, test)).relative,
    json: (await store.writeJson(`${folder}/report.json`, { version: 1, summary: summaryOf(run), ...run })).relative,
  };
  // The reports are whole without it, and some file systems have no links.
  await linkPackages(workspace).catch(() => {});
  await store.prune('reports', RUNS_KEPT);
  return { run, reports, variables: literals.variables() };
}
