import { z } from 'zod';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { tryParseJson } from '../../../core/json.ts';
import { oneLine } from '../../../core/text.ts';
import { quote, type Answer, type Passage, type Question } from '../answer.ts';
import { download, DownloadError, urlUnder } from '../download.ts';
import { htmlText } from '../formats/html.ts';
import { rank } from '../rank.ts';
import type { Section } from '../section.ts';
import { keyTerms } from '../terms.ts';
import { supportByKey, supportByQuery, type BrowserSupport } from './browser-support.ts';

export interface MdnAnswer extends Omit<Answer, 'unmatched'> {
  support: BrowserSupport[];
  /** Why MDN's part of the answer is missing or short. */
  problem?: string;
}

const RELATED = 4;
const QUERY_BYTES = 200;
const NOT_CONTENT = /^(?:see_also|specifications|browser_compatibility|try_it|formal_syntax)$/;

const hit = z.object({ title: z.string(), mdn_url: z.string().regex(/^\/[^\s?#]+$/), summary: z.string().default('') });
const searchReply = z.object({ documents: z.array(hit) });
const pagePart = z.object({
  id: z.string().nullish(),
  title: z.string().nullish(),
  isH3: z.boolean().nullish(),
  content: z.string().nullish(),
  query: z.string().nullish(),
});
const pageReply = z.object({
  doc: z.object({
    browserCompat: z.array(z.string()).nullish(),
    body: z.array(z.object({ type: z.string(), value: pagePart })),
  }),
});

type Hit = z.infer<typeof hit>;
type Page = z.infer<typeof pageReply>['doc'];

/** Whole words, since MDN refuses a longer query. */
function withinLimit(query: string): string {
  const { read } = new TextEncoder().encodeInto(query, new Uint8Array(QUERY_BYTES));
  return read < query.length ? query.slice(0, read).replace(/\s+\S*$/, '') : query;
}

async function ask<Reply>(url: string, shape: z.ZodType<Reply>, call: Call): Promise<Reply> {
  const reply = shape.safeParse(tryParseJson(await download(url, call.signal)));
  if (reply.success) return reply.data;
  throw new DownloadError(url, "sent a malformed reply, not MDN's JSON");
}

function sectionsOf({ body }: Page, title: string, url: string): Section[] {
  let parent: string[] = [];
  return body.flatMap(({ type, value }) => {
    const own = value.title ? [htmlText(value.title)] : [];
    if (!value.isH3) parent = own;
    if (type !== 'prose' || NOT_CONTENT.test(value.id ?? '')) return [];
    const trail = [title, ...(value.isH3 ? parent : []), ...own];
    return [{ file: url, line: 1, trail, text: htmlText(value.content ?? ''), anchor: value.id ?? undefined }];
  });
}

/** The sections on what the query asks beyond the page's title; failing that, the introduction and the syntax. */
async function passagesOf(sections: Section[], title: string, question: Question): Promise<Passage[]> {
  const named = keyTerms(title);
  const rest = question.query.split(/\s+/).filter((word) => !keyTerms(word).every((term) => named.includes(term)));
  const asked = (await rank(sections, rest.join(' '))).slice(0, 2).map(({ section }) => section);
  const basics = sections.filter(({ anchor }, index) => index === 0 || anchor === 'syntax');
  // The introduction is quoted alone: all other sections lie under it.
  const nested = sections.slice(1);
  const chosen = [...new Set([...asked, ...basics])];
  return quote(chosen, nested, question, ({ file, anchor }) => (anchor ? `${file}#${anchor}` : file));
}

async function readPage(best: Hit, url: string, question: Question, call: Call): Promise<Omit<MdnAnswer, 'related'>> {
  const summary = [{ title: best.title, source: url, text: oneLine(best.summary, 600) }];
  try {
    const { doc } = await ask(`${url}/index.json`, pageReply, call);
    const key = doc.browserCompat?.[0] ?? doc.body.find(({ type }) => type === 'browser_compatibility')?.value.query;
    const support = key ? await supportByKey(key) : undefined;
    const results = await passagesOf(sectionsOf(doc, best.title, url), best.title, question);
    return { results: results.length > 0 ? results : summary, support: support ? [support] : [] };
  } catch (error) {
    if (!(error instanceof DownloadError)) throw error;
    return {
      results: summary,
      support: await supportByQuery(best.title, 1),
      problem: `Only the summary: ${error.message}`,
    };
  }
}

/** MDN's best page for a query, with browser support. When MDN fails, web-features answers alone. */
export async function searchMdn(app: App, question: Question, call: Call): Promise<MdnAnswer> {
  const base = app.settings.mdnUrl;
  const parameters = new URLSearchParams({ q: withinLimit(question.query), locale: 'en-US' }).toString();
  try {
    const [best, ...others] = (await ask(urlUnder(base, `api/v1/search?${parameters}`), searchReply, call)).documents;
    if (!best) return { results: [], related: [], support: await supportByQuery(question.query, question.limit) };
    const related = others.slice(0, RELATED).map(({ title, mdn_url }) => ({ title, source: urlUnder(base, mdn_url) }));
    return { ...(await readPage(best, urlUnder(base, best.mdn_url), question, call)), related };
  } catch (error) {
    if (!(error instanceof DownloadError)) throw error;
    const problem = `MDN is unavailable: ${error.message}`;
    const support = await supportByQuery(question.query, question.limit);
    if (support.length > 0) return { results: [], related: [], support, problem: `${problem} From offline data only:` };
    throw new ToolError(
      `${problem} The offline data has no such feature. Try again later, or give only the feature's name.`,
    );
  }
}
