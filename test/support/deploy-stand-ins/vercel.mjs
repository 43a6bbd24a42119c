#!/usr/bin/env node
// Does what Vercel's CLI 64 and its API do, with the file SERVICE as the account.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import ignore from 'ignore';

const options = {
  yes: { type: 'boolean' },
  prod: { type: 'boolean' },
  cwd: { type: 'string' },
  environment: { type: 'string' },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
const projects = JSON.parse(read(process.env.SERVICE));
process.chdir(values.cwd ?? '.');

const pinned = process.env.VERCEL_ORG_ID && process.env.VERCEL_PROJECT_ID;
let id = pinned || JSON.parse(read('.vercel/project.json') || '{}').projectId;
if (pinned && !projects[id]) {
  console.error('Error: Project not found');
  process.exit(1);
}
if (positionals[0] === 'list') {
  // Without a link, it lists the deployments of every project.
  const all = projects[id] ?? Object.values(projects).flat();
  const wanted = all.filter(({ target }) => target === (values.environment ?? target));
  console.log(wanted.map(() => 'https://site-0000.vercel.app').join('\n'));
} else {
  if (!projects[id] && !values.yes) process.exit(1);
  if (!projects[id]) projects[(id = path.basename(process.cwd()))] = [];
  // It does not read .gitignore, and of env files it knows only these.
  const rules = ignore()
    .add(['.git', '.vercel', '.gitignore', '.env.local', '.env.*.local', 'node_modules'])
    .add(read('.vercelignore'));
  const files = fs
    .readdirSync('.', { recursive: true })
    .filter((file) => !rules.ignores(file) && fs.lstatSync(file).isFile());
  const target = values.prod || projects[id].length === 0 ? 'production' : 'preview';
  projects[id].push({ target, files });
  fs.writeFileSync(process.env.SERVICE, JSON.stringify(projects));
  console.log('https://site-1a2b.vercel.app');
}
