import path from 'node:path';
import { sourceFiles } from '../../core/source-files.ts';
import { siteFolder } from './index.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import type { RouteReader } from '../../project/abilities/routes.ts';
import { Survey } from '../../workflows/routes/survey.ts';

function htmlFiles(survey: Survey, folder: string): string[] {
  const found = survey.pkg.workspace.find(folder, survey.pkg.dir);
  return [...(found ? sourceFiles(survey.pkg.workspace, found) : [])].filter(
    (file) => /\.html?$/.test(file) && !/(?:^|\/)\./.test(file),
  );
}

function addPage(survey: Survey, folder: string, file: string, urlPath: string): void {
  survey.addPage({ path: urlPath.replace(/\/index\.html$/, '/'), ...survey.locate(path.posix.join(folder, file)) });
}

export const staticPages: RouteReader = {
  name: 'static',
  applies: (pkg) => pkg.uses('static'),
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const folder = siteFolder(pkg) ?? '.';
      for (const file of htmlFiles(survey, folder)) addPage(survey, folder, file, joinPath(file));
    }),
};

/** The HTML entries of a bundled app. */
export const htmlEntries: RouteReader = {
  name: 'html',
  isFallback: true,
  applies: (pkg) => pkg.uses('vite', 'cra'),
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
        addPage(survey, folder, file, joinPath(base.startsWith('/') ? base : '', file.replace(/^public\//, '')));
      }
    }),
};
