import type { Template } from '../../project/abilities/template.ts';
import type { Files, Site } from '../../project/site.ts';
import { installNodePackages } from '../../workflows/generate/scaffold/node-packages.ts';
import { viteConfig } from '../vite/template.ts';
import { createLaravel, addLaravelGreeting, installLaravel } from './template.ts';

const FILES: Files = {
  'resources/views/app.blade.php': `<!DOCTYPE html>
<html lang="{{ str_replace('_', '-', app()->getLocale()) }}">
    <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title inertia>{{ config('app.name') }}</title>
        @viteReactRefresh
        @vite(['resources/css/app.css', 'resources/js/app.jsx'])
        @inertiaHead
    </head>
    <body>
        @inertia
    </body>
</html>
`,
  'resources/js/app.jsx': `import { createInertiaApp } from '@inertiajs/react';
import { createRoot } from 'react-dom/client';

const pages = import.meta.glob('./pages/**/*.jsx');

createInertiaApp({
    resolve: (name) => pages[\`./pages/\${name}.jsx\`](),
    setup({ el, App, props }) {
        createRoot(el).render(<App {...props} />);
    },
});
`,
  'resources/js/pages/Home.jsx': `import { useEffect, useState } from 'react';

export default function Home({ version }) {
    const [greeting, setGreeting] = useState('Loading…');

    useEffect(() => {
        fetch('/api/hello')
            .then((response) => response.json())
            .then(({ message }) => setGreeting(message))
            .catch((error) => setGreeting(error.message));
    }, []);

    return (
        <main className="mx-auto max-w-xl p-8">
            <h1 className="text-3xl font-semibold">{greeting}</h1>
            <p>The heading comes from GET /api/hello. The version, {version}, is a prop from routes/web.php.</p>
        </main>
    );
}
`,
  'routes/web.php': String.raw`<?php

use Illuminate\Support\Facades\Route;

Route::get('/', function () {
    return inertia('Home', ['version' => app()->version()]);
});
`,
  'app/Http/Middleware/HandleInertiaRequests.php': String.raw`<?php

namespace App\Http\Middleware;

use Inertia\Middleware;

class HandleInertiaRequests extends Middleware
{
    protected $rootView = 'app';
}
`,
};

function wirePhp(site: Site): void {
  site.declare('composer.json', 'require', { 'inertiajs/inertia-laravel': '^2.0' });
  site.replace(
    'bootstrap/app.php',
    /(->withMiddleware\([^{]*?(\$\w+)[^{]*\{)(?:\s*\/\/$)?/m,
    (_, opening, middleware) => `${opening}\n        ${middleware}->web(append: HandleInertiaRequests::class);`,
  );
  // Pint wants it imported, and first. Where there are no imports, it goes before the code.
  site.replace(
    'bootstrap/app.php',
    /^(?:use|return) /m,
    (start) => `use App\\Http\\Middleware\\HandleInertiaRequests;\n${start}`,
  );
  // Tests must not need the built assets.
  const setUp =
    'protected function setUp(): void\n    {\n        parent::setUp();\n\n        $this->withoutVite();\n    }';
  site.replace(
    'tests/TestCase.php',
    /(\bclass TestCase\b[^{]*\{)(?:\s*\/\/$)?/m,
    (_, opening) => `${opening}\n    ${setUp}`,
  );
}

function wireVite(site: Site): void {
  site.declare('package.json', 'dependencies', {
    '@inertiajs/react': '^2.0.0',
    react: '^19.0.0',
    'react-dom': '^19.0.0',
  });
  site.declare('package.json', 'devDependencies', { '@vitejs/plugin-react': '^5.0.0' });
  const config = viteConfig(site);
  site.replace(config, /resources\/js\/app\.[jt]s\b/, () => 'resources/js/app.jsx');
  site.replace(config, /^import /m, (first) => `import react from '@vitejs/plugin-react';\n${first}`);
  site.replace(config, /\bplugins\s*:[^[]*\[(\s*)/, (opening, margin) => `${opening}react(),${margin || ' '}`);
}

/** Laravel with React pages of its own, without the accounts and components of the starter kit. */
export const laravelInertia: Template = {
  origin: 'laravel/laravel, with Inertia and React',
  async build(site) {
    await createLaravel(site);
    site.remove('resources/js', 'resources/views/welcome.blade.php');
    site.write(FILES);
    wirePhp(site);
    wireVite(site);
    await addLaravelGreeting(site);
    await installLaravel(site);
    await installNodePackages(site, '@inertiajs/react');
  },
};
