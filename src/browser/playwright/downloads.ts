import { rm, stat, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import type { Download, Page } from 'playwright-core';
import { codeOf, messageOf } from '../../core/errors.ts';
import type { Release } from './holds.ts';
import { ignore, type Session } from './session.ts';

const START_WAIT_MS = 2000;
const MAX_NAME = 100;

/** Saves what a page downloads, and says where. */
export class Downloads {
  private expected: Release | undefined;

  constructor(
    page: Page,
    private readonly session: Session,
    private readonly folder: () => Promise<string>,
  ) {
    page.on('download', (download) => void this.save(download));
    // A navigation that turns into a download is cancelled a moment before the download is announced.
    session.cdp.on('Network.responseReceived', ({ type, response }) => {
      const disposition = Object.entries(response.headers).find(([name]) => /^content-disposition$/i.test(name))?.[1];
      if (
        type === 'Document' &&
        (/^attachment/i.test(disposition ?? '') || /csv|zip|octet-stream/.test(response.mimeType))
      ) {
        this.expect();
      }
    });
  }

  expect(): void {
    const earlier = this.expected;
    this.expected = this.session.holds.add('a download', { limitMs: START_WAIT_MS });
    earlier?.();
  }

  async save(download: Download): Promise<void> {
    const name = safeFileName(download.suggestedFilename());
    const release = this.session.holds.add(`download of ${name}`);
    this.expected?.();
    let path: string | undefined;
    try {
      const failure = await download.failure();
      if (failure) throw new Error(failure);
      path = await this.reserve(name);
      await download.saveAs(path);
      this.session.notice('download', `downloaded ${name} (${(await stat(path)).size} bytes) to ${path}`);
    } catch (error) {
      if (path) await rm(path, { force: true }).catch(ignore);
      this.session.notice('download', `download of ${name} failed: ${messageOf(error).replace(/\n[^]*/, '')}`);
    }
    release();
    await download.delete().catch(ignore);
  }

  /** Never takes the place of an earlier file. */
  private async reserve(name: string): Promise<string> {
    const folder = await this.folder();
    const { name: stem, ext } = parse(name);
    for (let copy = 1; ; copy++) {
      const path = join(folder, copy === 1 ? name : `${stem}-${copy}${ext}`);
      try {
        await writeFile(path, '', { flag: 'wx' });
        return path;
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
      }
    }
  }
}

/** The name is the page's choice, so it must not lead out of the folder or hide in it. */
function safeFileName(suggested: string): string {
  const name = suggested.slice(-MAX_NAME).replace(/[\\/:*?"<>|\x00-\x1f]/g, '_');
  return name.replace(/^[. ]+/, '') || 'download';
}
