export const TYPE_ERROR = ['sound = 1', 'sound: string = 1'] as const;

/** A module with something for the contract to break, below its first line. */
export const SOUND = '// The contract breaks the next line.\nexport const sound = 1;\n';

export const throwing = (part: string) => `throw new Error('${part} broke');`;

/** The body of a React component for `/`. */
export const REACT_HOME = `  function fail() {
    ${throwing('handler')}
  }
  return (
    <main>
      <h1>Shop {sound}</h1>
      <button onClick={fail}>Throw</button>
    </main>
  );`;

export const REACT_APP = `const sound = 1;\n\nexport default function App() {\n${REACT_HOME}\n}\n`;

export const VUE_HOME = `<script setup lang="ts">
const sound = 1;
function fail(): void {
  ${throwing('handler')}
}
</script>

<template>
  <main>
    <h1>Shop {{ sound }}</h1>
    <button @click="fail">Throw</button>
  </main>
</template>
`;

export const SVELTE_HOME = `<script lang="ts">
  const sound = 1;
  function fail(): void {
    ${throwing('handler')}
  }
</script>

<h1>Shop {sound}</h1>
<button onclick={fail}>Throw</button>
`;

export function tsconfig(compilerOptions: object, include: string[]) {
  const usual = { strict: true, skipLibCheck: true, target: 'es2022', module: 'preserve', types: [] };
  return { compilerOptions: { ...usual, ...compilerOptions }, include };
}

/** Laravel's files around the React pages of `resources/js/Pages`. Vite listens at `TEST_VITE_PORT`. */
export const INERTIA_SHELL = {
  'vite.config.js': `import laravel from 'laravel-vite-plugin';
export default {
  plugins: [laravel({ input: ['resources/js/app.jsx'] })],
  esbuild: { jsx: 'automatic' },
  server: { port: Number(process.env.TEST_VITE_PORT) },
};`,
  'resources/views/app.blade.php':
    "<!DOCTYPE html>\n<title>Tea</title>\n@vite('resources/js/app.jsx')\n<body>@inertia</body>\n",
  'resources/js/app.jsx': `import { createInertiaApp } from '@inertiajs/react';
import { createRoot } from 'react-dom/client';

const pages = import.meta.glob('./Pages/*.jsx', { eager: true });
createInertiaApp({ resolve: (name) => pages[\`./Pages/\${name}.jsx\`], setup: ({ el, App, props }) => createRoot(el).render(<App {...props} />) });`,
};
