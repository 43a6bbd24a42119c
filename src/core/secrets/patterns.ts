export const MASK = '[REDACTED]';

const SECRET_WORD =
  /(?:^|_)(?:SECRETS?|PASSWORD|PASSWD|PASSPHRASE|PASS|PWD|TOKEN|KEYS?|APIKEY|CREDENTIALS?|SALT|DSN)(?:_|$)|(?:SECRET|PASSWORD|TOKEN)$/;
const NOT_THE_SECRET_ITSELF =
  /^(?:OLD)?PWD$|_(?:URL|URI|PATH|FILE|DIR|NAME|TTL|TYPE|LENGTH|EXPIRY|EXPIRES_IN|PREFIX|HEADER)$/;

/** `STRIPE_SECRET_KEY`, `database.default.password` and `apiKey` are; `TOKEN_TTL` and `KEYBOARD` are not. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toUpperCase();
  return SECRET_WORD.test(words) && !NOT_THE_SECRET_ITSELF.test(words);
}

const FIELD = String.raw`[\w-]{0,30}(?:password|passwd|secret|api[_-]?key|(?:access|refresh|auth|id|session)[_-]?token)(?:[_-]?confirm\w{0,6})?|token`;
const HEADER = '(?:proxy-)?authorization|(?:set-)?cookie|x-(?:api-key|auth-token|[cx]srf-token)';

/** A key whose value is masked wherever it stands in a reply's data. */
export const SECRET_FIELD = new RegExp(`^(?:${FIELD}|${HEADER})$`, 'i');

type Rule = (text: string) => string;

/** Masks the match, but for its first group. */
const keepingLabel = (pattern: RegExp): Rule => {
  return (text) => text.replace(pattern, `$1${MASK}`);
};

/** Shapes that are a secret wherever they stand, source code included. */
export const TOKEN_RULES: Rule[] = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=(?:\s|\\[rn]){0,20}[\w+/:-]{10})(?:[\w+/=:,\s\\]|-(?!----))*(?:-----END [A-Z ]{0,30}-----)?/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*/g,
  /()\b(?:[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{36})/g,
  /()(?<![\w-])(?:sk-(?=[a-z-]{0,20}[A-Z0-9])[\w-]{32,}|xox[abeprs]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|SG\.[\w-]{20,}\.[\w-]{20,})/g,
  // A password in a URL, unless the code puts one there from a variable.
  /(:\/\/[^\s:/@'"`]{0,100}:)(?![$<{%*])[^\s/'"`]{1,200}(?=@[\w[])/g,
].map(keepingLabel);

const ASSIGNMENT = /(?<![\w$.])([A-Z][A-Z0-9_]{2,80})=(?![$={<])("[^"\n]*"|'[^'\n]*'|[^\s"'&]+)/g;

/** Shapes that are a secret in what programs print and send, and ordinary text in a source file. */
export const OUTPUT_RULES: Rule[] = [
  (text) => text.replace(ASSIGNMENT, (match, name: string) => (isSecretName(name) ? `${name}=${MASK}` : match)),
  keepingLabel(new RegExp(String.raw`^([ \t<>]{0,20}(?:${HEADER}): )[^\n]+`, 'gim')),
  keepingLabel(new RegExp(String.raw`("(?:${FIELD}|${HEADER})": ?")(?:[^"\\\n]|\\.)+`, 'gi')),
  keepingLabel(new RegExp(String.raw`(\\"(?:${FIELD}|${HEADER})\\": ?\\")[^"\\\n]+`, 'gi')),
  keepingLabel(new RegExp(String.raw`(\b(?:authorization|cookie): ')[^'\n]+`, 'gi')),
  keepingLabel(new RegExp(String.raw`((?:^|[?&\s])(?:${FIELD})=)(?![{"'$=>])[^&\s"']+`, 'gim')),
  keepingLabel(new RegExp(String.raw`(; name="(?:${FIELD})"\s{1,4})[^\s]+`, 'gi')),
  keepingLabel(/(\bBearer )(?=[a-zA-Z]{0,40}[\d._~+/-])[\w.~+/-]{12,}=*/g),
];
