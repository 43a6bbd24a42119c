import { randomBytes } from 'node:crypto';
import { RESERVED_PREFIX, SCRIPT_PATH } from '../../../protocol/reports.ts';

/** Sources by directive. */
type Policy = Map<string, string[]>;

const NONCE = /^'nonce-([\w+/=-]+)'$/i;
/** Next to any of these, a browser ignores 'unsafe-inline'. */
const STRICT_SOURCE = /^'(?:nonce-|sha\d+-|strict-dynamic')/i;

function parse(text: string): Policy {
  const policy: Policy = new Map();
  for (const directive of text.split(';')) {
    const [name, ...sources] = directive.trim().split(/\s+/);
    if (name && !policy.has(name.toLowerCase())) policy.set(name.toLowerCase(), sources);
  }
  return policy;
}

function hasAny(sources: string[], ...wanted: string[]): boolean {
  return sources.some((source) => wanted.includes(source.toLowerCase()));
}

/** Lets our script work under one page's Content Security Policies, adding as little as it can and removing nothing. */
export class ScriptPolicy {
  private chosen?: string;

  constructor(
    private readonly host: string,
    private readonly appOrigin: string,
  ) {}

  /** The page's own if a policy has had one so far, else a fresh one. */
  get nonce(): string {
    return (this.chosen ??= randomBytes(16).toString('base64'));
  }

  /** The value of a header, which may hold several policies. */
  widenAll(header: string): string {
    return header.replace(/[^,\s][^,]*/g, (policy) => this.widen(policy));
  }

  widen(text: string): string {
    const policy = parse(text);
    let isChanged = false;
    /** Adds to the first of these directives that there is. One that fell back on default-src gets its own. */
    const allow = (names: string[], missing: (sources: string[]) => string | false): void => {
      const name = names.find((candidate) => policy.has(candidate));
      const sources = policy.get(name ?? 'default-src');
      const source = sources && missing(sources);
      if (!source) return;
      policy.set(name ?? names.at(-1) ?? '', [...sources.filter((each) => !/^'none'$/i.test(each)), source]);
      isChanged = true;
    };
    const origin = `http://${this.host}`;
    for (const name of policy.keys())
      allow([name], (sources) => hasAny(sources, this.appOrigin) && !hasAny(sources, "'self'", origin) && origin);
    allow(['script-src-elem', 'script-src'], (sources) => this.missingForScript(sources));
    allow(
      ['connect-src'],
      (sources) => !hasAny(sources, "'self'", '*', 'ws:') && `ws://${this.host}${RESERVED_PREFIX}`,
    );
    // A screenshot in a user's tab is drawn through an image.
    allow(['img-src'], (sources) => !hasAny(sources, 'data:') && 'data:');
    return isChanged ? [...policy].map((directive) => directive.flat().join(' ')).join('; ') : text;
  }

  private missingForScript(sources: string[]): string | false {
    // A nonce would switch 'unsafe-inline' off, and with it the page's own scripts.
    if (hasAny(sources, "'unsafe-inline'") && !sources.some((source) => STRICT_SOURCE.test(source)))
      return !hasAny(sources, "'self'", '*', 'http:') && `http://${this.host}${SCRIPT_PATH}`;
    const nonces = sources.flatMap((source) => NONCE.exec(source)?.[1] ?? []);
    this.chosen ??= nonces[0];
    return !nonces.includes(this.nonce) && `'nonce-${this.nonce}'`;
  }
}
