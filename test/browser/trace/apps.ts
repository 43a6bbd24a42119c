import { expect } from 'vitest';
import { placeOf, type Files } from '../../support/files.ts';

/** The same logic under every bundler: an early return, a refusal, and a price that is a string. */
export const LOGIC: Files = {
  'src/loans.ts': `export interface Loan {
  title: string;
  renewals: number | string;
}

export function canRenew(loan: Loan): boolean {
  if (typeof loan.renewals !== 'number') return false;
  return loan.renewals < 3;
}

export function totalOf(fees: { amount: any }[]): number {
  const total = fees.reduce((sum, fee) => sum + fee.amount, 0);
  return total * 1;
}
`,
  'src/members.ts': `import { z } from 'zod';

const Member = z.object({ email: z.email(), password: z.string() });

export async function enrol(input: unknown) {
  const parsed = Member.safeParse(input);
  if (!parsed.success) {
    return;
  }
  return parsed.data.email;
}
`,
};

export const DESK = `import { useState } from 'react';
import { canRenew, totalOf, type Loan } from './loans';
import { enrol } from './members';

function Row({ index }: { index: number }) {
  return <li>Shelf {index}</li>;
}

export default function Desk() {
  const [loan] = useState<Loan>({ title: 'Emma', renewals: '2' });
  const [status, setStatus] = useState('Idle');

  function onRenew() {
    if (!canRenew(loan)) return;
    setStatus('Renewed');
  }

  const onBill = async () => {
    const response = await fetch('/api/bill', { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"fees":[{"amount":2},{"amount":"3"}]}' });
    const { total } = await response.json();
    setStatus(label(total));
  };

  return (
    <main>
      <p role="status">{status}</p>
      <button onClick={onRenew}>Renew</button>
      <button onClick={() => enrol({ email: 'nobody', password: 'plum-tree-1977' })}>Enrol</button>
      <button onClick={() => setStatus(label(totalOf([{ amount: 4 }, { amount: '5' }])))}>Sum</button>
      <button onClick={onBill}>Bill</button>
      <button onClick={async () => setStatus((await import('./late')).greet('Ann'))}>Greet</button>
      <ul>{Array.from({ length: 50 }, (_, index) => <Row key={index} index={index} />)}</ul>
    </main>
  );
}

function label(total: number) {
  return 'Due: ' + total;
}
`;

export const LATE = `export function greet(name: string) {
  return 'Hello ' + name;
}
`;

type Click = (name: string) => Promise<string>;

/** What every app that shows `DESK` has to tell. `api` is the file of its handler. */
export async function expectDeskExplained(root: string, click: Click, api: string) {
  const at = (file: string, text: string) => placeOf(root, file, text);
  const renew = await click('Renew');
  expect(renew).toContain(`${at('src/Desk.tsx', 'function onRenew')} onRenew()`);
  expect(renew).toContain(`left at ${at('src/Desk.tsx', '!canRenew')} > if (!canRenew(loan)) return;`);
  expect(renew).toContain('    src/loans.ts:6 canRenew(loan = {title: "Emma", renewals: "2"}) returned false at :7');

  const refusal = await click('Enrol');
  expect(refusal).toContain('left at src/members.ts:8, under src/members.ts:7 > if (!parsed.success) {');
  expect(refusal).toMatch(/parsed = \{success: false, error: issues \[email.*email\)/);
  expect(refusal).not.toContain('plum-tree');

  const sum = await click('Sum');
  expect(sum).toContain('src/loans.ts:12 reduce callback(sum = 4, fee = {amount: "5"}) returned "45"');
  expect(sum).toMatch(/totalOf\(fees = \[\{amount: 4\}, \{amount: "5"\}\]\) returned 45 at :13/);
  expect(sum).toMatch(/rendered Desk.*Row ×20\+/);

  const bill = await click('Bill');
  const inOrder = [
    'onBill()',
    'POST /api/bill 200',
    `${api}:`,
    'returned "23"',
    'label(total = 23) returned "Due: 23"',
  ];
  const found = inOrder.map((text) => bill.indexOf(text, bill.indexOf('ran:')));
  expect(found, bill).toEqual(found.filter((index) => index > 0).toSorted((a, b) => a - b));
  expect(bill).not.toContain('did not return');

  expect(await click('Greet')).toContain('src/late.ts:1 greet(name = "Ann") returned "Hello Ann" at :2');
}
