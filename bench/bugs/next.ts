import { nextApp } from '../../test/support/frameworks.ts';
import type { BuggyApp } from './bug.ts';

const FILES = {
  'lib/posts.ts': `export interface Post {
  title: string;
  tags: string[];
}

export async function tagsOf(slug: string): Promise<string[]> {
  const posts = new Map<string, Post>();
  return posts.get(slug)!.tags;
}
`,
  'app/posts/[slug]/page.tsx': `import { tagsOf } from "@/lib/posts";

export default async function Post({ params }: { params: Promise<{ slug: string }> }) {
  const tags = await tagsOf((await params).slug);
  return <p>{tags.join(", ")}</p>;
}
`,
  'app/feed/page.tsx': `import { connection } from "next/server";
import { Suspense } from "react";

async function Comments() {
  await connection();
  const endpoint = new URL(process.env.COMMENTS_URL!);
  return <p>{endpoint.host}</p>;
}

export default function Feed() {
  return (
    <Suspense fallback={<p>Loading</p>}>
      <Comments />
    </Suspense>
  );
}
`,
  'app/lucky/page.tsx': `"use client";

export default function Lucky() {
  return (
    <main>
      <h1>Your number</h1>
      <strong>{Math.random()}</strong>
    </main>
  );
}
`,
  'app/api/likes/route.ts': `export async function POST(request: Request) {
  const session = request.headers.get("x-session");
  return Response.json({ user: session!.split(":")[0] });
}
`,
  'app/editor/actions.ts': `"use server";

export async function publish(form: FormData) {
  const date = new Date(String(form.get("date")));
  console.log(date.toISOString());
}
`,
  'app/editor/page.tsx': `"use client";

import { publish } from "./actions";

export default function Editor() {
  function preview() {
    const draft = decodeURIComponent("100%");
    console.log(draft);
  }
  return (
    <main>
      <button onClick={preview}>Preview</button>
      <button onClick={() => fetch("/api/likes", { method: "POST" })}>Like</button>
      <form action={publish}>
        <button>Publish</button>
      </form>
    </main>
  );
}
`,
};

const [page, editor] = ['/editor', 'app/editor/page.tsx'];

export const next: BuggyApp = {
  name: 'Next',
  base: nextApp,
  files: () => FILES,
  bugs: [
    { title: 'server component', page: '/posts/hello', trigger: 'load', file: 'lib/posts.ts', code: '!.tags' },
    { title: 'inside Suspense', page: '/feed', trigger: 'load', file: 'app/feed/page.tsx', code: 'new URL' },
    { title: 'hydration', page: '/lucky', trigger: 'load', file: 'app/lucky/page.tsx', code: 'Math.random' },
    { title: 'handler', page, trigger: { click: 'Preview' }, file: editor, code: 'decodeURIComponent' },
    { title: 'route handler', page, trigger: { click: 'Like' }, file: 'app/api/likes/route.ts', code: 'split' },
    { title: 'Server Action', page, trigger: { click: 'Publish' }, file: 'app/editor/actions.ts', code: 'toISO' },
    { title: 'missing module', page, trigger: { replace: './actions"' }, file: editor, code: './action"' },
  ],
};
