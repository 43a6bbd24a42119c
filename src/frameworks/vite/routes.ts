import path from 'node:path';
import type { RouteReader } from '../../project/abilities/routes.ts';
import { htmlFiles, addHtmlPage } from '../../workflows/routes/html-pages.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { Survey } from '../../workflows/routes/survey.ts';

/** The HTML entries of a bundled app. */
const htmlEntries: RouteReader = {
  name: 'html',
  isFallback: true,
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const root = survey.text(survey.setting('vite', 'root'), 'root') ?? '.';
      const folder = path.isAbsolute(root) ? path.relative(pkg.dir.absolute, root) : root;
      const base = survey.text(survey.setting('vite', 'base'), 'base') ?? '';
      const files = htmlFiles(survey, folder).filter(
        (file) => !/^tests?\//.test(file) && !pkg.workspace.kinds.isOutput(path.join(pkg.dir.absolute, folder), file),
      );
      const packages = files
        .map(path.posix.dirname)
        .filter((inner) => inner !== '.' && pkg.has(`${folder}/${inner}/package.json`));
      for (const file of files.filter((name) => !packages.some((inner) => name.startsWith(`${inner}/`)))) {
        addHtmlPage(survey, folder, file, joinPath(base.startsWith('/') ? base : '', file.replace(/^public\//, '')));
      }
    }),
};

export default [htmlEntries];
