import { readFileSync } from 'node:fs';

export function checkNodeVersion() {
  const range = JSON.parse(readFileSync('package.json', 'utf8')).engines.node;
  const version = process.versions.node;
  if (range.split('||').some((clause) => satisfies(version, clause.trim()))) return;
  throw new Error(
    `this is Node ${version}, and web-dev-mcp needs ${range}. Get a current one from https://nodejs.org.`,
  );
}

/** The semver package is not installed yet, so this knows only the two forms that "engines" uses. */
function satisfies(version, clause) {
  const match = /^(\^|>=)(\d+(?:\.\d+){0,2})$/.exec(clause);
  if (!match) throw new Error(`cannot read "${clause}" in engines.node of package.json. Write it as ^x.y or >=x.y.`);
  const [, operator, minimum] = match;
  const recentEnough = version.localeCompare(minimum, 'en', { numeric: true }) >= 0;
  return recentEnough && (operator === '>=' || parseInt(version) === parseInt(minimum));
}
