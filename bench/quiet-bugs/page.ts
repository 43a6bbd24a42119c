import { viteApp } from '../../test/support/app-cache.ts';
import type { QuietApp } from './app.ts';

const SHOP = `export const cart = [{ name: 'Assam', price: 4.5, qty: 2 }, { name: 'Sencha', price: 6, qty: 1 }];
export const customer = { first_name: 'Ada', plan: 'pro', since: '31/12/2025', address: { city: 'Leeds' } };
export const contacts = Array.from({ length: 8000 }, (_, n) => ({ email: 'person' + (n + 10000) + '@example.com' }));

export function subtotal(lines) {
  return lines.reduce((sum, line) => sum + line.price * line.qty, 0);
}

export function weight(lines) {
  return lines.reduce((sum, line) => sum + line.grams * line.qty, 0); «Show weight»
}

export function discounted(amount, percent) {
  const discount = amount * percent; «Apply discount»
  return Math.max(0, amount - discount); «Apply discount»
}

export function canExport(user) {
  if (user.plan !== 'Pro') return false; «Export»
  return true;
}

export function loadOffers() {
  return fetch('/offers.json')
    .then((response) => response.json())
    .then((body) => body.items.map((offer) => offer.title)) «Load offers»
    .catch(() => []); «Load offers»
}

export async function loadTitles() {
  try {
    const response = await fetch('/offers.json');
    return (await response.json()).map((offer) => offer.title);
  } catch {
    return [];
  }
}

export function parseTags(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text.split(',');
  }
}
`;

const PANELS = `import { use } from 'react';
import { cart, contacts, customer, loadTitles, subtotal, weight } from './shop';

export function Weight() {
  const grams = weight(cart); «Show weight»
  return <p>Parcel: {grams} g</p>; «Show weight»
}

export function Greeting() {
  const greeting = \`Welcome back, \${customer.firstName}!\`; «Greet»
  return <h2>{greeting}</h2>; «Greet»
}

export function Address() {
  return <p>{'Ships to ' + customer.address}</p>; «Show address»
}

export function Membership() {
  const since = new Date(customer.since); «/membership»
  return <p>Member since {since.toLocaleDateString()}</p>; «/membership»
}

export function Contacts() { «Show contacts»
  const unique = contacts.filter((one, index) => contacts.findIndex((other) => other.email === one.email) === index); «Show contacts»
  return <p>{unique.length} contacts</p>;
}

export function Total() {
  return <p>Total: {subtotal(cart).toFixed(2)}, on {new Date(2026, 0, 31).toLocaleDateString()}</p>;
}

export function Guide() {
  return <p>Our bread is baked like naan in Nanaimo. Missing fields are <code>undefined</code>.</p>;
}

let titles;
export function Titles() {
  return <p>{use((titles ??= loadTitles())).join(', ')}</p>;
}
`;

const APP = `import { Suspense, useState } from 'react';
import { Address, Contacts, Greeting, Guide, Membership, Titles, Total, Weight } from './Panels';
import { canExport, cart, customer, discounted, loadOffers, loadTitles, parseTags, subtotal } from './shop';

function Action({ onPress, children }) {
  return <button onClick={onPress}>{children}</button>; «Share»
}

export default function App() {
  const [panel, setPanel] = useState(location.pathname === '/membership' ? <Membership /> : null);
  const [status, setStatus] = useState('');
  const [wishes, setWishes] = useState(['Assam']);

  function savePreferences() {
    try {
      const preferences = JSON.parse(localStorage.getItem('preferences'));
      preferences.theme = 'dark'; «Save preferences»
      localStorage.setItem('preferences', JSON.stringify(preferences));
    } catch (error) { «Save preferences»
      // ignore
    }
    setStatus('Saved');
  }
  function exportOrders() {
    if (!canExport(customer)) return; «Export»
    setStatus('Exported');
  }
  function addWish() {
    wishes.push('Oolong'); «Add wish»
    setWishes(wishes); «Add wish»
  }
  function applyDiscount() {
    setStatus('To pay: ' + discounted(subtotal(cart), 10));
  }
  function submit(event) {
    event.preventDefault();
    setStatus('Sent');
  }
  async function search() {
    const controller = new AbortController();
    const stale = fetch('/offers.json', { signal: controller.signal }).catch((error) => {
      if (error.name !== 'AbortError') throw error;
    });
    controller.abort();
    await stale;
    setStatus((await loadTitles()).join());
  }

  return (
    <main>
      <button onClick={savePreferences}>Save preferences</button>
      <button onClick={async () => setStatus((await loadOffers()).length + ' offers')}>Load offers</button>
      <button onClick={() => setPanel(<Weight />)}>Show weight</button>
      <button onClick={() => setPanel(<Greeting />)}>Greet</button>
      <button onClick={() => setPanel(<Address />)}>Show address</button>
      <button onClick={() => setPanel(<Contacts />)}>Show contacts</button>
      <button onClick={exportOrders}>Export</button>
      <button onClick={addWish}>Add wish</button>
      <button onClick={applyDiscount}>Apply discount</button>
      <Action onClick={() => setStatus('Shared')}>Share</Action> «Share»
      <form onSubmit={submit}>
        <input aria-label="Email" defaultValue="ada@example.com" />
        <button type="button">Subscribe</button> «Subscribe»
      </form>
      <form onSubmit={submit}>
        <button>Send</button>
      </form>
      <Action onPress={() => setStatus('Printed')}>Print</Action>
      <button onClick={() => setPanel(<Total />)}>Show total</button>
      <button onClick={() => setPanel(<Guide />)}>Show guide</button>
      <button onClick={() => setPanel(<Titles />)}>Show titles</button>
      <button onClick={() => loadTitles().then((titles) => setStatus(titles.join()))}>Load titles</button>
      <button onClick={() => setWishes([...wishes, 'Mate'])}>Add mate</button>
      <button onClick={() => localStorage.setItem('cart', JSON.stringify(cart))}>Keep cart</button>
      <button onClick={() => setStatus(parseTags('green,black').join(' and '))}>Read tags</button>
      <button onClick={search}>Search</button>
      <p role="status">{status}</p>
      <p>Wishes: {wishes.join(', ')}</p>
      <Suspense fallback="Loading">{panel}</Suspense>
    </main>
  );
}
`;

export const page: QuietApp = {
  name: 'page',
  base: () => viteApp(),
  files: () => ({
    'src/App.tsx': APP,
    'src/Panels.tsx': PANELS,
    'src/shop.ts': SHOP,
    'public/offers.json': '[{ "title": "Two for one" }]',
  }),
  bugs: [
    { action: 'Save preferences', title: 'empty catch' },
    { action: 'Load offers', title: '`.catch(() => [])`' },
    { action: 'Show weight', title: 'NaN' },
    { action: 'Greet', title: 'undefined' },
    { action: 'Show address', title: '[object Object]' },
    { action: '/membership', title: 'Invalid Date, on load' },
    { action: 'Show contacts', title: 'quadratic render' },
    { action: 'Subscribe', title: '`type="button"` in a form' },
    { action: 'Share', title: 'handler under the wrong prop' },
    { action: 'Export', title: 'early return', trace: true },
    { action: 'Add wish', title: 'state changed in place', trace: true },
    { action: 'Apply discount', title: 'wrong total', trace: true },
  ],
  healthy: ['/', 'Send', 'Print', 'Show total', 'Show guide', 'Show titles', 'Load titles', 'Add mate', 'Keep cart'],
  deliberate: ['Read tags', 'Search'],
};
