import type { App } from '../../core/app.ts';
import { roleOf } from '../../core/file-roles.ts';
import { counted, listed } from '../../core/text.ts';
import { Frameworks } from '../../project/framework.ts';

/** What is known about a file that is about to change, or has. */
export interface FileFacts {
  path: string;
  text: string;
  /** The files that use it, tests apart. */
  dependants: string[];
}

const WIDELY_USED = 8;
const ROUTE = /\b(\w+)\.(?:get|post|put|patch|delete)\(\s*['"]\//g;

type Rule = (file: FileFacts, servers: string[]) => string | false;

const RULES: Rule[] = [
  ({ dependants }) => dependants.length >= WIDELY_USED && `is used by ${counted(dependants.length, 'file')}`,
  ({ path, text }) =>
    (roleOf(path) === 'generated' || /@generated|\bdo not edit\b/i.test(text.slice(0, 400))) &&
    'is generated, so an edit by hand will be overwritten',
  ({ path }) => roleOf(path) === 'migration' && 'is a migration: a database that has run it will not run it again',
  ({ path, text }) =>
    (path.endsWith('.prisma') ||
      /\(models\.Model\)|extends Model\b|< ApplicationRecord|\b(?:pg|mysql|sqlite)Table\(/.test(text)) &&
    'describes stored data: a new or changed field needs a migration',
  ({ text }) => /^['"]use server['"]/m.test(text) && 'holds server actions, which anyone can call with any arguments',
  ({ path, text }, servers) =>
    (/(?:^|\/)(?:api\/|routes\/api\.|route\.[jt]s$|\+server\.)/.test(path) ||
      [...text.matchAll(ROUTE)].some(([, on = '']) => ['app', 'router', ...servers].includes(on))) &&
    roleOf(path) === 'code' &&
    'is part of an HTTP API, whose callers the import graph does not show',
  ({ path }) =>
    /(?:^|[/_.-])(?:auth(?!or)|login|password|permission)|Auth(?!or)|Login|Password|Permission|Policy|Guard/.test(
      path,
    ) &&
    roleOf(path) === 'code' &&
    'deals with sign-in or permissions, by its name',
  ({ text }) => {
    const reads = text.matchAll(
      /(?:\b(?:process|import\.meta)\.env\.|(?:env\(|environ(?:\.get\(|\[))['"])([A-Z][A-Z0-9_]{3,})/g,
    );
    const names = [...new Set([...reads].flatMap((match) => match[1] ?? []))].filter((name) => name !== 'NODE_ENV');
    return names.length > 0 && `depends on the environment (${listed(names, 4)})`;
  },
];

/** One sentence on what to be careful of in this file, or none. */
export function risksOf(app: App, file: FileFacts): string[] {
  // Code often calls its server after the framework.
  const servers = app.use(Frameworks).facts(({ name, target }) => (target === 'backend' ? name : undefined));
  const risks = roleOf(file.path) === 'test' ? [] : RULES.flatMap((rule) => rule(file, servers) || []);
  return risks.length > 0 ? [`${file.path} ${risks.join('; ')}`] : [];
}
