import type { Files } from '../../support/projects.ts';

// Small apps, each with habits of its own. They share one node_modules, above them.

export const PACKAGES =
  `typescript@6 prettier@3 tsx@4 vitest@4 jsdom@26 @testing-library/react@16 @testing-library/dom@10
  react-router@7 @react-router/dev@7 @react-router/node@7 isbot@5 @tanstack/react-router@1 @tanstack/router-plugin@1
  styled-components@6 tailwindcss@4 @tailwindcss/vite@4 storybook@10 @storybook/react-vite@10
  express@5 @types/express@5 fastify@5 @fastify/autoload@6`.split(/\s+/);

const TESTING = ['vitest', 'jsdom', '@testing-library/react'];

function manifest(scripts: object, dependencies: string[], type = 'module') {
  return {
    private: true,
    type,
    scripts: { lint: 'oxlint -c ../.oxlintrc.json', ...scripts },
    dependencies: Object.fromEntries([...dependencies, 'oxlint'].map((name) => [name, '*'])),
  };
}

function tsconfig(options: object = {}, include = ['src']) {
  return { extends: '../tsconfig.app.json', compilerOptions: { strict: true, ...options }, include };
}

function viteFiles(main: string, dependencies: string[], plugin = ['', '']): Files {
  return {
    'package.json': manifest({ dev: 'vite' }, ['react', 'react-dom', 'vite', ...dependencies]),
    'index.html': `<!doctype html><title>App</title><link rel="icon" href="data:,"><div id="root"></div><script type="module" src="/src/${main}"></script>`,
    'vite.config.js': `import react from '@vitejs/plugin-react';\n${plugin[0]}
export default { cacheDir: '.vite', plugins: [${plugin[1]}react()], resolve: { alias: { '@': import.meta.dirname + '/src' } } };\n`,
  };
}

/** TypeScript, CSS Modules, named arrow functions in folders, barrels, an alias, Prettier, route objects. */
const modules: Files = {
  ...viteFiles('main.tsx', ['typescript', 'react-router', 'prettier', '@storybook/react-vite', ...TESTING]),
  '.prettierrc': '{ "printWidth": 70 }\n',
  '.prettierignore': '*.json\n*.html\nvite.config.js\n.vite\n',
  'tsconfig.json': tsconfig({ paths: { '@/*': ['./src/*'] } }),
  'src/types.ts': 'export interface User {\n  id: number;\n  name: string;\n  tags: string[];\n}\n',
  'src/components/index.ts': 'export * from "./Shell";\n',
  'src/components/Shell/index.ts': 'export { Shell } from "./Shell";\n',
  'src/components/Shell/Shell.module.css': '.shell {\n  margin: 1rem;\n}\n',
  'src/components/Shell/Shell.tsx': `import { Outlet } from "react-router";
import styles from "./Shell.module.css";

type ShellProps = { title: string };

export const Shell = ({ title }: ShellProps) => (
  <main className={styles.shell} aria-label={title}>
    <Outlet />
  </main>
);
`,
  'src/pages/HomePage.tsx': 'export const HomePage = () => <h1>Home</h1>;\n',
  'src/main.tsx': `import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider } from "react-router";
import { Shell } from "@/components";
import { HomePage } from "@/pages/HomePage";

const router = createBrowserRouter([
  {
    path: "/",
    element: <Shell title="Shell" />,
    children: [
      { index: true, element: <HomePage /> },
      // Keep this last.
      { path: "*", element: <p>Lost</p> },
    ],
  },
]);

createRoot(document.getElementById("root")!).render(
  <RouterProvider router={router} />,
);
`,
};

/** JavaScript, styled-components, default exports, kebab-case, tabs, no semicolons, `<Routes>`, no Testing Library. */
const styled: Files = {
  ...viteFiles('main.jsx', ['react-router', 'styled-components', 'vitest']),
  'src/components/home-banner.jsx': `import styled from 'styled-components'

const Title = styled.h1\`
\tcolor: teal;
\`

export default function HomeBanner() {
\treturn <Title>Home</Title>
}
`,
  'src/main.jsx': `import { createRoot } from 'react-dom/client'
import { BrowserRouter, Route, Routes } from 'react-router'
import HomeBanner from './components/home-banner'

createRoot(document.getElementById('root')).render(
\t<BrowserRouter>
\t\t<Routes>
\t\t\t<Route path="/" element={<HomeBanner />} />
\t\t</Routes>
\t</BrowserRouter>,
)
`,
};

const TANSTACK_START = `const router = createRouter({ routeTree })

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router
  }
}

createRoot(document.getElementById('root')!).render(<RouterProvider router={router} />)
`;

/** TanStack Router's file routes, with Tailwind. `posts.tsx` has no outlet. */
const fileRoutes: Files = {
  ...viteFiles(
    'main.tsx',
    ['typescript', '@tanstack/react-router', '@tanstack/router-plugin', 'tailwindcss'],
    [
      "import { tanstackRouter } from '@tanstack/router-plugin/vite';\nimport tailwind from '@tailwindcss/vite';",
      "tanstackRouter({ target: 'react' }), tailwind(), ",
    ],
  ),
  'tsconfig.json': tsconfig(),
  'src/index.css': "@import 'tailwindcss';\n",
  'src/routes/__root.tsx': `import { createRootRoute, Outlet } from '@tanstack/react-router'

export const Route = createRootRoute({ component: Outlet })
`,
  'src/routes/posts.tsx': `import { createFileRoute } from '@tanstack/react-router'

export const Route = createFileRoute('/posts')({ component: () => <h1>All posts</h1> })
`,
  'src/main.tsx': `import { createRouter, RouterProvider } from '@tanstack/react-router'
import { createRoot } from 'react-dom/client'
import './index.css'
import { routeTree } from './routeTree.gen'

${TANSTACK_START}`,
};

const codeRoutes: Files = {
  ...viteFiles('main.tsx', ['typescript', '@tanstack/react-router']),
  'tsconfig.json': tsconfig(),
  'src/main.tsx': `import { createRootRoute, createRoute, createRouter, RouterProvider } from '@tanstack/react-router'
import { createRoot } from 'react-dom/client'

const rootRoute = createRootRoute()
const homeRoute = createRoute({ getParentRoute: () => rootRoute, path: '/', component: () => <h1>Home</h1> })

const routeTree = rootRoute.addChildren([homeRoute])

${TANSTACK_START}`,
};

/** React Router's framework mode. */
const framework: Files = {
  'package.json': manifest(
    { dev: 'react-router dev' },
    'react react-dom vite typescript react-router @react-router/dev @react-router/node isbot'.split(' '),
  ),
  'tsconfig.json': tsconfig({}, ['app']),
  'vite.config.js':
    "import { reactRouter } from '@react-router/dev/vite';\n\nexport default { cacheDir: '.vite', plugins: [reactRouter()] };\n",
  'app/routes.ts': `import { type RouteConfig, index } from "@react-router/dev/routes";

export default [index("routes/home.tsx")] satisfies RouteConfig;
`,
  'app/routes/home.tsx': 'export default function Home() {\n  return <h1>Home</h1>;\n}\n',
  'app/entry.client.tsx': `import { hydrateRoot } from "react-dom/client";
import { HydratedRouter } from "react-router/dom";

hydrateRoot(document, <HydratedRouter />);
`,
  'app/root.tsx': `import { Outlet, Scripts } from "react-router";

export default function Root() {
  return (
    <html lang="en">
      <head>
        <link rel="icon" href="data:," />
      </head>
      <body>
        <Outlet />
        <Scripts />
      </body>
    </html>
  );
}
`,
};

const LISTENS = '{ port: Number(process.env.PORT) }';
const NODE_TYPES = { module: 'nodenext', moduleResolution: 'nodenext', types: ['node'] };

/** TypeScript, with a folder for each resource and a 404 handler. */
const expressRouters: Files = {
  'package.json': manifest({ dev: 'tsx src/server.ts' }, ['express', 'typescript']),
  'tsconfig.json': tsconfig(NODE_TYPES),
  'src/users/users.routes.ts': `import { Router } from 'express';

export const usersRouter = Router();

usersRouter.get('/:id', (req, res) => {
  res.json({ user: req.params.id });
});
`,
  'src/server.ts': `import express from 'express';
import { usersRouter } from './users/users.routes.js';

const app = express();
app.use(express.json());
app.use('/api/users', usersRouter);
app.use((_req, res) => {
  res.status(404).end();
});
app.listen(${LISTENS});
`,
};

/** CommonJS in one file, with no route but a catch-all. */
const expressFile: Files = {
  'package.json': manifest({ dev: 'node server.js' }, ['express'], 'commonjs'),
  'server.js': `const express = require('express')

const app = express()
app.use(express.json())

app.all('/{*any}', (_req, res) => res.status(404).end())

app.listen(${LISTENS})
`,
};

const fastifyPlugins: Files = {
  'package.json': manifest({ dev: 'tsx src/server.ts' }, ['fastify', 'typescript']),
  'tsconfig.json': tsconfig(NODE_TYPES),
  'src/routes/users.ts': `import type { FastifyInstance } from 'fastify';

export default async function users(server: FastifyInstance) {
  server.get('/:id', async () => ({ user: true }));
}
`,
  'src/server.ts': `import Fastify from 'fastify';
import users from './routes/users.js';

const app = Fastify();
await app.register(users, { prefix: '/api/users' });
await app.listen(${LISTENS});
`,
};

const fastifyAutoload: Files = {
  'package.json': manifest({ dev: 'node server.js' }, ['fastify', '@fastify/autoload'], 'commonjs'),
  'routes/root.js': "module.exports = async function (fastify) {\n  fastify.get('/', async () => ({}))\n}\n",
  'server.js': `const path = require('node:path')
const fastify = require('fastify')()

fastify.register(require('@fastify/autoload'), { dir: path.join(__dirname, 'routes') })
fastify.listen(${LISTENS})
`,
};

export const SERVERS = { expressRouters, expressFile, fastifyPlugins, fastifyAutoload };

export const APP_FILES: Files = Object.fromEntries(
  Object.entries({ modules, styled, fileRoutes, codeRoutes, framework, ...SERVERS }).flatMap(([app, files]) =>
    Object.entries(files).map(([name, content]) => [`${app}/${name}`, content]),
  ),
);
