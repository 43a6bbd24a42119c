import type { RouteReader } from '../../project/abilities/routes.ts';
import { htmlFiles, addHtmlPage } from '../../workflows/routes/html-pages.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { Survey } from '../../workflows/routes/survey.ts';
import { siteFolder } from './index.ts';

const staticPages: RouteReader = {
  name: 'static',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const folder = siteFolder(pkg) ?? '.';
      for (const file of htmlFiles(survey, folder)) addHtmlPage(survey, folder, file, joinPath(file));
    }),
};

export default [staticPages];
