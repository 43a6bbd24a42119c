// Holds the order of the layers, and forbids circles of folders at every depth. Imports of types count.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseSync, Visitor } from 'oxc-parser';

/** Each imports only those after it. */
const SERVER =
  'bin cli mcp tools toolkit frameworks workflows browser servers errors project source core protocol'.split(' ');
/** The code that runs in a page shares only the protocol with the server. */
const PAGE = ['bridge', 'frameworks/*/page', 'page', 'protocol'];

const layerOf = (file) => (/^frameworks\/[^/]+\/page\//.test(file) ? 'frameworks/*/page' : file.split('/')[0]);

function specifiersIn(file, text) {
  const specifiers = [];
  const take = ({ source }) => typeof source?.value === 'string' && specifiers.push(source.value);
  new Visitor({
    ImportDeclaration: take,
    ImportExpression: take,
    ExportAllDeclaration: take,
    ExportNamedDeclaration: take,
    TSImportType: take,
  }).visit(parseSync(file, text).program);
  return specifiers.filter((specifier) => specifier.startsWith('.'));
}

function importsUnder(root) {
  const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.ts'));
  return files.flatMap((name) => {
    const from = name.replaceAll(path.sep, '/');
    return specifiersIn(from, readFileSync(path.join(root, from), 'utf8'))
      .map((specifier) => ({ from, to: path.posix.join(from, '..', specifier) }))
      .filter(({ to }) => !to.startsWith('../'));
  });
}

function isInOrder({ from, to }) {
  const [importer, imported] = [from, to].map(layerOf);
  return [SERVER, PAGE].some((order) => order.includes(importer) && order.indexOf(importer) <= order.indexOf(imported));
}

/** The two sibling folders that an import leads from and to. A folder's own files may use its subfolders, and they them. */
function crossing({ from, to }) {
  const [one, other] = [from, to].map((file) => file.split('/').slice(0, -1));
  const depth = one.findIndex((name, index) => name !== other[index]);
  return depth >= 0 && depth < other.length && [one, other].map((parts) => parts.slice(0, depth + 1).join('/'));
}

function circles(imports) {
  const crossings = imports.flatMap((one) => (crossing(one) ? { ...one, folders: crossing(one) } : []));
  const used = new Map(crossings.map(({ folders }) => [folders[0], new Set()]));
  for (const { folders } of crossings) used.get(folders[0]).add(folders[1]);
  const leadsBack = ([start, next]) => {
    const reached = new Set([next]);
    for (const folder of reached) for (const other of used.get(folder) ?? []) reached.add(other);
    return reached.has(start);
  };
  return crossings.filter(({ folders }) => leadsBack(folders));
}

const imports = importsUnder(process.argv[2] ?? fileURLToPath(new URL('../src', import.meta.url)));
const faults = [
  ...imports
    .filter((one) => !isInOrder(one))
    .map(({ from, to }) => `${from} imports ${to}, against the order of the layers`),
  ...circles(imports.filter(isInOrder)).map(
    ({ from, to, folders }) => `${from} imports ${to}, in a circle: ${folders[1]} leads back to ${folders[0]}`,
  ),
];
for (const fault of new Set(faults)) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
