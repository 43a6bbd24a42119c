import type { Template } from '../../project/abilities/template.ts';
import type { Files } from '../../project/site.ts';

function staticFiles(name: string): Files {
  return {
    'index.html': `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>${name}</title>
    <link rel="icon" href="data:," />
    <link rel="stylesheet" href="styles.css" />
    <script src="script.js" defer></script>
  </head>
  <body>
    <main>
      <h1>${name}</h1>
      <button type="button" id="counter">Clicks: 0</button>
    </main>
  </body>
</html>
`,
    'styles.css': `:root {
  color-scheme: light dark;
  font-family: system-ui, sans-serif;
  line-height: 1.5;
}

main {
  max-width: 40rem;
  margin: 4rem auto;
  padding: 0 1rem;
}

button {
  padding: 0.5rem 1rem;
  font: inherit;
}
`,
    'script.js': `const counter = document.querySelector('#counter');
let clicks = 0;

counter.addEventListener('click', () => {
  clicks += 1;
  counter.textContent = \`Clicks: \${clicks}\`;
});
`,
  };
}

export const staticHtml: Template = {
  origin: 'the built-in files',
  files: staticFiles,
  hasNoDependencies: true,
  build: (site) => site.write(staticFiles(site.name)),
};
