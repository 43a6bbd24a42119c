import path from 'node:path';
import { Router } from 'express';
import type { App } from '../../core/app.ts';
import { entriesOf, statOf } from '../../core/files.ts';
import { escaped } from '../../core/markup.ts';
import type { Store } from '../../core/store.ts';
import { destinationOf, isInside } from '../../core/workspace.ts';
import { Refusal } from './refusal.ts';

const FOLDER = 'reports';
const MAX_LISTED = 200;

// A report holds text from the pages under test. The sandbox gives it an origin of its own, so it cannot reach /mcp.
const HEADERS = {
  'Content-Security-Policy': "sandbox allow-scripts allow-downloads allow-popups; default-src data: 'unsafe-inline'",
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

function indexPage(store: Store): string {
  const link = (...names: string[]): string =>
    `<a href="/${FOLDER}/${escaped(names.map(encodeURIComponent).join('/'))}">${escaped(names.at(-1) ?? '')}</a>`;
  const rows = store
    .list(FOLDER)
    .slice(0, MAX_LISTED)
    .map((name) => {
      const files = entriesOf(path.join(store.path(FOLDER).absolute, name)).filter((entry) => entry.isFile());
      const links = files.map((file) => link(name, file.name));
      return `<li>${links.length > 0 ? `${escaped(name)}: ${links.join(', ')}` : link(name)}</li>`;
    });
  const list = rows.length > 0 ? `<ul>${rows.join('\n')}</ul>` : '<p>None yet: ui_end_session writes them.</p>';
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>UI reports</title>
<body style="font: 16px/1.6 system-ui; margin: 2rem"><h1>UI reports, newest first</h1>${list}</body></html>`;
}

/** The reports of recorded UI runs, and a page that lists them. */
export function reportRoutes({ store, workspace }: App): Router {
  return Router()
    .use(async (_request, _response, next) => {
      // Right after start-up, older reports may still be on their way.
      await store.moveOutPrivateFiles().catch(() => {});
      next();
    })
    .get('/', (_request, response) => {
      response.set(HEADERS).send(indexPage(store));
    })
    .get('/*names', (request, response) => {
      const folder = store.path(FOLDER);
      const wanted = path.join(folder.absolute, ...request.params.names);
      // Links are followed on the file's side only, so that a linked folder cannot stand in for the reports.
      const home = path.join(destinationOf(workspace.stateFolder), FOLDER);
      if (!statOf(wanted)?.isFile() || !isInside(home, destinationOf(wanted))) {
        throw new Refusal(404, `There is no such report. /${FOLDER} lists them.`);
      }
      response.sendFile(wanted, { headers: HEADERS, dotfiles: 'allow', cacheControl: false });
    });
}
