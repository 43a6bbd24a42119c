import { randomUUID } from 'node:crypto';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { textOf } from '../../../core/files.ts';
import { isObject, stringEntries, strings, tryParseJson, type JsonObject } from '../../../core/json.ts';
import { download, DownloadError, urlUnder } from '../download.ts';

const FORMAT = 1;
const AT_ONCE = 12;
const MAX_CHARS = 40_000_000;

/** The files of one version of a guide, as far as they are downloaded. An interrupted download goes on where it was. */
export class GuideCopy {
  readonly files: Map<string, string>;
  /** Files that the guide names and the source does not have. */
  readonly missing: Set<string>;
  /** The day of the first download. */
  readonly date: string;
  changed = false;
  private size = 0;

  /** A cache that is damaged, or in another format, counts as empty. */
  constructor(
    private readonly cacheFile: string,
    private readonly baseUrl: string,
  ) {
    const stored = tryParseJson(textOf(cacheFile, MAX_CHARS * 4) ?? '');
    const { files, missing, date }: JsonObject = isObject(stored) && stored.version === FORMAT ? stored : {};
    this.files = new Map(Object.entries(stringEntries(files)));
    this.missing = new Set(strings(missing));
    this.date = typeof date === 'string' ? date : new Date().toISOString().slice(0, 10);
  }

  urlOf(file: string): string {
    return urlUnder(this.baseUrl, file);
  }

  /** The text of a file at the source, not yet kept. */
  async read(file: string, signal: AbortSignal): Promise<string> {
    const url = this.urlOf(file);
    const text = await download(url, signal);
    // A proxy's or a hotspot's page must not be cached as the manual. Examples may well be HTML.
    if (/\.(?:md|rst)$/.test(file) && /^\s*<(?:!doctype|html)|\0/i.test(text)) {
      throw new DownloadError(url, 'sent something other than documentation');
    }
    this.size += text.length;
    if (this.size > MAX_CHARS) throw new DownloadError(url, 'takes the guide beyond 40 MB');
    return text;
  }

  keep(file: string, text: string | undefined): void {
    if (text === undefined) this.missing.add(file);
    else this.files.set(file, text);
    this.changed = true;
  }

  /** Downloads those that are not here yet, and stops at the first failure other than a 404. */
  async fetch(files: string[], signal: AbortSignal): Promise<void> {
    const isNew = (file: string): boolean => !this.files.has(file) && !this.missing.has(file);
    const waiting = [...new Set(files)].filter((file) => isNew(file) && /^\w[\w./-]*$/.test(file));
    const failures: unknown[] = [];
    const work = async (): Promise<void> => {
      for (let file = waiting.shift(); file && failures.length === 0; file = waiting.shift()) {
        try {
          this.keep(file, await this.read(file, signal));
        } catch (error) {
          if (error instanceof DownloadError && error.status === 404) this.keep(file, undefined);
          else failures.push(error);
        }
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    if (failures.length > 0) throw failures[0];
  }

  async save(): Promise<void> {
    const { date, files, missing, cacheFile } = this;
    const temporary = `${cacheFile}.${randomUUID()}.tmp`;
    await mkdir(path.dirname(cacheFile), { recursive: true });
    await writeFile(
      temporary,
      JSON.stringify({ version: FORMAT, date, missing: [...missing], files: Object.fromEntries(files) }),
    );
    await rename(temporary, cacheFile);
    this.changed = false;
  }
}
