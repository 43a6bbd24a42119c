import type { Framework } from '../../project/framework.ts';
import { prismaReason } from './prisma-message.ts';

/** What holds for any Node app and its database libraries. */
export const node: Framework = {
  name: 'node',
  commands: {
    erasing: [
      /\bprisma +(?:migrate +reset|db +push\b.*--(?:force-reset|accept-data-loss))/,
      /\b(?:knex|sequelize(?:-cli)?|typeorm[\w-]*|mikro-orm|ace)\b.* (?:migrat\w+:(?:rollback|down|revert|fresh|refresh|reset)|db:(?:drop|wipe|truncate|migrate:undo|seed:undo)|schema:(?:drop|fresh))\b/,
    ],
  },
  messages: {
    reword: prismaReason,
    unprepared:
      /@prisma\/client did not initialize|Cannot find module '\.prisma\/client|does not exist in the current database|Can't reach database server|Environment variable not found: |\bMissingSecret\b|\w_URL (?:environment variable )?is not (?:set|defined)/,
  },
  probe: () => import('./attach-probe.ts'),
  setup: () => import('./setup.ts'),
  databases: () => import('./databases.ts'),
  testDatabases: () => import('./knex-databases.ts'),
};
