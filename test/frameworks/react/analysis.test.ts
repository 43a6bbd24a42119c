import { expect, test } from 'vitest';
import { sharedWorkspace } from '../../support/shared-workspace.ts';

const workspace = sharedWorkspace();

/** Each line that ends in `// ! code` must be reported with that code, and no other line at all. */
async function expectMarked(files: Record<string, string>, path = '.') {
  workspace.reset(files);
  const marked = Object.entries(files).flatMap(([file, text]) =>
    text.split('\n').flatMap(
      (line, index) =>
        /\/\/ ! ([\w-]+)$/
          .exec(line)
          ?.slice(1)
          .map((code) => `${file}:${index + 1} ${code}`) ?? [],
    ),
  );
  const reply = await workspace.call('analyze_react_component', { path });
  expect(reply.data.diagnostics.map(({ file, line, code }) => `${file}:${line} ${code}`).toSorted()).toEqual(
    marked.toSorted(),
  );
  return reply.text;
}

test('missing and unstable keys', async () => {
  const text = await expectMarked({
    'List.jsx': `export function List({ items, table }) {
      const rows = [];
      for (const item of items) rows.push(<tr />); // ! missing-key
      const bare = items.map((item) => <li>{item}</li>); // ! missing-key
      const wrapped = items.map((item) => <><li key={item} /></>); // ! missing-key
      const either = items.map((item) => (item ? <li key={item} /> : <hr />)); // ! missing-key
      const random = items.map(() => <li key={Math.random()} />); // ! unstable-key
      const spread = items.map((item) => <tr {...table.getRowProps(item)} />);
      const keyed = Children.toArray(items.map((item) => <li>{item}</li>));
      const pairs = [['icon', <svg />]];
      // eslint-disable-next-line react/jsx-key
      const accepted = items.map((item) => <li>{item}</li>);
      return <ul data-pairs={pairs}>{rows}{bare}{wrapped}{either}{random}{spread}{keyed}{accepted}</ul>;
    }`,
  });
  expect(text).toMatch(/^FAIL, 5 problems\nList.jsx:3:\d+ warning missing-key: <tr> in a list has no key/);
});

test('hooks that do not run at every render', async () => {
  const text = await expectMarked({
    'Price.tsx': `import { memo, use, useEffect, useState } from 'react';
    const useDollars = (cents: number) => cents / 100;
    export const Price = memo(({ shown, promise }) => {
      const [cents] = useState(0);
      if (shown) useEffect(() => {}); // ! conditional-hook
      const other = shown && useState(1); // ! conditional-hook
      for (const one of other) useState(one); // ! conditional-hook
      useEffect(() => { useState(2); }); // ! misplaced-hook
      if (shown) use(promise);
      if (!cents) return null;
      useState(3); // ! conditional-hook
      return <b onClick={() => { if (shown) return; }}>{shown && useDollars(cents)}</b>;
    });
    export function useTotal() {
      const skip = () => { return 0; };
      return useState(skip);
    }`,
  });
  expect(text).toContain('useState is called after the early return on line 10');
});

test('unused props', async () => {
  const text = await expectMarked({
    'Card.tsx': `interface Props {
      title: string;
      tone?: string; // ! unused-prop
    }
    export const Card = ({ title }: Props) => <h2 tone="x">{title}</h2>;
    export const Tag = ({ label, size }) => <b>{label}</b>; // ! unused-prop
    export const Box = ({ omitted, ...rest }: { omitted: 1; id: string }) => <div {...rest} />;
    export const Whole = (props: { id: string }) => <Box {...props} />;
    export const Slot = ({ as: Element, icon }) => <Element><icon.Small /></Element>;`,
  });
  expect(text).toContain('Card never uses its prop tone');
});

const counter = (mark: (code: string) => string) => `import { useState } from 'react';
  export default function Counter() {
    const [n, setN] = useState(0); ${mark('server-hook')}
    return <button onClick={() => setN(n + 1)} />; ${mark('server-handler')}
  }`;
const importing = (name: string) => `import Part from '${name}';\nexport default () => <Part />;`;

test("hooks and handlers are mistakes only where Next's App Router runs them on the server", async () => {
  const text = await expectMarked({
    'package.json': '{ "dependencies": { "next": "16", "react": "19" } }',
    'app/page.tsx': importing('@/parts/Reached'),
    'parts/Reached.tsx': counter((code) => `// ! ${code}`),
    'app/cart/page.tsx': `'use client';\n${importing('../../parts/UnderClient')}\nexport const metadata = {}; // ! client-server-export`,
    'parts/UnderClient.tsx': counter(() => ''),
    'pages/old.tsx': importing('../parts/UnderPages'),
    'parts/UnderPages.tsx': counter(() => ''),
    'parts/Unimported.tsx': counter((code) => (code === 'server-hook' ? `// ! ${code}` : '')),
    'app/form/page.tsx': `import { useTranslations } from 'next-intl';
      export default function Page() {
        async function save() { 'use server'; }
        return <form action={save}>{useTranslations()('save')}</form>;
      }`,
  });
  expect(text).toContain('useState is in a server component (reached from app/page.tsx)');
});

test('a clean file, a broken one and a wrong path each get a clear answer', async () => {
  expect(await expectMarked({ 'A.jsx': counter(() => '') }, 'A.jsx')).toBe(
    'No problems in 1 file (checked keys, hook rules, unused props)',
  );
  await expectMarked({ 'A.jsx': '\nconst = <b>; // ! syntax', 'a.css': '' });
  const refusal = (path: string) => workspace.refusal('analyze_react_component', { path });
  expect(await refusal('a.css')).toContain('no JavaScript or TypeScript source');
  expect(await refusal('B.jsx')).toContain('does not exist');
  expect(await refusal('../A.jsx')).toContain('outside the workspace');
});
