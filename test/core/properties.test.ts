import { symlinkSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OutputLog } from '../../src/core/runner/output-log.ts';
import { Redactor } from '../../src/core/secrets/redactor.ts';
import { Workspace } from '../../src/core/workspace.ts';
import { Cutter } from '../../src/toolkit/cut.ts';
import { makeProject } from '../support/projects.ts';

const SEEDED = { seed: 7331, numRuns: 300 };
const textOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: 'large', maxLength: 900 });

test('a path is accepted exactly when it leads into the workspace', () => {
  const parent = makeProject({ 'app/src/a.ts': '', 'app-two/secret': '' });
  const root = path.join(parent, 'app');
  const links = { in: `${root}/src`, out: `${parent}/app-two`, dangling: `${parent}/not-yet` };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(root, name));
  const workspace = new Workspace(root);
  const segment = fc.constantFrom('..', '.', '', 'app', 'app-two', 'src', '..notes', '[id]', ...Object.keys(links));

  const property = fc.property(fc.array(segment, { maxLength: 5 }), fc.boolean(), (segments, absolute) => {
    const input = [absolute ? root : '.', ...segments].join('/');
    const [top, name] = path.relative(parent, path.resolve(root, input)).split(path.sep);
    const isInside = top === 'app' && name !== 'out' && name !== 'dangling';
    expect(workspace.find(input)?.absolute).toBe(isInside ? path.resolve(root, input) : undefined);
  });
  fc.assert(property, SEEDED);
});

test('a secret is masked wherever it stands, as text, JSON or part of a URL', () => {
  const redactor = new Redactor(makeProject());
  const secret = fc.string({ unit: fc.constantFrom(...'abcXYZ019 "\\$&/+é'.split('')), minLength: 8, maxLength: 30 });
  const spelling = fc.constantFrom(String, encodeURIComponent, (text: string) => JSON.stringify(text).slice(1, -1));
  const property = fc.property(secret, spelling, fc.string(), fc.string(), (value, spell, before, after) => {
    redactor.learn(value);
    const masker = redactor.masker();
    const text = before + spell(value) + after;
    expect(masker.text(text)).not.toContain(spell(value));
    expect(masker.data({ list: [{ text }] }).list[0].text).not.toContain(spell(value));
  });
  fc.assert(property, SEEDED);
});

test('ordinary source code is not masked', () => {
  const code = `const password = form.password;\nconst API_KEY=process.env.API_KEY;\nfetch(\`https://\${user}:\${pass}@host\`);`;
  expect(new Redactor(makeProject({ '.env': 'DB_PASSWORD=password' })).masker('source').text(code)).toBe(code);
});

test('cut replies fit the cap, are well formed, and add up to the whole', () => {
  const property = fc.property(textOf('a', '😀', '\n', '\uD83D'), fc.integer({ min: 200, max: 400 }), (text, cap) => {
    const cutter = new Cutter();
    for (let rest = text.toWellFormed(); rest;) {
      const reply = cutter.fit(rest, cap);
      expect(reply.length).toBeLessThanOrEqual(cap);
      expect(reply.isWellFormed()).toBe(true);
      const id = /\{id: "(\w+)"\}\]$/.exec(reply)?.[1];
      const next = id ? cutter.rest(id) : '';
      const shown = rest.slice(0, rest.length - next.length);
      expect([shown + next, reply.slice(0, shown.length)]).toEqual([rest, shown]);
      rest = next;
    }
  });
  fc.assert(property, SEEDED);
});

test("a process's output reads the same however it is split into chunks", () => {
  const output = textOf('a', 'é', '😀', '\n', '\r\n', '\u001B[31m');
  const property = fc.property(output, fc.integer({ min: 1, max: 9 }), (text, size) => {
    const [bytes, log] = [Buffer.from(`${text}.`), new OutputLog()];
    for (let start = 0; start < bytes.length; start += size) log.write('stdout', bytes.subarray(start, start + size));
    log.end();
    expect(log.lines()).toEqual(`${text}.`.replaceAll('\u001B[31m', '').split(/\r?\n/));
  });
  fc.assert(property, SEEDED);
});
