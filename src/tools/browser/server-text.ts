import { placeText } from '../../core/diagnostic.ts';
import { counted, duration, indent, lines, times } from '../../core/text.ts';
import type { Account, Happening } from '../../servers/probes/account.ts';

function happeningText({ kind, message, count = 1, ...place }: Happening): string {
  const label = kind === 'log' || kind === 'announced' ? '' : `${kind}${times(count)}: `;
  return [label + message, placeText(place)].filter(Boolean).join(', ');
}

function accountText(account: Account): string {
  const { service, method, url, status, ms, handledAt, statements, events, omitted, isDated } = account;
  const facts = [
    [method, url, status ?? 'not ended'].filter(Boolean).join(' '),
    ms !== undefined && duration(ms),
    handledAt && `handled at ${handledAt}`,
    statements > 1 && counted(statements, 'statement'),
    isDated && 'before your last edit, so its lines may be off',
  ];
  return lines(
    `[${service}] ${facts.filter(Boolean).join(', ')}`,
    indent(lines(events.map(happeningText), omitted > 0 && `and ${counted(omitted, 'more event')}`)),
  );
}

/** The server's side of one request. */
export function serverText(accounts: Account[]): string {
  return accounts.length > 0 ? lines(accounts.map(accountText)) : "the server's side: not observed";
}
