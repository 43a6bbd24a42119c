import { esbuildError } from '../../errors/logs/compilers.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import { byDependency, type Framework } from '../../project/framework.ts';
import { loggedRounds, RoundsBuildCheck, type RoundMarks } from '../../servers/build-rounds.ts';

const ROUNDS: RoundMarks = {
  begins: /Changes detected\. Rebuilding/,
  ends: /Application bundle generation (?:complete|failed)/,
  failed: /failed/,
  formats: [esbuildError],
  // esbuild stumbles over what Angular's compiler has made of a broken file, and counts the lines of that.
  sift(errors) {
    const coded = errors.filter(({ message }) => /^(?:TS|NG)-?\d+: /.test(message));
    const isInScript = ({ frames }: LoggedError): boolean => frames[0]?.location.endsWith('.ts') ?? false;
    return errors.filter((error) => coded.length === 0 || coded.includes(error) || !isInScript(error));
  },
};

export const angular: Framework = {
  name: 'angular',
  title: 'Angular',
  versions: '>=19 <23',
  target: 'frontend',
  detect: byDependency('@angular/core'),
  buildFolders: ['.angular'],
  programs: ['ng', 'ngc'],
  readsTsconfigPaths: true,
  templatePath: /\btemplateUrl: *['"`]([^'"`]+)/,
  dev: {
    startedBy: /(?<![\w/.:-])ng +(?:serve|dev|s)\b/,
    // Its server-side rendering is an Express app, which it runs itself.
    wraps: ['express'],
    portArgs: (port) => ['--port', String(port)],
    announcement: /Local: +(https?:\/\/\S+)/,
    logFormats: ROUNDS.formats,
    buildCheck: (server, app) => new RoundsBuildCheck(server, app, loggedRounds(server, ROUNDS)),
  },
  errors: { generatedNames: /_Template(?:_|$)/, libraryUrls: /\/\.angular\/cache\// },
  routes: () => import('./routes.ts'),
  checkers: () => import('./checkers.ts'),
  templateChecker: 'ngc',
  messages: {
    advice: [/\s*Find more at https:\S+/],
    reword: (message) => /^ERROR (\w*Error\b[^]*)/.exec(message)?.[1],
  },
  inPage: { scoping: [/\[_ng(?:content|host)-[\w-]+\]/g], toolingRequests: [/\/@ng\/component\b/] },
  limits: [
    'Its build is read from the output of `ng serve` with the application builder, so not from a server that you started without `exec`.',
  ],
};
