import { expect, test } from 'vitest';
import { nextApp } from '../../support/frameworks.ts';
import { edit, freePort, serveProject } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { slowVariant } from '../../support/variants.ts';
import { DESK, expectDeskExplained, LATE, LOGIC } from './apps.ts';

const FILES = {
  ...LOGIC,
  'src/members.ts': LOGIC['src/members.ts'].replace("'zod'", "'zod/v3'").replace('z.email()', 'z.string().email()'),
  'src/Desk.tsx': `'use client';\n${DESK}`,
  'src/late.ts': LATE,
  'app/page.tsx': `import Desk from '../src/Desk';
import { enrol } from '../src/members';

async function join(form: FormData) {
  'use server';
  await enrol({ email: form.get('email'), password: 'x' });
}

export default function Page() {
  return (
    <>
      <Desk />
      <form action={join}>
        <input name="email" defaultValue="ann@" />
        <button>Join</button>
      </form>
    </>
  );
}
`,
  'app/leave/page.tsx': `import { redirect } from 'next/navigation';

async function leave() {
  'use server';
  redirect('/');
}

export default function Page() {
  return <form action={leave}><button>Leave</button></form>;
}
`,
  'app/member/page.tsx': `const member = { first: 'Ada', topic: 'Understanding ' + 'NaN' };

export default function Page() {
  return (
    <main>
      <h1>{\`\${member.first} \${member.last}\`}</h1>
      <p>{member.topic}</p>
      {Array.from({ length: 500 }, (_, day) => <i key={day}>{day} </i>)}
    </main>
  );
}
`,
  'app/api/bill/route.ts': `import { totalOf } from '../../../src/loans';

export async function POST(request: Request) {
  const { fees } = await request.json();
  return Response.json({ total: totalOf(fees) });
}
`,
};

test.each([['Turbopack', 'next dev'], ...slowVariant(['webpack', 'next dev --webpack'])])(
  'Next with %s',
  async (_, command) => {
    const root = copyOf(await nextApp(), FILES);
    edit(root, 'package.json', 'next dev', command);
    const server = await serveProject({}, { root });
    await server.call('start_dev_server', { port: await freePort(), timeoutMs: 300_000 });
    const traced = async (tool: string, args: object) => {
      const { text } = await server.call(tool, { ...args, trace: true });
      if (process.env.SHOW) console.log(text);
      return text;
    };
    const click = (name: string) => traced('browser_click', { selector: `button "${name}"` });

    const load = await traced('browser_navigate', { url: '/' });
    expect(load.split('\n')[0]).toMatch(/no errors$/);
    expect(load).toMatch(/GET \/ 200[^]*rendered .*Page[^]*\n {2}rendered Desk/);
    await expectDeskExplained(root, click, 'app/api/bill/route.ts');
    const action = await click('Join');
    expect(action).toContain('app/page.tsx:4 join(form = FormData {email: "ann@"})');
    expect(action).toMatch(/under src\/members.ts:7 .*parsed = \{success: false, error: issues \[email/);

    edit(root, 'src/Desk.tsx', '  function onRenew', '\n\n  function onRenew');
    await expect.poll(() => click('Renew')).toContain('left at src/Desk.tsx:17 > if (!canRenew(loan)) return;');

    await server.call('browser_navigate', { url: '/leave' });
    expect(await click('Leave')).toMatch(
      /POST \/leave \d+ \[\w+\]:\n +app\/leave\/page.tsx:3 leave[^]*GET \/\S* 200, called for POST \/leave/,
    );

    // What a server component builds reaches the page as data does, and its time is not the page's.
    const { data } = await server.call('browser_profile', { url: '/member' });
    expect(data.notes).toMatchObject([
      { message: 'the page shows "Ada undefined"', file: 'app/member/page.tsx', line: 6 },
    ]);
    expect(data.profile.time.lines).toEqual([]);
  },
);
