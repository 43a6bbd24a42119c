// What a variable's or field's name says about its value.

const SECRET_WORD =
  /(?:^|_)(?:SECRETS?|PASSWORD|PASSWD|PASSPHRASE|PASS|PWD|TOKEN|KEYS?|APIKEY|CREDENTIALS?|SALT|DSN)(?:_|$)|(?:SECRET|PASSWORD|TOKEN|(?:ACCESS|SECRET|PRIVATE)KEY)$|_(?:PW|PAT|SK|PEPPER|AUTH_IDENT)$/;
const NOT_THE_SECRET_ITSELF =
  /^(?:OLD)?PWD$|_(?:URL|URI|PATH|FILE|DIR|NAME|TTL|TYPE|LENGTH|EXPIRY|EXPIRES_IN|PREFIX|HEADER|ENV_VAR)$/;
const CREDENTIAL =
  /(?:SECRETS?|PASSWORD|PASSWD|PASSPHRASE|TOKEN|(?:^|_)(?:PASS|PWD?|PAT|SALT|PEPPER|IDENT)|(?:API|APP|ACCESS|SECRET|PRIVATE|MASTER|SIGNING|ENCRYPTION|JWT|LICENSE)_?KEYS?)(?:_(?:\d+|BASE|DEV|PROD|PRODUCTION|STAGING|TEST|LIVE|LOCAL|OLD|NEW))?$/;
const MAY_BE_SECRET = /(?:^|_)(?:AUTH|AUTHORIZATION|BEARER|JWT|COOKIE|SIG|SIGNATURE|HMAC|LICENSE|CREDS|AUTH_HEADER)$/;
const PUBLIC = /^(?:VITE|REACT_APP|VUE_APP|GATSBY|MIX|STORYBOOK|NG_APP)_|(?:^|_)(?:PUBLIC|PUBLISHABLE)_/;

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toUpperCase();
}

/** `STRIPE_SECRET_KEY`, `database.default.password` and `apiKey` are; `TOKEN_TTL` and `KEYBOARD` are not. */
export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return SECRET_WORD.test(words) && !NOT_THE_SECRET_ITSELF.test(words);
}

/** Its value is a secret whatever it looks like: `DB_PASSWORD`, but not `STORAGE_KEY` or `PASSWORD_RESET_ROUTE`. */
export function isCredentialName(name: string): boolean {
  return isSecretName(name) && CREDENTIAL.test(wordsOf(name));
}

/** Its value is a secret if it looks like one. */
export function maySuggestSecret(name: string): boolean {
  return isSecretName(name) || MAY_BE_SECRET.test(wordsOf(name));
}

/** A bundler hands it to every visitor. One that calls itself a secret all the same is taken at its word. */
export function isPublicName(name: string): boolean {
  const words = wordsOf(name);
  return PUBLIC.test(words) && !/SECRET|PASSW|PRIVATE|SERVICE_ROLE/.test(words);
}
