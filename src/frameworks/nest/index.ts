import { typeScriptError } from '../../errors/logs/compilers.ts';
import { byDependency, type Framework } from '../../project/framework.ts';
import { loggedRounds, RoundsBuildCheck, type RoundMarks } from '../../servers/build-rounds.ts';

const ROUNDS: RoundMarks = {
  begins: /Starting (?:incremental )?compilation/,
  ends: /Found \d+ errors?\. Watching/,
  failed: /Found [1-9]/,
  formats: [typeScriptError],
};

export const nest: Framework = {
  name: 'nest',
  title: 'NestJS',
  versions: '>=10 <13',
  target: 'backend',
  detect: byDependency('@nestjs/core'),
  programs: ['nest'],
  supersedes: ['express', 'fastify'],
  dev: {
    startedBy: /(?<![\w/.:-])nest +start\b/,
    wraps: ['express', 'fastify'],
    needsRestart: true,
    crash: /Found [1-9]\d* errors?\. Watching/,
    logFormats: ROUNDS.formats,
    buildCheck: (server, app) => new RoundsBuildCheck(server, app, loggedRounds(server, ROUNDS)),
  },
  routes: () => import('./routes.ts'),
  limits: [
    'Its build is read from `nest start --watch` with tsc, so not with the SWC or a bundler as its builder.',
    'Routes that Swagger and other libraries add are not listed.',
  ],
};
