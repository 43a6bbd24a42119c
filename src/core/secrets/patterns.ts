import { isSecretName } from './names.ts';
import { isStock, wordsIn } from './plain-values.ts';

export const MASK = '[REDACTED]';

/** `source` is the text of the user's files, where only real secrets are masked; `output` is all else. */
export type TextKind = 'source' | 'output';

/** A mask for each line, so that those below keep their numbers. */
export function maskedLines(secret: string): string {
  return secret.replace(/[^\r\n]+/g, MASK);
}

/** A masked file looks cleaned. The note joins the heading, so that what follows is still the file or the diff. */
export function withMaskNote(reply: string): string {
  if (!reply.includes(MASK)) return reply;
  return reply.replace(/$/m, ` (where a secret shows as ${MASK}, the file itself still holds the real value)`);
}

const FIELD = String.raw`[\w-]{0,30}(?:password|passwd|secret|api[_-]?key|(?:access|refresh|auth|id|session|remember)[_-]?token)(?:[_-]?(?:confirm\w{0,6}|hash|digest))?|token`;
const HEADER = '(?:proxy-)?authorization|(?:set-)?cookie|x-(?:api-key|auth-token|[cx]srf-token)';

/** A key whose value is masked wherever it stands in a reply's data. */
export const SECRET_FIELD = new RegExp(`^(?:${FIELD}|${HEADER})$`, 'i');

type Rule = (text: string, kind: TextKind) => string;

/** Masks the match, but for its first group. */
const keepingLabel = (pattern: RegExp): Rule => {
  return (text) => text.replace(pattern, `$1${MASK}`);
};

const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=(?:\s|\\[rn]){0,20}[\w+/:-]{10})(?:[\w+/=:,\s\\]|-(?!----)){0,20000}(?:-----END [A-Z ]{0,30}-----)?/g;
const TOKENS = [
  /()(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*/g,
  /()\b(?:[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{36})/g,
  /()(?<![\w-])(?:sk-(?=[a-z-]{0,20}[A-Z0-9])[\w-]{32,}|xox[abeprs]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|SG\.[\w-]{20,}\.[\w-]{20,})/g,
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/(?:\w{1,20}\/){2,3}|discord(?:app)?\.com\/api\/webhooks\/\d{1,25}\/|api\.telegram\.org\/bot\d{1,15}:)[\w-]{16,}/g,
];
/** What docs and templates put in a token's place: `sk_test_xxxxxxxxxxxxxxxx`, `xoxb-your-bot-token`. */
const SAMPLE_TOKEN = /[_-]your[_-][a-z_-]{1,60}$|(?:^|[_-])x{12,}$|EXAMPLE$/i;

/** A password in a URL, unless the code puts one there from a variable. */
const URL_LOGIN =
  /(:\/\/([^\s:/@'"`]{0,100}):)(?![$<{*]|%(?![\dA-F]{2})|#\{)([^\s/'"`]{1,200})(?=@([\w[][\w.-]{0,100}))/g;
const NO_REAL_HOST =
  /^(?:[\w[-]+|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal|(?:.*\.)?(?:example\.\w+|test|localhost))$/;

export function maskUrlPasswords(text: string, kind: TextKind): string {
  return text.replace(URL_LOGIN, (login, label: string, user: string, password: string, host: string) => {
    const isDefault = isStock(password) || (password === user && wordsIn(user) !== undefined);
    return kind === 'source' && isDefault && NO_REAL_HOST.test(host) ? login : label + MASK;
  });
}

function maskBasicLogins(text: string, kind: TextKind): string {
  return text.replace(/\b(Basic )([A-Za-z\d+/]{6,2000}={0,2})/g, (header, label: string, encoded: string) => {
    const [, password] = /^[^\p{C}\uFFFD:]*:([^\p{C}\uFFFD]*)$/u.exec(Buffer.from(encoded, 'base64').toString()) ?? [];
    const isWord = /^[A-Z]?[a-z]+$/.test(encoded);
    return password === undefined || isWord || (kind === 'source' && password && isStock(password))
      ? header
      : label + MASK;
  });
}

/** Shapes that are a secret wherever they stand, source code included. */
export const TOKEN_RULES: Rule[] = [
  (text) => text.replace(PRIVATE_KEY, maskedLines),
  ...TOKENS.map(
    (pattern): Rule =>
      (text, kind) =>
        text.replace(pattern, (token, label: string) =>
          kind === 'source' && SAMPLE_TOKEN.test(token.slice(label.length)) ? token : label + MASK,
        ),
  ),
  maskBasicLogins,
];

const ASSIGNMENT = /(?<![\w$.])([A-Z][A-Z0-9_]{2,80})=(?![$={<])("[^"\n]*"|'[^'\n]*'|[^\s"'&]+)/g;

const HEADER_LINE = new RegExp(String.raw`^([ \t<>]{0,20}(?:${HEADER}): )([^\n]+)`, 'gim');
const COOKIE_ATTRIBUTE =
  /^ ?(?:secure|httponly|partitioned|(?:domain|path|samesite|max-age)=[\w./-]{0,100}|expires=\w{3}, [\w :-]{11,22} GMT)\r?$/i;

/** A cookie's name and attributes say why a browser did not keep or send it, so only its value goes. */
function maskedHeader(label: string, value: string): string {
  const name = /set-cookie/i.test(label) ? /^[\w.-]{1,60}=(?=[^=;\s])/.exec(value)?.[0] : undefined;
  if (!name) return MASK;
  const attributes = value.split(';').slice(1);
  return [name + MASK, ...attributes.map((part) => (COOKIE_ATTRIBUTE.test(part) ? part : ` ${MASK}`))].join(';');
}

/** Shapes that are a secret in what programs print and send, and ordinary text in a source file. */
export const OUTPUT_RULES: Rule[] = [
  (text) => text.replace(ASSIGNMENT, (match, name: string) => (isSecretName(name) ? `${name}=${MASK}` : match)),
  (text) => text.replace(HEADER_LINE, (_, label: string, value: string) => label + maskedHeader(label, value)),
  keepingLabel(new RegExp(String.raw`("(?:${FIELD}|${HEADER})": ?")(?:[^"\\\n]|\\.)+`, 'gi')),
  keepingLabel(new RegExp(String.raw`(\\"(?:${FIELD}|${HEADER})\\": ?\\")[^"\\\n]+`, 'gi')),
  keepingLabel(new RegExp(String.raw`(\b(?:authorization|cookie): ')[^'\n]+`, 'gi')),
  keepingLabel(new RegExp(String.raw`((?:^|[?&\s])(?:${FIELD})=)(?![{"'$=>])[^&\s"']+`, 'gim')),
  keepingLabel(new RegExp(String.raw`(; name="(?:${FIELD})"\s{1,4})[^\s]+`, 'gi')),
  keepingLabel(/(\bBearer )(?=[a-zA-Z]{0,40}[\d._~+/-])[\w.~+/-]{12,}=*/g),
];
