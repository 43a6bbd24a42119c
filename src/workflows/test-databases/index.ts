import { codeigniterDatabases } from '../../frameworks/codeigniter/test-databases.ts';
import { djangoDatabases } from '../../frameworks/django/test-databases.ts';
import { laravelDatabases } from '../../frameworks/laravel/test-isolation.ts';
import { knexDatabases } from '../../frameworks/node/knex-databases.ts';
import { nodeDatabases } from '../../frameworks/node/test-databases.ts';
import { railsDatabases } from '../../frameworks/rails/test-databases.ts';
import { symfonyDatabases } from '../../frameworks/symfony/test-databases.ts';
import type { TestDatabases } from './framework.ts';

/** A knexfile is read last, with the variables that `nodeDatabases` may have changed. */
export const TEST_DATABASES: TestDatabases[] = [
  laravelDatabases,
  codeigniterDatabases,
  symfonyDatabases,
  djangoDatabases,
  railsDatabases,
  nodeDatabases,
  knexDatabases,
];
