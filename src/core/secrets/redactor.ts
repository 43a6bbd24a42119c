import { BoundedMap } from '../bounded-map.ts';
import { FileKinds } from '../file-kinds.ts';
import { isObject } from '../json.ts';
import { EnvSecrets, secretsAmong } from './env-secrets.ts';
import { MASK, OUTPUT_RULES, SECRET_FIELD, TOKEN_RULES } from './patterns.ts';

const SHORTEST_SECRET = 8;
/** Defaults that are no secret, and whose masking would wreck ordinary code: Sail ships `DB_PASSWORD=password`. */
const PLACEHOLDER =
  /^(?:password|postgres|changeme|localhost|undefined|development|production|\$\{?\w+\}?|-----.*-----)$/i;

/** `source` is the text of the user's files, where only real secrets are masked; `output` is all else. */
export type TextKind = 'source' | 'output';

export interface Masker {
  text(text: string): string;
  /** Masks every string in a JSON value. */
  data<Value>(value: Value): Value;
}

/** Also masks a secret's start where a reply clipped it: `sk-abcdefgh…`. */
function maskValue(text: string, secret: string): string {
  const start = secret.slice(0, SHORTEST_SECRET);
  if (!text.includes(start)) return text;
  const pieces = text.replaceAll(secret, MASK).split('…');
  const maskEnd = (piece: string): string => {
    const at = piece.lastIndexOf(start);
    return at >= 0 && secret.startsWith(piece.slice(at)) ? piece.slice(0, at) + MASK : piece;
  };
  return pieces.map((piece, index) => (index < pieces.length - 1 ? maskEnd(piece) : piece)).join('…');
}

/** A secret as it is, and as it stands in JSON, a URL and a form's body. */
export function spellingsOf(secret: string): string[] {
  const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed()), inForm];
}

export class Redactor {
  private readonly envFiles: EnvSecrets;
  private readonly learned = new BoundedMap<string, true>(1000);

  constructor(root: string, kinds = new FileKinds()) {
    this.envFiles = new EnvSecrets(root, kinds);
    const variables = Object.entries(process.env).map(([key, value = '']) => ({ key, value }));
    for (const secret of secretsAmong(variables.filter(({ key }) => !key.startsWith('GIT_CONFIG_'))))
      this.learn(secret);
  }

  /** Masks this value from now on: a password typed into a form, say. */
  learn(secret: string): void {
    this.learned.set(secret, true);
  }

  /** Reads the env files once, to mask any number of texts. */
  masker(kind: TextKind = 'output'): Masker {
    const secrets = [...this.envFiles.current(), ...this.learned.keys()].filter(
      (secret) => secret.length >= SHORTEST_SECRET && !PLACEHOLDER.test(secret),
    );
    const longestFirst = [...new Set(secrets.flatMap(spellingsOf))].toSorted((a, b) => b.length - a.length);
    const rules = kind === 'source' ? TOKEN_RULES : [...TOKEN_RULES, ...OUTPUT_RULES];
    const text = (input: string): string =>
      longestFirst.reduce(
        maskValue,
        rules.reduce((masked, rule) => rule(masked), input),
      );
    const data = (value: unknown, key = ''): unknown => {
      if (typeof value === 'string') return value && SECRET_FIELD.test(key) ? MASK : text(value).toWellFormed();
      if (Array.isArray(value)) return value.map((item) => data(item, key));
      if (!isObject(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [text(name), data(item, name)]));
    };
    return { text, data: <Value>(value: Value) => data(value) as Value };
  }
}
