import assert from 'node:assert/strict';
import { nextApp } from '../../support/frameworks.ts';
import type { Setting } from './setting.ts';

const plain = 'export default function Page() {\n  return <h1>Plain</h1>;\n}\n';

export const settings: Setting[] = [
  {
    name: 'a sweep of streamed pages',
    app: nextApp,
    files: {
      'app/one/page.tsx': plain,
      'app/two/page.tsx': plain,
      'app/streamed/page.tsx': `import { Suspense } from 'react';
async function Prices(): Promise<null> {
  await new Promise((done) => setTimeout(done, 700));
  throw new Error('no prices');
}
export default function Page() {
  return <Suspense fallback="Loading"><Prices /></Suspense>;
}`,
      'app/after/page.tsx': `export default function Page() {
  setTimeout(() => console.error(new Error('no receipt')), 2500);
  return <h1>Paid</h1>;
}`,
      'app/ping/route.ts': 'export const GET = () => new Response(null, { status: 204 });\n',
    },
    situations: {
      async 'the routes that fail late are broken, and their neighbours are not'({ call }) {
        const paths = ['/streamed', '/one', '/after', '/two', '/ping', '/one?again', '/two?again'];
        const { text, data } = await call('check_routes', { paths });
        const broken = data.routes.filter(({ ok }) => !ok).map(({ path }) => path);
        assert.deepEqual(broken, ['/streamed', '/after'], text);
        assert.match(text, /app\/streamed\/page\.tsx:4/);
        assert.match(text, /app\/after\/page\.tsx:2/);
      },
    },
  },
];
