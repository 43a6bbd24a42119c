import { basename, dirname } from 'node:path/posix';
import { isWorthReading, roleOf, titleOf, type FileRole } from '../../core/file-roles.ts';
import { clip, counted } from '../../core/text.ts';

export interface ChangedPart {
  path: string;
  state: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Names of definitions. */
  added: string[];
  removed: string[];
  changed: string[];
}

const LONGEST_SUBJECT = 72;
const TYPE_OF_KIND: Partial<Record<FileRole, string>> = {
  test: 'test',
  docs: 'docs',
  config: 'chore',
  generated: 'chore',
};
const PLAIN_FOLDER = /^(?:\.|src|app|apps|lib|packages|resources|js|tests?|docs|\..*|[[(].*)$/;
const TYPE_OF_WORDS: [string, RegExp][] = [
  ['refactor', /^(?:refactor|rename|move|extract|simplify|split)\b/i],
  ['perf', /^(?:speed up|optimi[sz]e)\b/i],
  ['feat', /^(?:add|create|implement|introduce|support|allow)\b/i],
  ['fix', /\b(?:fix\w*|bug|repair|broken|wrong|crash\w*)\b/i],
];

function ownType({ path }: ChangedPart): string | undefined {
  if (path.startsWith('.github/workflows/')) return 'ci';
  return isWorthReading(path) ? TYPE_OF_KIND[roleOf(path)] : 'chore';
}

function typeOf(main: ChangedPart[], intent: string): string {
  const types = new Set(main.map(ownType));
  if (!types.has(undefined)) return (types.size === 1 && [...types][0]) || 'chore';
  const said = TYPE_OF_WORDS.find(([, words]) => words.test(intent))?.[0];
  if (said) return said;
  if (main.some(({ state, added, removed }) => state === 'added' || added.length > removed.length)) return 'feat';
  return main.every(({ state }) => state === 'renamed' || state === 'deleted') ? 'refactor' : 'fix';
}

/** The deepest folder with a telling name that holds every file. */
function scopeOf([first, ...others]: ChangedPart[]): string | undefined {
  const folders = dirname(first?.path ?? '.').split('/');
  const isShared = (index: number): boolean =>
    others.every(({ path }) => path.startsWith(`${folders.slice(0, index + 1).join('/')}/`));
  return folders.findLast((name, index) => isShared(index) && !PLAIN_FOLDER.test(name))?.toLowerCase();
}

function subjectOf(main: ChangedPart[]): string {
  const nameOf = ({ path }: ChangedPart): string => (roleOf(path) === 'code' ? titleOf(path) : basename(path));
  const inState = (state: ChangedPart['state']): ChangedPart[] => main.filter((part) => part.state === state);
  const edited = inState('modified');
  const isTold = ({ added, removed, changed }: ChangedPart): boolean =>
    added.length + removed.length + changed.length > 0;
  const actions: [string, string[]][] = [
    ['add', [...inState('added').map(nameOf), ...edited.flatMap(({ added }) => added)]],
    ['update', edited.flatMap((part) => (isTold(part) ? part.changed : nameOf(part)))],
    ['remove', [...inState('deleted').map(nameOf), ...edited.flatMap(({ removed }) => removed)]],
    ['rename to', inState('renamed').map(nameOf)],
  ];
  const phrase = ([verb, all]: [string, string[]]): string[] => {
    const names = [...new Set(all)];
    const what = names.length <= 2 ? names.join(' and ') : `${names[0]} and ${counted(names.length - 1, 'other')}`;
    return names.length > 0 ? [`${verb} ${what}`] : [];
  };
  return actions.flatMap(phrase).slice(0, 2).join(', ');
}

/** A conventional commit's first line. `intent` is the caller's own account of the change, and may be empty. */
export function commitMessage(parts: ChangedPart[], intent: string): string {
  const product = parts.filter((part) => !ownType(part));
  const main = product.length > 0 ? product : parts;
  const type = typeOf(main, intent.trim());
  const scope = scopeOf(main);
  const said = (intent.trim().split(/\n|\.(?:\s|$)/)[0] ?? '')
    .replace(/^fix:? /i, '')
    .replace(/^\p{Lu}(?=\p{Ll}+\b)/u, (letter) => letter.toLowerCase());
  return clip(`${type}${scope ? `(${scope})` : ''}: ${said || subjectOf(main)}`, LONGEST_SUBJECT);
}
