#!/usr/bin/env node
// Does what netlify-cli 26 does without a terminal, with the file SERVICE as the account.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { parseArgs } from 'node:util';
import { parse } from 'smol-toml';

const text = { type: 'string' };
const options = { json: { type: 'boolean' }, prod: { type: 'boolean' }, dir: text, site: text, context: text };
const { values } = parseArgs({ options, allowPositionals: true });
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
const sites = JSON.parse(read(process.env.SERVICE));

let id = values.site ?? process.env.NETLIFY_SITE_ID ?? JSON.parse(read('.netlify/state.json') || '{}').siteId;
if (!sites[id] && values.site) {
  console.error(`Error: Project with name "${id}" not found`);
  process.exit(1);
}
if (!sites[id]) sites[(id = 'auto-created')] = [];
const { build = {} } = parse(read('netlify.toml'));
const context = values.context ?? 'dev';
if (build.command) execSync(build.command, { env: { ...process.env, CONTEXT: context } });
const files = fs
  .readdirSync(values.dir ?? build.publish ?? '.', { recursive: true })
  .filter((file) => !/(?:^|\/)(?:\.(?!well-known)|node_modules)/.test(file));
sites[id].push({ target: values.prod ? 'production' : 'preview', context, files });
fs.writeFileSync(process.env.SERVICE, JSON.stringify(sites));
console.log(
  JSON.stringify({ deploy_url: 'https://1--a.netlify.app', url: values.prod && 'https://a.netlify.app' }, null, 2),
);
