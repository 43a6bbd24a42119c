import type { Site } from '../../project/site.ts';
import { NPM_INSTALL } from '../../workflows/generate/scaffold/node-packages.ts';
import { createVite, viteConfig } from '../vite/template.ts';

const APP = `import { useEffect, useState } from 'react'

async function fetchGreeting(): Promise<string> {
  const response = await fetch('/api/hello')
  if (!response.ok) throw new Error(\`The API answered \${response.status}\`)
  const { message } = (await response.json()) as { message: string }
  return message
}

function App() {
  const [greeting, setGreeting] = useState('Loading…')

  useEffect(() => {
    fetchGreeting().then(setGreeting, (error: Error) => setGreeting(error.message))
  }, [])

  return (
    <main>
      <h1>{greeting}</h1>
      <p>
        This page is <code>frontend/src/App.tsx</code>. Its heading comes from <code>GET /api/hello</code>.
      </p>
    </main>
  )
}

export default App
`;

const DEV_SCRIPT = `// Starts the React app and the PHP API, the latter on a free port that Vite proxies /api to.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer as createSocket } from 'node:net'
import { fileURLToPath } from 'node:url'
import { createServer } from 'vite'

const folder = (name) => fileURLToPath(new URL(name, import.meta.url))

const probe = createSocket().listen(0, '127.0.0.1')
await once(probe, 'listening')
const address = \`127.0.0.1:\${probe.address().port}\`
probe.close()
process.env.API_URL = \`http://\${address}\`

const vite = await createServer({ root: folder('frontend'), server: { port: Number(process.env.PORT) || undefined } })
await vite.listen()
vite.printUrls()

// Without the setting, OPcache serves old code for two seconds after an edit.
const php = spawn('php', ['-d', 'opcache.revalidate_freq=0', '-S', address], {
  cwd: folder('backend/public'),
  stdio: ['ignore', 'inherit', 'inherit'],
})
php.on('exit', (code) => process.exit(code ?? 1))
process.on('exit', () => php.kill())
`;

/** Adds `frontend/` beside `backend/`, and one script that starts both. `usualPort` is the framework's own server's. */
export async function addReact(site: Site, usualPort: number): Promise<void> {
  const frontend = site.part('frontend');
  await createVite(frontend, 'react-ts');
  frontend.remove('src/App.css', 'src/assets');
  frontend.write({ 'src/App.tsx': APP });
  const proxy = `server: {\n    proxy: { '/api': process.env.API_URL ?? 'http://localhost:${usualPort}' },\n  },\n  `;
  frontend.replace(viteConfig(frontend), /\bplugins\s*:/, (plugins) => proxy + plugins);
  site.write({
    'package.json': {
      name: site.name,
      private: true,
      workspaces: ['frontend'],
      scripts: { dev: 'node dev.mjs', build: 'npm run build --workspace frontend' },
    },
    'dev.mjs': DEV_SCRIPT,
    '.gitignore': 'node_modules\n',
  });
  site.work.notes.push('frontend/src/App.tsx fetches /api/hello from backend/. The dev script starts both.');
  if (site.work.install) await site.run(NPM_INSTALL);
}
