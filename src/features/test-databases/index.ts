import { codeigniterDatabases } from '../codeigniter/test-databases.ts';
import { djangoDatabases } from '../django/test-databases.ts';
import { laravelDatabases } from '../laravel/test-isolation.ts';
import { knexDatabases } from '../node/knex-databases.ts';
import { nodeDatabases } from '../node/test-databases.ts';
import { railsDatabases } from '../rails/test-databases.ts';
import { symfonyDatabases } from '../symfony/test-databases.ts';
import type { TestDatabases } from './framework.ts';

/** A knexfile is read last, with the variables that `nodeDatabases` may have changed. */
export const FRAMEWORKS: TestDatabases[] = [
  laravelDatabases,
  codeigniterDatabases,
  symfonyDatabases,
  djangoDatabases,
  railsDatabases,
  nodeDatabases,
  knexDatabases,
];
