import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { nextApp, node24Environment, nuxtApp } from '../../support/frameworks.ts';
import { edit, placeOf, type Files } from '../../support/projects.ts';
import { copyOf, vite5App, viteApp } from '../../support/real-apps.ts';
import { expectBuildErrors } from '../../support/replies.ts';
import { slowVariant } from '../../support/variants.ts';

const BUTTON = `import { memo, useState } from 'react';
import styles from './Button.module.css';

export const Button = memo(function Button({ label }) {
  const [clicks, setClicks] = useState(0);
  return (
    <button className={styles.button} onClick={() => setClicks(clicks + 1)}>
      {label}
    </button>
  );
});
`;
const BUTTON_CSS = `.other {\n  color: red;\n}\n\n.button {\n  color: navy;\n  background: white;\n}\n`;
const CARD = `import { Button } from './Button';

export function Card({ name }) {
  return (
    <article className="card">
      <h2>{name}</h2>
      <Button label={'Buy ' + name} />
    </article>
  );
}
`;
const SHOP = `import { Card } from './Card';

export default function Shop() {
  return (
    <main className="shop">
      <p className="wide">Teas</p>
      <img src="data:," />
      {['Assam', 'Sencha', 'Oolong', 'Mint', 'Chai'].map((name) => (
        <Card key={name} name={name} />
      ))}
    </main>
  );
}
`;
const CARELESS = `export default function Careless({ title }) {
  return (
    <main title={title}>
      <p>
        <div>Nested</div>
      </p>
      <b class="one" />
      <b className="other" />
      <Plain />
    </main>
  );
}

const Plain = () => <div tabindex="0" />;
`;
const SHOP_CSS = `/* The shop */\n.shop {\n  display: block;\n\n  & .wide {\n    width: 640px;\n  }\n}\n`;

const reactFiles = (folder: string, directive = '') => ({
  [`${folder}/Button.jsx`]: directive + BUTTON,
  [`${folder}/Button.module.css`]: BUTTON_CSS,
  [`${folder}/Card.jsx`]: CARD,
});
const entry = (script: string) =>
  `<!doctype html><html lang="en"><title>Shop</title><div id="root"></div><script type="module" src="/src/${script}"></script>`;
const reactMain = (styles: string) =>
  `import { createRoot } from 'react-dom/client';\nimport Shop from './Shop';\nimport '${styles}';\n\ncreateRoot(document.getElementById('root')).render(<Shop />);\n`;

/** One server and one dev server for the tests of the enclosing `describe`. */
function served(
  app: () => Promise<string>,
  files: Files,
  prepare?: (root: string) => Promise<Record<string, string>> | void,
) {
  const site = {
    root: '',
    server: undefined as Server,
    at: (file: string, holding: string) => placeOf(site.root, file, holding),
    call: (name: string, args = {}) => site.server.call(name, args),
    open: (url: string) => site.server.call('browser_navigate', { url }),
    inspect: (selector: string, styles?: string[]) => site.call('browser_inspect_dom', { selector, styles }),
    async auditStartPage() {
      await site.open('/');
      const { findings } = (await site.call('browser_audit')).data;
      return findings.map((found) => `${found.code} ${found.rules[0]?.selector}`);
    },
  };
  beforeAll(async () => {
    site.root = copyOf(await app(), files);
    site.server = await connect({ root: site.root, env: (await prepare?.(site.root)) || undefined });
    await site.call('start_dev_server', { timeoutMs: 200_000 });
  });
  afterAll(() => site.server?.close());
  return site;
}

/** A true fault of create-vite's start page: its button has a contrast of 3.8:1. */
const FAINT_COUNTER = ['color-contrast .counter'];

const place = ({ file, line }) => `${file}:${line}`;

/** What must hold for the same components under each React and each bundler. */
function testReact(site: ReturnType<typeof served>, url: string, folder: string, shopFile: string, cssFile: string) {
  test('an element has its line, its owners and its CSS module rule', async () => {
    await site.open(url);
    const { data } = await site.inspect('button "Buy Sencha"');
    expect(place(data.source)).toBe(site.at(`${folder}/Button.jsx`, '<button'));
    expect(data.owners.slice(0, 2).map((owner) => `${owner.name} ${place(owner)}`)).toEqual([
      `Button ${site.at(`${folder}/Card.jsx`, '<Button')}`,
      `Card ${site.at(shopFile, '<Card')}`,
    ]);
    expect(data.owners[2].name).toBe('Shop');
    expect(`${place(data.rules[0])} ${data.rules[0].selector}`).toBe(`${folder}/Button.module.css:5 .button`);
  });

  test('an audit puts an overflow and a missing alt at their lines', async () => {
    const { findings } = (await site.call('browser_audit', { kinds: ['layout', 'a11y'] })).data;
    expect(findings.map((found) => [found.code, place(found), ...found.rules.map(place)])).toEqual([
      ['overflow', site.at(shopFile, 'wide'), site.at(cssFile, '.wide')],
      ['image-alt', site.at(shopFile, '<img')],
    ]);
  });

  test('the component tree has current props and state, and folds a list', async () => {
    await site.call('browser_click', { selector: 'button "Buy Sencha"' });
    const one = (await site.call('browser_components', { selector: 'button "Buy Sencha"' })).text;
    expect(one).toMatch(/^Button \S+Button.jsx:\d+ e\d+ props {"label":"Buy Sencha"} state \[1\]$/);
    const all = (await site.call('components')).text;
    expect(all).toMatch(
      /Shop .*\n +Card (?:\(server\) )?key "Assam" .* props {"name":"Assam"}\n +Button [^]*… 2 more Card/,
    );
    expect(all).not.toMatch(/Boundary|Router/);
  });
}

describe('React 19 on Vite', () => {
  const site = served(viteApp, {
    ...reactFiles('src'),
    'shop.html': entry('shop.jsx'),
    'src/shop.jsx': reactMain('./all.css').replace('./Shop', './ShopPage'),
    'src/ShopPage.jsx': SHOP,
    'src/all.css': `@import './shop.css';\n`,
    'src/shop.css': SHOP_CSS,
    'huge.html': entry('huge.jsx'),
    'src/huge.jsx': `import { createRoot } from 'react-dom/client';
const Rows = () => <ul>{Array.from({ length: 40_000 }, (_, n) => <li hidden key={n} id={'row' + n} />)}</ul>;
createRoot(document.getElementById('root')).render(<Rows />);\n`,
  });
  test('the start page gets no false alarm', async () => {
    expect(await site.auditStartPage()).toEqual(FAINT_COUNTER);
  });
  testReact(site, '/shop.html', 'src', 'src/ShopPage.jsx', 'src/shop.css');

  test('on a huge page it says that React has lost the source', async () => {
    await site.open('/huge.html');
    await site.call('browser_eval', { code: 'while (!window.row39999) await new Promise(requestAnimationFrame)' });
    const { text } = await site.inspect('#row39999');
    expect(text).toContain('React keeps no source');
    expect(text).toContain('owners: Rows used at src/huge.jsx:3');
  });
});

describe('React 18 on Vite 5, with Sass', () => {
  const site = served(vite5App, {
    ...reactFiles('src'),
    'shop.html': entry('shop.jsx'),
    'src/shop.jsx': reactMain('./all.scss').replace('./Shop', './ShopPage'),
    'src/ShopPage.jsx': SHOP,
    'src/all.scss': `@use 'parts/shop';\n`,
    'src/parts/_shop.scss': `// Sizes\n$wide: 640px;\n${SHOP_CSS.replace('640px', '$wide')}`,
    'warnings.html': entry('warnings.jsx'),
    'src/warnings.jsx': reactMain('./all.scss').replace('./Shop', './Careless'),
    'src/Careless.jsx': CARELESS,
  });
  test('a warning is put at its tag, or its component where several fit, and never at a parent', async () => {
    await site.open('/warnings.html');
    const { errors } = (await site.call('get_errors')).data;
    const about = (word: string) => place(errors.find(({ message }) => message.includes(word)));
    expect(['descendant', '`class`', '`tabindex`'].map(about)).toEqual([
      site.at('src/Careless.jsx', '<div>Nested'),
      'src/Careless.jsx:undefined',
      'undefined:undefined',
    ]);
  });
  test('the start page gets no false alarm', async () => {
    expect(await site.auditStartPage()).toEqual(['color-contrast .read-the-docs']);
  });
  testReact(site, '/shop.html', 'src', 'src/ShopPage.jsx', 'src/parts/_shop.scss');
});

describe.each(['turbopack', ...slowVariant('webpack')])('Next with %s', (bundler) => {
  const site = served(
    nextApp,
    {
      ...reactFiles('app/shop', `'use client';\n`),
      'app/shop/page.jsx': `import './shop.css';\n${SHOP}`,
      'app/shop/shop.css': SHOP_CSS,
    },
    (root) => {
      edit(root, 'package.json', '"next dev"', `"next dev --${bundler}"`);
      // As generated, Tailwind's loader takes every stylesheet, and CSS modules stop being modules.
      edit(root, 'next.config.ts', '"*.css": {', '"globals.css": {');
    },
  );
  test('the start page gets no false alarm', async () => {
    expect(await site.auditStartPage()).toEqual([]);
  });
  testReact(site, '/shop', 'app/shop', 'app/shop/page.jsx', 'app/shop/shop.css');

  test("a server component's element, a library's element, and Tailwind", async () => {
    expect(place((await site.inspect('text=Oolong')).data.source)).toBe(site.at('app/shop/Card.jsx', '<h2'));
    await site.open('/');
    const { data, text } = await site.inspect('img "Next.js logo"');
    expect(place(data.source)).toBe(site.at('app/page.tsx', '<Image'));
    // The generator sets Tailwind up for Turbopack alone.
    expect(text.includes('(utility class) .w-[100px] { width: 100px }')).toBe(bundler === 'turbopack');
    const [{ rules }] = (await site.inspect('body', ['background-color'])).data.styles;
    expect(place(rules[0])).toBe(site.at('app/globals.css', 'body {'));
  });
});

const PANEL = `<script setup>
import { ref } from 'vue'
defineProps({ title: String })
const open = ref(false)
</script>

<template>
  <section>
    <button class="close">Close</button>
    <button class="toggle" @click="open = !open">{{ title }}</button>
    <slot />
  </section>
</template>

<style scoped>
.toggle {
  color: navy;
}
</style>
`;
const panelPage = (imports: string) =>
  `${imports}<template>\n  <Panel title="Teas" />\n  <Panel title="Cups">\n    <p>In the slot</p>\n  </Panel>\n</template>\n`;

function testVue(site: ReturnType<typeof served>, url: string, panel: string, page: string) {
  test('an element has its file and line, also in a slot, and its scoped rule', async () => {
    await site.open(url);
    const { data } = await site.inspect('button "Cups"');
    expect(place(data.source)).toBe(site.at(panel, 'class="toggle"'));
    expect(place(data.owners[0])).toBe(site.at(page, 'Cups'));
    expect(`${place(data.rules[0])} ${data.rules[0].selector}`).toBe(`${site.at(panel, '.toggle')} .toggle`);
    expect(place((await site.inspect('text=In the slot')).data.source)).toBe(site.at(page, 'In the slot'));
  });

  test('the component tree has props and state', async () => {
    await site.call('browser_click', { selector: 'button "Cups"' });
    expect((await site.call('browser_components')).text).toMatch(
      /"Teas"} state {"open":false}\n +Panel .*"Cups"} state {"open":true}/,
    );
  });
}

describe('Vue', () => {
  const site = served(() => viteApp('vue-ts'), {
    'panels.html': entry('panels.js'),
    'src/panels.js': `import { createApp } from 'vue'\nimport Page from './Page.vue'\ncreateApp(Page).mount('#root')\n`,
    'src/Panel.vue': PANEL,
    'src/Page.vue': panelPage(`<script setup>\nimport Panel from './Panel.vue'\n</script>\n`),
  });
  test('the start page gets no false alarm', async () => {
    expect(await site.auditStartPage()).toEqual(FAINT_COUNTER);
  });
  testVue(site, '/panels.html', 'src/Panel.vue', 'src/Page.vue');
});

describe('Nuxt', () => {
  const site = served(
    nuxtApp,
    { 'app/components/Panel.vue': PANEL, 'app/pages/index.vue': panelPage('') },
    node24Environment,
  );
  testVue(site, '/', 'app/components/Panel.vue', 'app/pages/index.vue');
});

describe('Svelte', () => {
  const site = served(() => viteApp('svelte'), {});
  test('the start page gets no false alarm, and an element has its line and its owner', async () => {
    expect(await site.auditStartPage()).toEqual(FAINT_COUNTER);
    const { data } = await site.inspect('button');
    expect(place(data.source)).toBe(site.at('src/lib/Counter.svelte', '<button'));
    expect(place(data.owners[0])).toBe(site.at('src/App.svelte', '<Counter'));
  });

  test('a syntax error is at its line', async () => {
    edit(site.root, 'src/lib/Counter.svelte', '{count}', '{count +}');
    await expectBuildErrors(site.server).toMatchObject([{ message: 'Unexpected token' }]);
    expect((await site.call('get_errors')).text).toContain(site.at('src/lib/Counter.svelte', '{count +}'));
  });
});
