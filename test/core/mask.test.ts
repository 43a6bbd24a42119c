import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { maskEnvFile } from '../../src/core/secrets/env-file.ts';
import { Redactor } from '../../src/core/secrets/redactor.ts';
import { makeProject } from '../support/projects.ts';

const MASK = '[REDACTED]';
const KEY = ['q7Zr', '2Lx9', 'Vb4N', 'k8Tw', '5Hc3'].join('');
const masks = (files) => {
  const redactor = new Redactor(makeProject(files));
  return { output: redactor.masker().text, source: redactor.masker('source').text };
};

describe('a value is masked as the app holds it', () => {
  test.each([
    [String.raw`A_SECRET="Zx81\$kq72"`, 'Zx81$kq72'],
    [String.raw`A_SECRET="Zx81\"kq\\72"`, String.raw`Zx81"kq\72`],
    [String.raw`A_SECRET='Zx81\'kq72'`, "Zx81'kq72"],
    [String.raw`export A_SECRET='Zx81'\''kq72'`, "Zx81'kq72"],
    ['A_SECRET=Zx81$$kq72', 'Zx81$kq72'],
    ['A_TOKEN=my-secret-token', 'my-secret-token'],
    ['A_SECRET=Zx81kq72#old', 'Zx81kq72'],
    ['A_SECRET=Zx81kq72$unset', 'Zx81kq72'],
    ['A_SECRET = `Zx81 kq72` # note', 'Zx81 kq72'],
    ['PART=Zx81\r\nA_SECRET="${PART}-${NONE:-kq72}"\r\n', 'Zx81-kq72'],
    [`A_SECRET="first\n${KEY}\nlast"`, KEY],
    ['# note: "unclosed\nA_SECRET=Zx81kq72\nB="b"', 'Zx81kq72'],
    ['DATABASE_URL=postgres://app:Zx81%40kq72@db/app', 'Zx81@kq72'],
    ['DATABASE_URL=postgres://app:Zx/81@kq72@db/app', 'Zx/81@kq72'],
    ['DB="Server=db;User Id=sa;Password=Zx81kq72;"', 'Zx81kq72'],
    [`ALERTS_WEBHOOK_URL=https://chat.example.com/hooks/${KEY}`, KEY],
    [`ERRORS=https://${KEY}@errors.example.com/7`, KEY],
    [`FEED_URL=https://example.com/feed?a=1&api_key=${KEY}`, KEY],
    [`UPSTREAM_AUTH="Bearer ${KEY}"`, KEY],
  ])('%s', (env, held) => {
    const { output, source } = masks({ '.env': env });
    expect([output(`got ${held}.`), source(`f(${held})`)]).toEqual([`got ${MASK}.`, `f(${MASK})`]);
    expect(maskEnvFile(env)).not.toMatch(/kq|q7Zr/);
    expect(maskEnvFile(env).split('\n')).toHaveLength(env.split('\n').length);
  });

  test('and as any encoder, or two, give it back', () => {
    const hex = (text: string) => text.charCodeAt(0).toString(16);
    const encoder = fc.constantFrom(
      (text: string) => JSON.stringify(text).slice(1, -1).replaceAll('/', '\\/'),
      (text: string) => text.replace(/[&<é"\\]/g, (sign) => `\\u${hex(sign).padStart(4, '0')}`),
      (text: string) => encodeURI(text).replace(/%../g, (escape) => escape.toLowerCase()),
      (text: string) => new URLSearchParams({ '': text }).toString().slice(1),
      (text: string) => text.replaceAll('&', '&amp;').replaceAll("'", '&#039;').replaceAll('"', '&quot;'),
      (text: string) => text.replace(/[&<'/]/g, (sign) => `&#x${hex(sign)};`),
    );
    const middle = fc.string({ unit: fc.constantFrom(...'aZ7 "\'$&/+é<@%'.split('')), minLength: 2, maxLength: 20 });
    const redactor = new Redactor(makeProject());
    const property = fc.property(middle, fc.array(encoder, { maxLength: 2 }), (signs, encoders) => {
      const secret = `Zx8${signs}k7q2`;
      redactor.learn(secret);
      const encoded = encoders.reduce((text, encode) => encode(text), secret);
      expect(redactor.masker('source').text(`a%20b ${encoded} &lt;`)).toBe(`a%20b ${MASK} &lt;`);
    });
    fc.assert(property, { seed: 7331, numRuns: 100 });
  });

  test.each(['a', 'ab', 'abc'])('and in base64, after the user name %s', (user) => {
    const { output, source } = masks({ '.env': `A_SECRET=${KEY}` });
    expect(source(`auth: ${btoa(`${user}:${KEY}`)}`)).toMatch(/^auth: \w{2,6}\[REDACTED\][\w=]{0,3}$/);
    expect(output(`sent Basic ${btoa(`${user}:unknown`)}, Basic usage`)).toBe(`sent Basic ${MASK}, Basic usage`);
  });
});

test.each([
  ['.yarnrc.yml', `npmScopes:\n  acme:\n    npmAuthToken: ${KEY}\n`],
  ['.npmrc', `//registry.example.com/:_authToken=${KEY}\n`],
  ['auth.json', `{"github-oauth": {"github.com": "${KEY}"}}`],
  ['.netrc', `machine example.com login me password ${KEY}\n`],
  ['.mcp.json', `{"mcpServers": {"a": {"env": {"SHOP_API_KEY": "${KEY}"}}}}`],
  ['.cursor/mcp.json', `{"a": {"headers": {"Authorization": "Bearer ${KEY}"}}}`],
  ['.vscode/mcp.json', `{"a": {"args": ["--api-key",\n  "${KEY}"]}} // unfinished`],
  ['.gemini/settings.json', `{"a": {"httpUrl": "https://example.com/s/${KEY}/mcp"}}`],
  ['.codex/config.toml', `[mcp_servers.a]\nargs = ["--token=${KEY}"]\n`],
])('a token in %s is known', (file, content) => {
  expect(masks({ [file]: content }).source(`got ${KEY}`)).toBe(`got ${MASK}`);
});

test('a webhook is known by its shape', () => {
  const address = ['https://hooks', 'slack', 'com/services/T01/B02/'].join('.');
  expect(masks({}).source(`post('${address}${KEY}')`)).toBe(`post('${address}${MASK}')`);
});

test.each([
  ['VITE_TOKEN_KEY', 'accessToken'],
  ['TOKEN_KEY', 'access_token'],
  ['STORAGE_KEY', 'my-app-state-v2'],
  ['AUTH_TOKEN', 'accessToken'],
  ['DB_PASSWORD', 'password'],
  ['DB_PASSWORD', 'wordpress'],
  ['AUTH_TOKEN_HEADER', 'Authorization'],
  ['PASSWORD_RESET_ROUTE', 'account/reset'],
  ['JWT_PRIVATE_KEY', 'config/jwt/private.pem'],
])('%s=%s leaves code and paths alone', (key, value) => {
  const { output, source } = masks({ '.env': `${key}=${value}` });
  const code = `import { ${value} } from './${value}.ts';\nconst token = storage.get('${value}') ?? ${value};`;
  const trace = `at src/${value}/index.ts:3\nuntracked: ${value}.ts`;
  expect([source(code), output(trace)]).toEqual([code, trace]);
});

test("an env file's comments are no secrets", () => {
  const env = 'API_KEY= # ask the team (or ops)\n# Password: at least 8 letters, 1 digit\n';
  expect(masks({ '.env': env }).source(env)).toBe(env);
});

test('a key that is public by its prefix may stand in code, unless it calls itself a secret', () => {
  expect(masks({ '.env': `NEXT_PUBLIC_SITE_KEY=${KEY}` }).source(KEY)).toBe(KEY);
  expect(masks({ '.env': `VITE_CLIENT_SECRET=${KEY}` }).source(KEY)).toBe(MASK);
});

test.each(['passwordHash', 'password_digest', 'encrypted_password', 'remember_token'])(
  'the field %s of a reply is masked',
  (field) => {
    expect(masks({}).output(`{"id":1,"${field}":"${KEY}"}`)).toBe(`{"id":1,"${field}":"${MASK}"}`);
  },
);

test.each(['sunshine', 'tiny7'])('the weak password %s is hidden where it stands as one', (weak) => {
  const { output, source } = masks({ '.env': `DB_PASSWORD=${weak}` });
  for (const line of ['DB_PASSWORD=#', 'mysql://app:#@db/app', "{ password: '#' }", "env('DB_PASSWORD', '#')"])
    expect(source(line.replace('#', weak))).toBe(line.replace('#', MASK));
  expect(output(`connecting with ${weak}.`)).toBe(`connecting with ${MASK}.`);
});

test('hostile text and env files do not hang the mask', { timeout: 60_000 }, () => {
  const pieces = [
    'a',
    ' ',
    '\\',
    '%25',
    '&amp;',
    '://',
    '://a:',
    'A="',
    "A='\n",
    '${',
    'eyJ',
    'Basic ',
    'sunshine ',
    '…',
  ];
  const doubling = Array.from({ length: 60 }, (_, n) => `K${n + 1}_SECRET=\${K${n}_SECRET}\${K${n}_SECRET}`);
  const env = ['K0_SECRET=ab', ...doubling, `A_SECRET=${'a'.repeat(5000)}1`, 'DB_PASSWORD=sunshine'].join('\n');
  const { output } = masks({ '.env': env });
  for (const piece of pieces) {
    const text = piece.repeat(100_000 / piece.length);
    expect(output(`${text} .`).endsWith(' .')).toBe(true);
    const files = { '.env': `B_SECRET=${text}\nURL=${text}`, '.mcp.json': text };
    expect(masks(files).output('ok')).toBe('ok');
    expect(maskEnvFile(files['.env'])).toMatch(/^B_SECRET=/);
  }
});
