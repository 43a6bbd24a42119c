import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitAll, git } from '../support/git.ts';
import { writeFiles } from '../support/projects.ts';
import { contentsOf, sharedWorkspace } from '../support/shared-workspace.ts';

const { root, call, reset } = sharedWorkspace();

const NAMES = [
  'a.txt',
  'src/b c.ts',
  'é/日本語 🍵.md',
  'app/[id]/(group)/page.tsx',
  '..notes',
  'a b/b/x',
  '-rf',
  'say "hi".txt',
];
const AWKWARD = [
  '',
  ' ',
  '}',
  'same',
  'same',
  '-- sql',
  '++ i',
  '--- a/x',
  '+++ b/x',
  '@@ -1 +1 @@',
  '```',
  '$& $$ $1',
  '-- ',
];
const MORE = [
  '\\ No newline at end of file',
  'diff --git a/x b/x',
  '\tindented  ',
  'à',
  'cr\rinside',
  '\uFEFFbom',
  '\u2028',
];

const line = fc.oneof(fc.constantFrom(...AWKWARD, ...MORE), fc.string({ unit: 'grapheme', maxLength: 6 }));
const endings = fc.constantFrom(['\n'], ['\r\n'], ['\n', '\r\n', '\n']);
const rows = fc.array(line, { maxLength: 25, size: 'max' });

function join(list: string[], ends: string[]) {
  return list.map((row, index) => row + ends[index % ends.length]).join('');
}

const text = fc.oneof(
  { weight: 1, arbitrary: fc.constantFrom('', '\n', '\uFEFF', 'x') },
  {
    weight: 6,
    arbitrary: fc
      .tuple(fc.constantFrom('', '', '\uFEFF'), rows, endings, fc.constantFrom('', 'no newline'))
      .map(([bom, list, ends, tail]) => bom + join(list, ends) + tail),
  },
);

/** Each gives a file as it is, the edits, and the files that must result. */
const scenario = fc.oneof(
  fc
    .tuple(text, text)
    .map(([before, content]) => (path) => ({ before, edits: [{ path, content }], after: { [path]: content } })),
  text.map((content) => (path) => ({ before: undefined, edits: [{ path, content }], after: { [path]: content } })),
  text.map((before) => (path) => ({ before, edits: [{ path, delete: true }], after: {} })),
  fc.tuple(text, text, fc.boolean()).map(([before, more, grows]) => (path) => {
    const [renameTo, content] = [`moved/${path}`, grows ? before + more : before];
    return {
      before,
      edits: [
        { path, renameTo },
        { path: renameTo, content },
      ],
      after: { [renameTo]: content },
    };
  }),
  fc.tuple(text, text, text).map(([head, middle, tail]) => (path) => {
    const content = `${head}new\n${middle}${tail}end`;
    return { before: `${head}${middle}old\n${tail}`, edits: [{ path, content }], after: { [path]: content } };
  }),
  fc.tuple(text, text, rows, fc.constantFrom('\n', '\r\n')).map(([head, tail, list, end]) => (path) => {
    const added = list.filter((row) => !row.includes('\r'));
    return {
      before: `${head}<<one${end}two>>${end}${tail}`,
      edits: [{ path, oldText: '<<one\ntwo>>', newText: `${join(added, ['\n'])}three` }],
      after: { [path]: `${head}${join(added, [end])}three${end}${tail}` },
    };
  }),
);

const project = fc
  .tuple(fc.shuffledSubarray(NAMES, { minLength: 2, maxLength: 6 }), fc.array(scenario, { minLength: 6, maxLength: 6 }))
  .map(([names, scenarios]) => {
    const cases = names.map((name, index) => ({ name, ...scenarios[index](name) }));
    return {
      before: Object.fromEntries(cases.flatMap(({ name, before }) => (before === undefined ? [] : [[name, before]]))),
      edits: [...cases.flatMap(({ edits }) => edits), { path: 'always.txt', content: 'new\n' }],
      after: Object.assign({ 'always.txt': 'new\n' }, ...cases.map(({ after }) => after)),
    };
  });

function asBytes(files: Record<string, string>) {
  return Object.fromEntries(
    Object.entries(files).map(([name, content]) => [name, Buffer.from(content).toString('latin1')]),
  );
}

const runs = (numRuns: number) => ({ seed: 3, numRuns, endOnFailure: true });

test('a generated patch gives the intended bytes, by id, by text and through git apply, and restores', async () => {
  const property = fc.asyncProperty(project, async ({ before, edits, after }) => {
    reset(before);
    const { patch, patchId } = (await call('generate_patch', { edits })).data;
    for (const source of [{ patchId }, { patch }]) {
      const { backupId } = (await call('apply_patch', { ...source, dryRun: false })).data;
      expect(contentsOf(root)).toEqual(asBytes(after));
      await call('restore_backup', { backupId });
      expect(contentsOf(root)).toEqual(asBytes(before));
      expect(readdirSync(root)).not.toContain('moved');
    }
    git(root, ['apply', '--whitespace=nowarn'], patch);
    expect(contentsOf(root)).toEqual(asBytes(after));
  });
  await fc.assert(property, runs(40));
});

test('the real output of git diff applies, with any amount of context', async () => {
  const options = fc.constantFrom('-U3', '-U1', '-U0', '--no-prefix');
  const property = fc.asyncProperty(project, options, async ({ before, after }, option) => {
    reset(before);
    commitAll(root);
    git(root, ['rm', '-rq', '--ignore-unmatch', '.']);
    writeFiles(root, after);
    git(root, ['add', '-A']);
    const patch = git(root, ['diff', '--cached', '-M', option]);
    reset(before);
    await call('apply_patch', { patch, dryRun: false, createBackup: false });
    expect(contentsOf(root)).toEqual(asBytes(after));
  });
  await fc.assert(property, runs(20));
});
