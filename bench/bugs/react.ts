import { viteApp } from '../../test/support/app-cache.ts';
import { freePort } from '../../test/support/files.ts';
import type { BuggyApp } from './bug.ts';

const APP = `import { useEffect, useState } from 'react';
import { initials, loadSettings } from './lib/people';
import './team.css';

interface Member {
  name: string;
  roles?: string[];
}

function Roles({ member }: { member: Member }) {
  return <p>{member.roles!.join(', ')}</p>;
}

function Chart() {
  useEffect(() => {
    document.querySelector<HTMLCanvasElement>('#chart')!.getContext('2d');
  }, []);
  return <p>Chart</p>;
}

export default function App() {
  const [view, setView] = useState('');
  const send = async (path: string) => {
    const response = await fetch(path, { method: 'POST' });
    setView(response.ok ? 'sent' : 'failed');
  };
  return (
    <main>
      <h1>Team</h1>
      <button onClick={() => setView(initials(''))}>Initials</button>
      <button onClick={() => loadSettings().then(setView)}>Settings</button>
      <button onClick={() => setView('roles')}>Roles</button>
      <button onClick={() => setView('chart')}>Chart</button>
      <button onClick={() => send('/api/invites')}>Invite</button>
      <button onClick={() => send('/api/exports')}>Export</button>
      <p role="status">{view}</p>
      {view === 'roles' && <Roles member={{ name: 'Guest' }} />}
      {view === 'chart' && <Chart />}
      <h2 className="banner">Welcome to the team</h2>
    </main>
  );
}
`;

const PEOPLE = `type Initials = string;

/** The first letters of a full name. */
export function initials(name: string): Initials {
  const [first, last] = name.split(' ');
  return first[0] + last[0];
}

export async function loadSettings(): Promise<string> {
  const response = await fetch('/api/settings');
  const settings = await response.json();
  return settings.theme.name;
}
`;

const CSS = `main {
  padding: 1rem;
}

.banner { width: 640px; }
`;

const api = (port: number): string => `import express from 'express';
import { setTimeout as sleep } from 'node:timers/promises';

const app = express();
app.get('/api/settings', (_request, response) => response.json({}));
app.post('/api/invites', (request, response) => {
  response.json({ to: request.body.email });
});
app.post('/api/exports', async (_request, response) => {
  await sleep(300);
  response.json(new Array(-1));
});
app.use((error, _request, response, _next) => {
  console.error(error);
  response.status(500).json({ error: 'Something went wrong' });
});
app.listen(${port});
`;

const config = (apiPort: number): string => `import react from '@vitejs/plugin-react';

export default { plugins: [react()], server: { proxy: { '/api': 'http://localhost:${apiPort}' } } };
`;

const [app, people, server] = ['src/App.tsx', 'src/lib/people.ts', 'server/index.js'];

export const react: BuggyApp = {
  name: 'Vite + React, Express',
  base: () => viteApp('react-ts', ['express']),
  async files() {
    const port = await freePort();
    return { [app]: APP, [people]: PEOPLE, [server]: api(port), 'src/team.css': CSS, 'vite.config.ts': config(port) };
  },
  bugs: [
    { title: 'handler', page: '/', trigger: { click: 'Initials' }, file: people, code: 'last[0]' },
    { title: 'after await', page: '/', trigger: { click: 'Settings' }, file: people, code: 'theme.name' },
    { title: 'render', page: '/', trigger: { click: 'Roles' }, file: app, code: 'roles!.join' },
    { title: 'effect', page: '/', trigger: { click: 'Chart' }, file: app, code: 'getContext' },
    { title: 'API route', page: '/', trigger: { click: 'Invite' }, file: server, code: 'body.email' },
    { title: 'API, 300 ms late', page: '/', trigger: { click: 'Export' }, file: server, code: 'Array(-1)' },
    { title: 'overflow', page: '/', trigger: 'overflow', file: 'src/team.css', code: '640px' },
    { title: 'syntax', page: '/', trigger: { replace: "split(' ')" }, file: people, code: "split(' '))" },
    { title: 'missing module', page: '/', trigger: { replace: './lib/people' }, file: app, code: './lib/persons' },
  ],
};
