import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { BURN } from '../../support/processor-time.ts';
import { placeOf } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';

const APP = `import { memo, useActionState, useState } from 'react';
import { createPortal } from 'react-dom';
import { useQuery } from '@tanstack/react-query';
import useSWR from 'swr';
import { burn } from './burn';
import { Signup, Translated } from './Signup';

const Row = memo(function Row({ name, onPick }) {
  return <li onClick={onPick}>{name}</li>;
});

function Report() {
  burn(700);
  return <p>Report</p>;
}

function PressButton({ onPress }) {
  return <button onClick={() => onPress?.()}>Press</button>;
}

function Due({ order }) {
  const due = new Date(order.dueAt);
  const date = new Date(0);
  return <p>Due on {due.toDateString()} {order.date}</p>;
}

function Price({ amount }) {
  return (
    <b>
      {amount * 2}
    </b>
  );
}

function Invite() {
  useState({ headers: { Authorization: 'Token ' + 'x1'.repeat(90) } });
  const [outcome, invite] = useActionState(async () => ({ sent: true }), {});
  return <form action={invite}><button>{outcome.sent ? 'Invited' : 'Invite'}</button></form>;
}

const Anchor = (props) => <a {...props} />;

function Teas() {
  const { data } = useQuery({ queryKey: ['teas', 1], queryFn: async () => ['Assam'] });
  useQuery({ queryKey: ['stock'], queryFn: () => Promise.reject(new Error('no stock')), retry: false });
  const user = useSWR(['/user', 7], async () => ({ name: 'Ada' }));
  return <p>{data && user.data ? 'Loaded' : ''}</p>;
}

export default function App() {
  const [count, setCount] = useState(0);
  const [shown, setShown] = useState('');
  return (
    <main>
      <button onClick={() => setCount(count + 1)}>Count {count}</button>
      <button onClick={() => setShown('report')}>Report</button>
      <button onClick={() => setShown('price')}>Price</button>
      <button onClick={() => setShown('due')}>Due</button>
      <button onClick={() => setShown('rows')}>Rows</button>
      <button onClick={() => fetch('/api/teas')}>Fetch</button>
      <button onClick={() => setShown('signup')}>Signup</button>
      {shown === 'signup' && <><Signup /><Translated fields={['name']} /><Translated fields={['name', 'phone']} /></>}
      <button>Dead</button>
      <div onPointerDownCapture={() => {}}><button>Inside</button></div>
      <button onClick={() => {}}>Quiet</button>
      <div onClick={() => {}}>{createPortal(<button>Portal</button>, document.body)}</div>
      <ul>{['Mint', 'Chai', 'Sencha'].map((name) => <Row key={name} name={name} onPick={() => {}} />)}</ul>
      {shown === 'report' && <Report />}
      {shown === 'price' && <Price />}
      {shown === 'due' && <PressButton onClick={() => setShown('')} />}
      {shown === 'due' && <Invite />}
      {shown === 'due' && <Due order={{}} />}
      {shown === 'signup' && (
        <Anchor
          href={'/teas/' + window.tea}
        >
          Tea
        </Anchor>
      )}
      {shown === 'rows' && Array.from({ length: 3000 }, (_, row) => <i key={row}>{row} </i>)}
      <Teas />
    </main>
  );
}
`;

const SIGNUP = `import { zodResolver } from '@hookform/resolvers/zod';
import { useForm } from 'react-hook-form';
import { member } from './member';

export function Signup() {
  const { register, handleSubmit, formState } = useForm({ resolver: zodResolver(member) });
  return (
    <form onSubmit={handleSubmit(() => {})}>
      <input aria-label="Name" {...register('name')} />
      <p>{formState.errors.name?.message}</p>
      <button type="button" onMouseDown={() => {}}>Ripple</button>
      <button>Join</button>
    </form>
  );
}

export function Translated({ fields }) {
  const { register, handleSubmit, formState } = useForm({ resolver: zodResolver(member), mode: 'onChange' });
  return (
    <form onSubmit={handleSubmit(() => {})}>
      {fields.map((name) => <p key={name}><input id={name + fields.length} {...register(name)} />{formState.errors[name] && <span role="alert">{name} fehlt</span>}</p>)}
      <button>Mit {fields.length}</button>
    </form>
  );
}
`;

const MEMBER = `import { z } from 'zod';

export const member = z.object({
  name: z.string().min(1, 'Give a name'),
  phone: z.string('Give a phone').min(1, 'Give a phone'),
});
`;

const CART = `<script setup>
import { ref } from 'vue';
import { useQuery } from '@tanstack/vue-query';
import Line from './Line.vue';
const count = ref(0);
const names = ref(['Mint']);
useQuery({ queryKey: ['cart'], queryFn: async () => ({ cups: 2 }) });
</script>

<template>
  <button @click="count++">More</button>
  <button @click="names.push('Chai')">Add</button>
  <button class="dead">Dead</button>
  <p v-if="count > 1" class="sum">Sum: {{ count * names }}</p>
  <Line v-for="name in names" :key="name" :name="name" :count="count" />
</template>
`;

const TRASH = `<script setup>
import { ref } from 'vue';
import Banner from './Banner.vue';
import { Badge } from './badge.js';
const names = ref(['Assam']);
const owner = ref();
const fill = () => (names.value = ['Chai', 'Mint', 'Sencha']);
</script>

<template>
  <Banner @restored="fill" @fill="fill" @sign="owner = { first: 'Ada' }" />
  <ul><li v-for="name in names" :key="name">{{ name }}</li></ul>
  <Badge v-for="count in 3" :key="count" />
  <p v-if="owner" class="cell">{{ owner.first }}</p>
  <p v-if="owner" class="cell">{{ \`\${owner.first} \${owner.last}\` }}</p>
</template>
`;

const BANNER = `<script setup>
import { Badge } from './badge.js';
const emit = defineEmits(['restore', 'fill', 'sign']);
const bus = { emit() {} };
function restore() {
  emit('restore');
}
</script>

<template>
  <button @click="$emit('restore')">Restore</button>
  <button @click="restore">Undo</button>
  <button @click="bus.emit('restore')">Tell</button>
  <button @click="emit('fill')">Fill</button>
  <button @click="emit('sign')">Sign</button>
  <button @click="emit('restore'), bus.emit()">Both</button>
  <form @submit.prevent><button @click="emit('restore')">Submit</button></form>
  <Badge />
</template>
`;

const root = copyOf(
  await viteApp('react-ts', [
    '@tanstack/react-query@5',
    'swr@2',
    'react-hook-form@7',
    '@hookform/resolvers@5',
    'zod@4',
    'vue@3',
    '@vitejs/plugin-vue@6',
    '@tanstack/vue-query@5',
  ]),
  {
    'vite.config.ts': `import react from '@vitejs/plugin-react';
import vue from '@vitejs/plugin-vue';
import { api } from './api.js';
export default { plugins: [react(), vue(), { name: 'api', configureServer: (server) => void server.middlewares.use('/api', api) }] };
`,
    'api.js': `export const api = (request, response) => setTimeout(() => response.end('[]'), 100);\n`,
    'src/main.tsx': `import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import App from './App.jsx';
createRoot(document.getElementById('root')).render(<QueryClientProvider client={new QueryClient()}><App /></QueryClientProvider>);
`,
    'src/App.jsx': APP,
    'src/Signup.jsx': SIGNUP,
    'src/member.js': MEMBER,
    'src/burn.js': `export ${BURN}\n`,
    'cart.html':
      '<!doctype html><title>Cart</title><div id="app"></div><script type="module" src="/src/cart.js"></script>',
    'src/cart.js': `import { VueQueryPlugin } from '@tanstack/vue-query';
import { createApp } from 'vue';
import Cart from './Cart.vue';
import Trash from './Trash.vue';
createApp(location.search ? Trash : Cart).use(VueQueryPlugin).mount('#app');
`,
    'src/Cart.vue': CART,
    'src/Trash.vue': TRASH,
    'src/Banner.vue': BANNER,
    // It has no file, as a library's has none.
    'src/badge.js': `import { h } from 'vue';\nexport const Badge = { name: 'Badge', render: () => h('hr') };\n`,
    'src/Line.vue': `<script setup>\ndefineProps(['name', 'count']);\n</script>\n\n<template>\n  <p>{{ count }} {{ name }}</p>\n</template>\n`,
  },
);

let server: Server;
beforeAll(async () => {
  server = await connect({ root });
  await server.call('start_dev_server', { timeoutMs: 200_000 });
});
afterAll(() => server.close());

const open = (url: string) => server.call('browser_navigate', { url });
const step = (name: string) => ({ action: 'click', selector: `button "${name}"` });
const click = async (name: string) => (await server.call('browser_act', { steps: [step(name)] })).text;
const profile = (args: object) => server.call('browser_profile', args);
const rendersIn = ({ data }) =>
  Object.fromEntries(
    data.profile.renders.map(({ component, count, causes }) => [
      component,
      [count, ...causes.map(({ cause }) => cause)],
    ]),
  );
const at = (text: string) => placeOf(root, 'src/App.jsx', text);

describe('React', () => {
  test("a first load and a long list are React's own work, and get no note", async () => {
    expect((await open('/')).data.notes).toEqual([]);
    expect(await click('Rows')).not.toContain('note');
  });

  test('a slow render is a note, and fails the audit at its line', async () => {
    await open('/');
    expect(await click('Report')).toMatch(
      /note: your code blocked the page .*from Report at src\/App.jsx:12\), src\/burn.js:2$/,
    );
    const { data } = await server.call('browser_audit', { kinds: ['performance'] });
    expect(data.findings).toContainEqual(expect.objectContaining({ code: 'long-task', file: 'src/burn.js', line: 2 }));
  });

  test('an odd value has its line and its owner', async () => {
    expect(await click('Price')).toContain(
      `note: the page shows "NaN" (in the <Price> of ${at('<Price />')}), ${at('amount * 2')}`,
    );
  });

  test('and the line that computes the constant which it shows', async () => {
    expect(await click('Due')).toContain(`"Due on Invalid Date" (due is computed at ${at('const due')}, in the <Due>`);
  });

  test("an action's state is what the action gave, also behind a long secret", async () => {
    expect(await click('Invite')).toContain('Invited');
    expect((await server.call('browser_components')).text).toMatch(
      /Invite .* state \[\{"headers":\{"Authorization":"\[REDACTED]"…,\{"sent":true\},false\]/,
    );
  });

  test('a trace of a shared button that was given the wrong prop names the line that uses it', async () => {
    await click('Due');
    const { text } = await server.call('browser_click', { selector: 'button "Press"', trace: true });
    await click('Price');
    expect(text).toContain('onPress = undefined');
    expect(text).toContain(`the clicked button gets its props at ${at('<PressButton')}`);
  });

  test("a button without a handler is told from one whose handler, or whose portal's, does nothing", async () => {
    expect(await click('Dead')).toBe(
      `clicked button "Dead": no change seen: nothing listens for a click on it, ${at('>Dead')}`,
    );
    for (const name of ['Quiet', 'Portal']) expect(await click(name)).toMatch(/no change seen$/);
    expect(await click('Inside')).toContain(`no change seen: it has no click handler of its own, ${at('>Inside')}`);
  });

  test("a form's error that the page does not show is told at its rule, and a kit's button by its type", async () => {
    expect(await click('Signup')).toContain(
      `is "/teas/undefined" (in the <Anchor> of ${at('<Anchor')}), ${at('window.tea')}`,
    );
    expect(await click('Ripple')).toContain('it has type="button", so it does not submit its form, src/Signup.jsx:11');
    expect(await click('Mit 1')).toContain("a form's errors are not shown: phone (Give a phone) (in");
    for (const value of ['x', '']) await server.call('browser_fill', { selector: '#phone2', value });
    expect(await click('Mit 2')).not.toContain('note:');
    expect(await click('Join')).toContain(
      "note: a form's errors are not shown: phone (Give a phone) (in the form of src/Signup.jsx:8), src/member.js:5",
    );
    await click('Price');
  });

  test('components show their queries', async () => {
    const { text } = await server.call('browser_components');
    expect(text).toContain('query ["teas",1] success data ["Assam"]');
    expect(text).toContain('query ["stock"] error Error: no stock');
    expect(text).toContain('query ["/user",7] success data {"name":"Ada"}');
    expect(text).not.toContain('listeners');
  });

  test('a profile counts renders and names their causes', async () => {
    const reply = await profile({ steps: [step('Count 0'), step('Count 1')] });
    expect(rendersIn(reply)).toEqual({
      App: [2, 'state count'],
      Row: [6, 'prop onPick (a new function)'],
      Price: [2, 'its parent, with no prop changed'],
      Teas: [2, 'its parent, with no prop changed'],
    });
  });

  test("a profile of a load and its steps has the time by line, and the server's", async () => {
    const reply = await profile({ url: '/', steps: [step('Report'), step('Fetch')] });
    expect(reply.data.profile.time.lines[0]).toMatchObject({
      file: 'src/burn.js',
      line: 2,
      caller: { function: 'Report' },
    });
    expect(rendersIn(reply)).toMatchObject({ App: [2, 'mount', 'state shown'], Report: [1, 'mount'] });
    expect(reply.text).toMatch(/GET \/api\/teas 200, [\d,]+ ms; server [\d,]+ ms/);
  });
});

describe('Vue', () => {
  test('a profile counts the renders of a load and of steps, with their causes', async () => {
    expect(rendersIn(await profile({ url: '/cart.html' }))).toEqual({ Cart: [1, 'mount'], Line: [1, 'mount'] });
    expect(rendersIn(await profile({ steps: [step('More'), step('Add')] }))).toEqual({
      Cart: [2, 'state count', 'state names'],
      Line: [2, 'prop count', 'mount'],
    });
  });

  test('an odd value and a dead button have their lines, and the query cache shows', async () => {
    expect(await click('More')).toContain('note: the page shows "Sum: NaN", src/Cart.vue:14');
    expect(await click('Dead')).toMatch(/nothing listens for a click on it, src\/Cart.vue:13$/);
    expect((await server.call('browser_components')).text).toContain('query ["cart"] success data {"cups":2}');
  });

  test("a library's component is counted in each file that uses it", async () => {
    const { renders } = (await profile({ url: '/cart.html?trash' })).data.profile;
    const badges = renders.filter(({ component }) => component === 'Badge').map(({ file, count }) => [file, count]);
    expect(Object.fromEntries(badges)).toEqual({ 'src/Trash.vue': 3, 'src/Banner.vue': 1 });
  });

  test("an event that nobody listens for is told at its component's tag", async () => {
    for (const name of ['Restore', 'Undo'])
      expect(await click(name)).toMatch(/it emits "restore", for which .* no listener, src\/Trash.vue:11$/);
    for (const name of ['Tell', 'Both', 'Submit']) expect(await click(name)).toMatch(/no change seen$/);
  });

  test('of tags that look alike, the one that builds a text has its odd value', async () => {
    expect(await click('Sign')).toContain('note: the page shows "Ada undefined", src/Trash.vue:15');
    expect(await click('Sign')).toMatch(/no change seen$/);
  });

  test("new items are told in the page's order", async () => {
    expect(await click('Fill')).toMatch(/Chai[^]*Mint[^]*Sencha/);
  });
});

test('a profile needs something to do', async () => {
  expect(await server.refusal('browser_profile', {})).toContain('needs steps, a url, or both');
});
