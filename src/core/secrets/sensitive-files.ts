const TEMPLATE = /\.(?:example|sample|template|dist)$/;
const ENV_FILE = /^\.env(?:rc|[.-].+)?$|\.env$|^\.dev\.vars$/;
const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte|php|py|rb|go|rs|css|html|md)$/;
const KEY_OR_CREDENTIALS =
  /\.(?:pem|key|p12|pfx|jks|keystore|ppk)$|^id_(?:rsa|dsa|ecdsa|ed25519)$|^secrets\.|^\.(?:npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials)$|^auth\.json$/;
const CREDENTIAL_DATA = /credentials|service-?account.*\.json$/;
const SECRET_FOLDER = /(?:^|\/)(?:\.ssh|\.aws|\.gnupg|\.web-dev-mcp\/(?:logins|backups))\/|(?:^|\/)\.git\/config$/;

export function isEnvFile(name: string): boolean {
  return ENV_FILE.test(name.toLowerCase()) && !TEMPLATE.test(name.toLowerCase());
}

/** A file of named logins, whose values are worth knowing when they turn up elsewhere. */
export function isLoginFile(name: string): boolean {
  return /^(?:auth\.json|\.netrc|\.git-credentials|(?:secrets|.*credentials|.*service-?account.*)\.(?:json|ya?ml|toml))$/i.test(
    name,
  );
}

/** By its workspace-relative path: env files, keys, credentials and `secrets.*`, but not their templates. */
export function isSensitiveFile(relative: string): boolean {
  const path = relative.toLowerCase();
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (TEMPLATE.test(name)) return false;
  if (isEnvFile(name) || KEY_OR_CREDENTIALS.test(name) || SECRET_FOLDER.test(path)) return true;
  return CREDENTIAL_DATA.test(name) && !CODE.test(name);
}
