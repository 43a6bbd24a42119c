import type { DatabaseLogin, Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { phpRecipe } from '../php/image.ts';

function database({ engine, port, name, password }: DatabaseLogin): Record<string, string> {
  const driver = engine === 'postgres' ? { DBDriver: 'Postgre', charset: 'utf8' } : { DBDriver: 'MySQLi' };
  const settings = { ...driver, hostname: engine, port, database: name, username: name, password };
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [`database_default_${key}`, value]));
}

export default function codeigniterRecipe(pkg: Package): Recipe {
  return phpRecipe(pkg, {
    stack: 'codeigniter',
    env: 'CI_ENVIRONMENT=production',
    extensions: ['intl', 'mysqli', 'pgsql'],
    ignore: ['writable/*/*'],
    notes: ['It needs app_baseURL in its environment.'],
    service: { environment: (port) => ({ app_baseURL: `http://localhost:${port}/` }), database, ignoresEnvFile: true },
  });
}
