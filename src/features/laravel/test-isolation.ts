import type { Command } from '../../core/runner/command.ts';
import { sourceFiles } from '../../core/source-files.ts';
import type { Package } from '../project/package.ts';
import { UNCACHED } from './boot.ts';

const EMPTIES_DATABASE =
  /^(?!\s*(?:\/\/|#|\*)).*\b(?:(?:Lazily)?RefreshDatabase|DatabaseMigrations|DatabaseTruncation)\b/m;

function testsEmptyDatabase(pkg: Package): boolean {
  const files = [...sourceFiles(pkg.workspace, pkg.workspace.resolve('tests', pkg.dir))].filter((file) =>
    file.endsWith('.php'),
  );
  return files.some((file) => EMPTIES_DATABASE.test(pkg.text(`tests/${file}`) ?? ''));
}

/**
 * Keeps tests away from the development database. A cached config, or a variable that is already set, would win over
 * phpunit.xml; and some versions of the skeleton name no test database at all.
 */
export function testIsolation(pkg: Package, phpunitXml: string): { env: Command['env']; notes: string[] } {
  const active = phpunitXml.replace(/<!--[^]*?-->/g, '');
  const named = [...active.matchAll(/<(?:env|server)\s[^>]*\bname=["'](\w+)["']/g)].map(([, name = '']) => name);
  const env = { ...Object.fromEntries(named.map((name) => [name, undefined])), ...UNCACHED };
  const isOwnConnection =
    named.includes('DB_CONNECTION') && !/"DB_CONNECTION"\s+value="(?:sqlite|mysql|mariadb|pgsql|sqlsrv)"/.test(active);
  const hasOwnDatabase = named.includes('DB_DATABASE') || isOwnConnection || pkg.has('.env.testing');
  if (hasOwnDatabase || !testsEmptyDatabase(pkg)) return { env, notes: [] };
  return {
    env: { ...env, DB_CONNECTION: 'sqlite', DB_DATABASE: ':memory:', DB_URL: '', DATABASE_URL: '' },
    notes: [
      'The tests ran on SQLite in memory: phpunit.xml names no DB_DATABASE, so they would have emptied the development database.',
    ],
  };
}
