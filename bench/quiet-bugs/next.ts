import { nextApp } from '../../test/support/frameworks.ts';
import { addSqlite, LIBRARY_SQL, type QuietApp } from './app.ts';

const library = (service: string): string => `import Database from "better-sqlite3";

export const db = new Database("library.db");
if (!db.pragma("table_info(books)").length) db.exec(${JSON.stringify(LIBRARY_SQL)});

export async function featuredTitles() {
  try {
    const book = db.prepare("SELECT * FROM books WHERE id = 1").get();
    return [book.title, book.subtitle.trim()]; «/featured»
  } catch { «/featured»
    return [];
  }
}

export async function bestsellers() {
  const response = await fetch("${service}/v1/bestsellers", { cache: "no-store" }); «/bestsellers»
  if (!response.ok) return []; «/bestsellers»
  return response.json();
}

export async function euroRate() {
  const response = await fetch("${service}/rates", { cache: "no-store" });
  return (await response.json()).eur;
}
`;

const ACTIONS = `"use server";

import { revalidatePath } from "next/cache";
import { redirect } from "next/navigation";
import { db } from "@/lib/library";

export async function archive(form: FormData) {
  db.prepare("UPDATE books SET status = 'archived' WHERE id = ?").run(form.get("id")); «Archive»
  revalidatePath("/");
}

export async function feature(form: FormData) {
  const id = form.get("bookId");
  if (form.get("agreed") !== "true") return; «Feature»
  db.prepare("UPDATE books SET status = 'featured' WHERE id = ?").run(id);
  revalidatePath("/");
}

export async function publish(form: FormData) {
  db.prepare("UPDATE books SET status = 'published' WHERE id = ?").run(form.get("bookId"));
  revalidatePath("/");
}

export async function create() {
  db.prepare("INSERT INTO books (title) VALUES (?)").run("Emma");
  redirect("/books");
}
`;

const HOME = `"use client";

import { useState } from "react";
import { archive, create, feature, publish } from "./actions";

export default function Home() {
  const [status, setStatus] = useState("");
  async function order(body: object) {
    const response = await fetch("/api/orders", { method: "POST", body: JSON.stringify(body) });
    setStatus(await response.text());
  }
  return (
    <form>
      <input type="hidden" name="bookId" value="3" />
      <input type="checkbox" name="agreed" aria-label="Agreed" defaultChecked />
      <button formAction={archive}>Archive</button>
      <button formAction={feature}>Feature</button>
      <button formAction={publish}>Publish</button>
      <button formAction={create}>Create</button>
      <button type="button" onClick={() => order({ items: [3] })}>Order</button>
      <button type="button" onClick={() => order({ lines: [3] })}>Reorder</button>
      <p role="status">{status}</p>
    </form>
  );
}
`;

const ORDERS = `export async function POST(request: Request) {
  try {
    const order = await request.json();
    return Response.json({ count: order.lines.length }); «Order»
  } catch { «Order»
    return Response.json({ error: "Could not place the order" }, { status: 500 });
  }
}
`;

const pageOf = (imported: string, body: string): string => `import { ${imported} } from "@/lib/library";

export default async function Page() {
  ${body}
}
`;

const RATES = `import { Suspense } from "react";
import { euroRate } from "@/lib/library";

async function Rate() {
  return <p>{await euroRate()} euros</p>;
}

export default function Page() {
  return <Suspense fallback="Loading"><Rate /></Suspense>;
}
`;

export const next: QuietApp = {
  name: 'next',
  base: nextApp,
  files: (service) => ({
    'lib/library.ts': library(service),
    'app/globals.css': '',
    'app/actions.ts': ACTIONS,
    'app/page.tsx': HOME,
    'app/api/orders/route.ts': ORDERS,
    'app/featured/page.tsx': pageOf('featuredTitles', 'return <p>Featured: {(await featuredTitles()).join()}</p>;'),
    'app/bestsellers/page.tsx': pageOf('bestsellers', 'return <p>{(await bestsellers()).length} bestsellers</p>;'),
    'app/stock/page.tsx': pageOf(
      'db',
      `const stock = db.prepare("SELECT sum(price) FROM books").get(); «/stock»
  return <p>Stock is worth {(stock.total / 100).toFixed(2)}</p>; «/stock»`,
    ),
    'app/books/page.tsx': pageOf(
      'db',
      `const books = db.prepare("SELECT * FROM books").all();
  return <ul>{books.map((book) => <li key={book.id}>{book.title}</li>)}</ul>;`,
    ),
    'app/rates/page.tsx': RATES,
    'app/bestsellers/loading.tsx': 'export default function Loading() {\n  return <p>Loading</p>;\n}\n',
    'app/catalog/page.tsx': `import { redirect } from "next/navigation";\n\nexport default function Page() {\n  redirect("/books");\n}\n`,
  }),
  prepare: addSqlite,
  bugs: [
    { action: '/featured', title: 'catch in a server component' },
    { action: '/bestsellers', title: 'outgoing 404, taken as empty' },
    { action: '/stock', title: 'NaN from the server' },
    { action: 'Archive', title: 'Server Action updates no row' },
    { action: 'Order', title: '500 that is not logged' },
    { action: 'Feature', title: 'early return in a Server Action', trace: true },
  ],
  healthy: ['/', '/books', '/rates', '/catalog', 'Publish', 'Create', 'Reorder'],
  deliberate: [],
};
