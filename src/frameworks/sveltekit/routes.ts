import path from 'node:path';
import { grouped } from '../../core/grouped.ts';
import type { RouteReader } from '../../project/abilities/routes.ts';
import { field } from '../../source/syntax/evaluation/values.ts';
import { exportsOf } from '../../source/syntax/module-shape.ts';
import { findAll, nameOf } from '../../source/syntax/walk.ts';
import { fromBrackets, isGroup, joinPath } from '../../workflows/routes/route-path.ts';
import { Survey } from '../../workflows/routes/survey.ts';

/** A setting under `kit` in svelte.config, or given to the Vite plugin. */
function kitSetting(survey: Survey, ...keys: string[]): string | undefined {
  const source = survey.source(survey.pkg.matching(/^vite\.config\./) ?? '');
  const plugin =
    source && findAll(source.program, 'CallExpression').find(({ callee }) => nameOf(callee) === 'sveltekit');
  const options = source && plugin?.arguments[0] && survey.evaluator.valueAt({ source, node: plugin.arguments[0] });
  return survey.text(keys.reduce(field, options) ?? survey.setting('svelte', 'kit', ...keys), keys.join('.'));
}

function segmentOf(folder: string): string {
  const unescaped = folder.replace(/\[[xu]\+([\da-f]{2,4})\]/gi, (_escape, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
  // A rest parameter also matches nothing.
  return isGroup(folder) ? '' : fromBrackets(unescaped).replace(/\*\w+$/, '$&?');
}

const svelteKit: RouteReader = {
  name: 'sveltekit',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const root = kitSetting(survey, 'files', 'routes') ?? 'src/routes';
      const base = kitSetting(survey, 'paths', 'base') ?? '';
      for (const [folder, inside] of grouped(survey.filesUnder(root).toSorted(), (file) => path.posix.dirname(file))) {
        const files = inside.map((file) => `${root}/${file}`);
        const routePath = joinPath(base, ...(folder === '.' ? [] : folder.split('/').map(segmentOf)));
        const named = (pattern: RegExp): string | undefined => files.find((file) => pattern.test(path.basename(file)));
        const server = named(/^\+page\.server\.[jt]s$/);
        const page = named(/^\+page(?:@.*)?\.(?:svelte|svx|md)$/) ?? named(/^\+page\.[jt]s$/) ?? server;
        const layout = named(/^\+layout(?:@.*)?\.svelte$/) ?? named(/^\+layout(?:\.server)?\.[jt]s$/);
        const endpoint = named(/^\+server\.[jt]s$/);
        const serverSource = server && survey.source(server);
        const hasActions = serverSource && exportsOf(serverSource).some(({ name }) => name === 'actions');
        if (page)
          survey.add({
            path: routePath,
            methods: hasActions ? ['GET', 'POST'] : ['GET'],
            kind: 'page',
            ...survey.locate(page),
          });
        if (layout) survey.addLayout({ path: routePath, ...survey.locate(layout) });
        if (endpoint) survey.addHandlerFile(routePath, endpoint);
      }
    }),
};

export default [svelteKit];
