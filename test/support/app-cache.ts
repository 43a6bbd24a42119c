import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { userEnvironment } from './client.ts';
import { writeFiles, type Files } from './files.ts';

// Imports no test runner, because the benchmark uses it too.

/** A command, or files to write. */
export type Step = string[] | Files;

const CACHE = path.join(fs.realpathSync(tmpdir()), 'web-dev-mcp-apps');

/** Runs a program as a user would, and fails with its output if it fails. */
export async function run(cwd: string, [program, ...args]: string[], env: object = {}) {
  const { stdout } = await execa(program, args, {
    cwd,
    env: { ...userEnvironment(), ...env },
    extendEnv: false,
    stdin: 'ignore',
  });
  return stdout;
}

/** Carries out the steps once in an empty folder, usually a generator and an install, and keeps the result. Never edit it. */
export async function prepared(name: string, steps: Step[]) {
  const folder = path.join(
    CACHE,
    `${name}-${createHash('sha1').update(JSON.stringify(steps)).digest('hex').slice(0, 10)}`,
  );
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(CACHE, { recursive: true });
  const scratch = fs.mkdtempSync(`${folder}.`);
  const draft = path.join(scratch, name);
  fs.mkdirSync(draft);
  try {
    for (const step of steps) {
      if (Array.isArray(step)) await run(draft, step);
      else writeFiles(draft, step);
    }
    // Another test file may have been quicker.
    if (!fs.existsSync(folder)) fs.renameSync(draft, folder);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  return folder;
}

/** Installed packages are hard-linked, which is quick; what installers rewrite in place is copied. */
export function copyTree(from: string, to: string, installed = false) {
  fs.mkdirSync(to, { recursive: true });
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    const inVendor = path.basename(from) === 'vendor' && entry.name !== 'composer';
    if (entry.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), target);
    else if (entry.isDirectory()) {
      if (!entry.name.startsWith('.vite'))
        copyTree(source, target, installed || inVendor || entry.name === 'node_modules');
    } else if (installed && !entry.name.startsWith('.')) fs.linkSync(source, target);
    else fs.copyFileSync(source, target);
  }
}

/** What create-vite makes, installed, with any further packages. */
export function viteApp(template = 'react-ts', packages: string[] = []) {
  return prepared(`vite-${template}`, [
    ['npx', '--yes', 'create-vite@9.4.1', '.', '--template', template, '--no-interactive', '--no-immediate'],
    ['npm', 'install', ...packages],
  ]);
}
