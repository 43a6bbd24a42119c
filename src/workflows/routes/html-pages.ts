import path from 'node:path';
import { sourceFiles } from '../../core/source-files.ts';
import type { Survey } from './survey.ts';

export function htmlFiles(survey: Survey, folder: string): string[] {
  const found = survey.pkg.workspace.find(folder, survey.pkg.dir);
  return [...(found ? sourceFiles(survey.pkg.workspace, found) : [])].filter(
    (file) => /\.html?$/.test(file) && !/(?:^|\/)\./.test(file),
  );
}

export function addHtmlPage(survey: Survey, folder: string, file: string, urlPath: string): void {
  survey.addPage({ path: urlPath.replace(/\/index\.html$/, '/'), ...survey.locate(path.posix.join(folder, file)) });
}
