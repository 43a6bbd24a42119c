import { escaped } from '../../core/markup.ts';
import { RESERVED_PREFIX } from '../../protocol/reports.ts';
import { scriptTag } from './html/inject.ts';

/** Answers `up` once the app accepts connections again. */
export const PROBE_PATH = `${RESERVED_PREFIX}upstream`;

/** The one cause that may be the fault of a single request. */
export const HUNG_UP = 'it closed the connection';

const CAUSES: [RegExp, string][] = [
  [/ECONNREFUSED/, 'nothing is listening there'],
  [/ECONNRESET|EPIPE|UND_ERR_SOCKET/, HUNG_UP],
  [/ENOTFOUND|EAI_AGAIN/, 'its name was not found'],
  [/TIMEOUT|ETIMEDOUT/, 'the connection timed out'],
  [/ERR_SSL_(?:WRONG_VERSION|PACKET_LENGTH)/, 'it does not speak https; try http'],
  [/CERT|UNABLE_TO_VERIFY/, 'its certificate is not trusted'],
  [/HPE_/, 'its reply is not HTTP'],
];

const RELOAD_WHEN_UP = `<p>This page reloads when it is back.</p><script>
setInterval(async () => {
  const state = await fetch('${PROBE_PATH}').then((reply) => reply.text(), () => 'down');
  if (state === 'up') location.reload();
}, 1000);
</script>`;

/** Why the app gave no reply, as a clause. */
export function causeOf(error: NodeJS.ErrnoException): string {
  const known = CAUSES.find(([pattern]) => pattern.test(error.code ?? ''))?.[1];
  return known ?? (error.message || error.code || error.name);
}

/** It carries our script, so that a claimed tab stays connected. It `reloads` only for a GET that never reached the app. */
export function outagePage(message: string, pageId: string, reloads: boolean): string {
  return `<!doctype html><html lang="en"><head>${scriptTag(pageId)}<meta charset="utf-8">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>502: the app is not answering</title></head>
<body style="font: 16px/1.5 system-ui; max-width: 36em; margin: 15vh auto; padding: 0 1em">
<h1>The app is not answering</h1><p>${escaped(message)}</p>${reloads ? RELOAD_WHEN_UP : ''}</body></html>`;
}
