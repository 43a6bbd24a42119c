import { expect } from 'vitest';
import type { Server } from './client.ts';
import { edit, placeOf, type Files } from './projects.ts';
import type { Bug } from './replies.ts';

const button = (name: string, handler: string) => `export default function Page() {
  async function act() {
    ${handler}
  }
  return <button onClick={act}>${name}</button>;
}
`;

const clock = `export default function Page() {
  const side = typeof window === "undefined" ? "made on the server" : "made in the browser";
  return (
    <main>
      <h1>Clock</h1>
      <p>{side}</p>
    </main>
  );
}
`;

/** One page for each kind of fault, in both routers. Each compiles. */
export const NEXT_BUGS: Files = {
  'lib/orders.ts': `export function zipOf(order: any) {
  return order.address.zip;
}

export function totalOf(cart: any) {
  return cart.items.length;
}
`,
  'app/(shop)/throws/page.tsx': `import { zipOf } from "@/lib/orders";

export default function Page() {
  const zip = zipOf({});
  return <p>{zip}</p>;
}
`,
  'app/streams/page.tsx': `import { Suspense } from "react";
import { headers } from "next/headers";

async function Stock() {
  await headers();
  throw new Error("the stock service is down");
  return null;
}

export default function Page() {
  return (
    <main>
      <h1>Stock</h1>
      <Suspense fallback={<p>Loading</p>}>
        <Stock />
      </Suspense>
    </main>
  );
}
`,
  'app/clock/page.tsx': `"use client";\n\n${clock}`,
  'app/renders/page.tsx': `"use client";

export default function Page() {
  const user: any = undefined;
  return <p>{user.nickname}</p>;
}
`,
  'app/api/orders/route.ts': `export async function POST(request: Request) {
  const order = await request.json();
  return Response.json({ city: order.shipping.city });
}
`,
  'app/order/page.tsx': `"use client";\n\n${button('Order', 'await fetch("/api/orders", { method: "POST", body: "{}" });')}`,
  'app/handler/page.tsx': `"use client";\nimport { totalOf } from "@/lib/orders";\n\n${button('Total', 'totalOf({});')}`,
  'app/action/actions.ts': `"use server";

export async function save(form: FormData) {
  const email = form.get("email") as string;
  console.log(email.toLowerCase());
}
`,
  'app/action/page.tsx': `import { save } from "./actions";

export default function Page() {
  return (
    <form action={save}>
      <button>Save</button>
    </form>
  );
}
`,
  'app/nesting/page.tsx': `export default function Page() {
  return (
    <p>
      <div>Inside</div>
    </p>
  );
}
`,
  'app/inert/page.tsx': 'export default function Page() {\n  return <button onClick={() => {}}>Hi</button>;\n}\n',
  'proxy.ts': `import { NextResponse, type NextRequest } from "next/server";

export function proxy(request: NextRequest) {
  const role = request.cookies.get("role")!.value;
  return NextResponse.next({ headers: { role } });
}

export const config = { matcher: "/admin" };
`,
  'app/fine/page.tsx': `import Link from "next/link";

export default function Page() {
  return <Link href="/">Home</Link>;
}
`,
  'pages/old/props.tsx': `export async function getServerSideProps({ query }: any) {
  return { props: { tags: query.tags.split(",") } };
}

export default function Page({ tags }: { tags: string[] }) {
  return <p>{tags.join()}</p>;
}
`,
  'pages/old/renders.tsx': `export default function Page({ team }: any) {
  return <p>{team.captain}</p>;
}
`,
  'pages/old/clock.tsx': clock,
  'pages/api/pay.ts': `export default function pay(request: any, response: any) {
  response.json({ last4: request.body.card.last4 });
}
`,
  'pages/old/pay.tsx': button('Pay', 'await fetch("/api/pay", { method: "POST", body: "{}" });'),
  'pages/old/handler.tsx': `export default function Page({ basket }: any) {
  return <button onClick={() => basket.clear()}>Clear</button>;
}
`,
  'pages/old/fine.tsx': 'export default function Page() {\n  return <h1>Fine</h1>;\n}\n',
};

const BOTH_TEXTS = 'server rendered "made on the server", client "made in the browser"';

/** These depend on how the bundler maps its code. */
export const MAPPED: Bug[] = [
  ['a server component', '/throws', '', "reading 'zip'", 'lib/orders.ts', 'address.zip'],
  ['a throw inside Suspense', '/streams', '', 'stock service is down', 'app/streams/page.tsx', 'throw new'],
  ['a hydration mismatch', '/clock', '', BOTH_TEXTS, 'app/clock/page.tsx', '<p>{side}'],
  ['a click handler', '/handler', 'Total', "reading 'length'", 'lib/orders.ts', 'items.length'],
  ['a route handler', '/order', 'Order', 'POST /api/orders 500', 'app/api/orders/route.ts', 'shipping.city'],
  ['a Server Action', '/action', 'Save', "reading 'toLowerCase'", 'app/action/actions.ts', 'toLowerCase'],
  ['getServerSideProps', '/old/props', '', "reading 'split'", 'pages/old/props.tsx', 'tags.split'],
  ['a mismatch in pages/', '/old/clock', '', BOTH_TEXTS, 'pages/old/clock.tsx', '<p>{side}'],
];
export const OTHERS: Bug[] = [
  ['a client component', '/renders', '', "reading 'nickname'", 'app/renders/page.tsx', 'user.nickname'],
  ['invalid nesting', '/nesting', '', '<div> cannot be a descendant of <p>', 'app/nesting/page.tsx', '<div>'],
  ['a handler in a server component', '/inert', '', 'Event handlers cannot', 'app/inert/page.tsx', 'onClick'],
  ['middleware', '/admin', '', "reading 'value'", 'proxy.ts', 'cookies.get'],
  ['a page in pages/', '/old/renders', '', "reading 'captain'", 'pages/old/renders.tsx', 'team.captain'],
  ['an API route', '/old/pay', 'Pay', 'POST /api/pay 500', 'pages/api/pay.ts', 'card.last4'],
  ['a handler in pages/', '/old/handler', 'Clear', "reading 'clear'", 'pages/old/handler.tsx', 'basket.clear'],
];

/** Moves a handler's lines while its page is open, and expects them to be told where they are now. */
export async function expectTrueLinesAfterEdit(server: Server, root: string) {
  await server.call('browser_navigate', { url: '/handler' });
  edit(
    root,
    'app/handler/page.tsx',
    '    totalOf(',
    '    console.log(1);\n    document.title = "Edited";\n    totalOf(',
  );
  let text = '';
  const click = async () => ({ text } = await server.call('browser_click', { selector: 'button' })) && text;
  await expect.poll(click, { timeout: 120_000 }).toContain('Edited');
  expect(text).toContain(`${placeOf(root, 'lib/orders.ts', 'items.length')}:`);
  expect(text).toContain(`from ${placeOf(root, 'app/handler/page.tsx', 'totalOf({})')} `);
}
