import type { Files } from './projects.ts';

const component = (script: string, template: string) =>
  `<script setup lang="ts">\n${script}\n</script>\n\n<template>\n${template}\n</template>\n`;

/** Faults that any Vue app can have, by name. Each compiles. */
const COMPONENTS = {
  inline: component('const basket: any = {}', '  <h1>Basket</h1>\n  <button @click="basket.lines.pop()">Go</button>'),
  async: component(
    `async function load() {\n  await new Promise((done) => setTimeout(done, 300))\n  throw new RangeError('no stock left')\n}`,
    '  <button @click="load">Go</button>',
  ),
  template: component('const user: any = {}', '  <h1>Profile</h1>\n  <p>{{ user.profile.nickname }}</p>'),
  setup: component('const settings: any = {}\nconst theme = settings.look.theme', '  <p>{{ theme }}</p>'),
  mounted: component(
    `import { onMounted } from 'vue'\nonMounted(() => {\n  document.querySelector<HTMLElement>('#absent')!.focus()\n})`,
    '  <p>Mounted</p>',
  ),
  watcher: component(
    `import { ref, watch } from 'vue'\nconst count = ref<any>(0)\nwatch(count, (now) => {\n  now.toUpperCase()\n})`,
    '  <button @click="count++">Go</button>',
  ),
  unknown: component('const size = 1', '  <h1>{{ size }}</h1>\n  <PriceTag />'),
  typo: component("const name = 'Tea'", '  <h1>Hello</h1>\n  <p>{{ nmae }}</p>'),
};

const under = (folder: string): Files =>
  Object.fromEntries(Object.entries(COMPONENTS).map(([name, text]) => [`${folder}/${name}.vue`, text]));

/** For create-vite's Vue template: `/NAME` shows `src/pages/NAME.vue`. */
export const VUE_BUGS: Files = {
  ...under('src/pages'),
  'src/main.ts': `import { createApp } from 'vue'
import App from './App.vue'

const pages = import.meta.glob<any>('./pages/*.vue', { eager: true })
createApp(pages[\`./pages\${location.pathname}.vue\`]?.default ?? App).mount('#app')
`,
};

export const NUXT_BUGS: Files = {
  ...under('app/pages'),
  'app/pages/clock.vue': component(
    `const side = import.meta.server ? 'made on the server' : 'made in the browser'`,
    '  <main>\n    <h1>Clock</h1>\n    <p>{{ side }}</p>\n  </main>',
  ),
  'app/pages/window.vue': component('const width = window.innerWidth', '  <p>{{ width }}</p>'),
  'app/pages/order.vue': component(
    `async function order() {\n  await $fetch('/api/orders', { method: 'POST', body: {} })\n}`,
    '  <button @click="order">Go</button>',
  ),
  'app/pages/stock.vue': component(`const { data } = await useFetch('/api/stock')`, '  <p>Stock: {{ data }}</p>'),
  'app/pages/admin.vue': component(`definePageMeta({ middleware: 'auth' })`, '  <p>Admin</p>'),
  'app/middleware/auth.ts': `export default defineNuxtRouteMiddleware((to) => {
  const session: any = to.meta.session
  if (!session.isAdmin) return navigateTo('/')
})
`,
  'server/api/orders.post.ts': `interface Order {
  shipping: { city: string }
}

export default defineEventHandler(async (event) => {
  const order = await readBody<Order>(event)
  return { city: order.shipping.city }
})
`,
  'server/api/stock.ts': `export default defineEventHandler(() => {
  throw new Error('the stock service is down')
})
`,
};

/** For create-vite's Svelte template. */
export const SVELTE_BUGS: Files = {
  'src/App.svelte': `<script lang="ts">
  const cart: any = {}
  let isOpen = $state(false)
</script>

<button onclick={() => (isOpen = true)}>Open</button>
{#if isOpen}
  <p>{cart.owner.nickname}</p>
{/if}
`,
};
