/** What a file is for, by its path alone. `FileKinds` tells what it is written in. */
export type FileRole =
  'code' | 'test' | 'style' | 'config' | 'migration' | 'translation' | 'docs' | 'data' | 'generated';

const TEST =
  /(?:^|\/)(?:tests?|__tests__|specs?|e2e|cypress)\/|[._-](?:test|spec|cy)\.\w+$|(?:^|\/)(?:test_[^/]*|tests|conftest)\.py$|Test\.php$/;

/** The first match decides. */
const ROLES: [FileRole, RegExp][] = [
  [
    'generated',
    /^(?:dist|build|out|target|coverage)\/|(?:^|\/)(?:dist|_*generated_*)\/|\.(?:gen|generated|pb)\.\w+$|\.snap$/,
  ],
  ['test', TEST],
  [
    'translation',
    /(?:^|\/)(?:locales?|lang|language|i18n|intl|translations|messages)\/.*\.(?:json|ya?ml|php)$|\.(?:pot?|xlf)$/i,
  ],
  ['migration', /(?:^|\/)(?:migrations?|migrate)\//i],
  ['docs', /\.(?:mdx?|rst|txt|adoc)$|(?:^|\/)(?:LICENSE|CHANGELOG)$/],
  ['style', /\.(?:css|s[ac]ss|less|styl)$/],
  [
    'config',
    /(?:^|\/)(?:\.[^/]+|[^/]*config[^/]*\.json|[^/]+\.config\.\w+|(?:package|composer)\.json|Dockerfile[^/]*|Makefile)$/,
  ],
  ['config', /(?<!-lock)\.(?:ya?ml|toml|ini|conf|neon|cfg)$|\.xml\.dist$/],
  ['data', /\.(?:jsonc?|csv|tsv|xml|svg|d\.ts)$/],
];

const NOT_WORTH_READING =
  /\.(?:png|jpe?g|gif|webp|avif|ico|bmp|pdf|zip|gz|tgz|tar|woff2?|[ot]tf|eot|mp[34o]|webm|wav|ogg|wasm|so|dll|exe|jar|phar|pyc|sqlite3?|db|map|log|lockb?|sum|tsbuildinfo|min\.(?:js|css))$|-lock\.(?:json|yaml)$/i;

export function roleOf(file: string): FileRole {
  return ROLES.find(([, pattern]) => pattern.test(file))?.[0] ?? 'code';
}

/** A file of test cases, as against their helpers and fixtures. */
export function isTestSuite(file: string): boolean {
  const isSupport =
    /(?:^|\/)(?:helpers?|support|fixtures?|__mocks__)\/|(?:setup|helpers?|utils?|TestCase|conftest|__init__)\.\w+$/i.test(
      file,
    );
  return (
    roleOf(file) === 'test' &&
    /\.(?:[cm]?[jt]sx?|php|py|rb|go|rs)$/.test(file) &&
    (!isSupport || /\.(?:test|spec)\./.test(file))
  );
}

/** False for media, archives, lockfiles, logs and minified code. */
export function isWorthReading(file: string): boolean {
  return !NOT_WORTH_READING.test(file);
}

/** What a file is called: `Cart` for `Cart.test.tsx`, and the folder's name for `login/route.ts`. */
export function titleOf(file: string): string {
  const parts = file.split('/').filter((part) => !/^[[(].*[\])]$/.test(part));
  const name = (parts.at(-1) ?? '').replace(/(?<=.)\..*$/, '');
  const isGeneric = /^\+?(?:index|page|route|server|mod|__init__)$/.test(name);
  return isGeneric ? (parts.at(-2) ?? name) : name;
}
