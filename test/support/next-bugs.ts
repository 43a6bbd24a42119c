import type { Files } from './projects.ts';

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
import { connection } from "next/server";

async function Stock() {
  await connection();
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
