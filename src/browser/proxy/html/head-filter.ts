import type { ScriptPolicy } from './script-policy.ts';
import { tokenAt } from './tokens.ts';

/** Elements of the head whose content holds no tags that count. */
const OPAQUE = new Set(['script', 'style', 'title', 'noscript', 'noframes', 'template']);
const EMPTY = new Set(['meta', 'link', 'base', 'head']);
const LONGEST_TOKEN = 256 * 1024;
const ATTRIBUTE = /([^\s"'=<>/]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/g;

function widenedMeta(tag: string, policy: ScriptPolicy): string {
  if (!/\shttp-equiv\s*=\s*["']?content-security-policy["'\s>]/i.test(tag)) return tag;
  return tag.replace(ATTRIBUTE, (attribute, name: string, double?: string, single?: string, bare?: string) => {
    if (name.toLowerCase() !== 'content') return attribute;
    const given = (double ?? single ?? bare ?? '').replace(/&(?:#0*39|#x0*27|apos);/gi, "'");
    const widened = policy.widen(given);
    return widened === given ? attribute : `${name}="${widened.replaceAll('"', '&quot;')}"`;
  });
}

/** Widens the policies in a head's meta tags as it streams past. It holds back nothing but an unfinished tag. */
export class HeadFilter {
  /** What has not been given back yet. */
  held = '';
  private isPastHead = false;
  /** The opaque element that the text is in. */
  private inside?: string;

  constructor(private readonly policy: ScriptPolicy) {}

  /** Gives the text that can be sent now. */
  push(more: string): string {
    const text = this.held + more;
    let [at, sent] = [0, ''];
    while (!this.isPastHead) {
      const end = this.inside ? this.skipContent(text, at) : at;
      sent += text.slice(at, end);
      at = end;
      const token = this.inside ? undefined : tokenAt(text, at);
      if (!token) break;
      const piece = text.slice(at, token.end);
      sent += token.name === 'meta' ? widenedMeta(piece, this.policy) : piece;
      at = token.end;
      const { kind, name = '' } = token;
      if (OPAQUE.has(name)) this.inside = name;
      else this.isPastHead = kind === 'text' || (kind === 'tag' && !EMPTY.has(name) && !name.startsWith('/'));
    }
    this.isPastHead ||= text.length - at > LONGEST_TOKEN;
    this.held = this.isPastHead ? '' : text.slice(at);
    return this.isPastHead ? sent + text.slice(at) : sent;
  }

  /** Up to the element's end tag, or to what may be the start of it. */
  private skipContent(text: string, at: number): number {
    const rest = text.slice(at);
    const closing = rest.search(new RegExp(`</${this.inside}[\\s/>]`, 'i'));
    if (closing >= 0) this.inside = undefined;
    const end = closing >= 0 ? closing : rest.search(/<(?:\/[a-z]{0,8})?$/i);
    return end < 0 ? text.length : at + end;
  }
}
