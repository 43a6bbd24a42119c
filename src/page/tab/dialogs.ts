import { notify, whenAtRest, type TabHost } from './host.ts';

const MAX_REPORTED = 5;
const MAX_IN_AN_ACTION = 50;

/** A real dialog would stop the page, and our socket with it, so during an agent's action none opens. */
export function answerDialogs(host: TabHost): void {
  let count = 0;
  whenAtRest(host, () => (count = 0));

  for (const name of ['alert', 'confirm', 'prompt'] as const) {
    const native = window[name].bind(window) as (...args: unknown[]) => unknown;
    const answer = (...args: (string | undefined)[]): unknown => {
      if (!host.acting) return native(...args);
      const { accept, text } = host.acting;
      const asked = `${name} ${JSON.stringify(String(args[0] ?? '').slice(0, 300))}`;
      if (++count <= MAX_REPORTED) notify(host, 'dialog', `${asked} ${accept ? 'accepted' : 'dismissed'}`);
      if (count === MAX_REPORTED + 1) notify(host, 'dialog', 'more dialogs followed and were answered alike');
      if (count > MAX_IN_AN_ACTION) throw new Error(`A script opened ${MAX_IN_AN_ACTION} dialogs and was stopped`);
      if (name === 'prompt') return accept ? (text ?? args[1] ?? '') : null;
      return name === 'confirm' ? accept : undefined;
    };
    Object.assign(window, { [name]: answer });
  }

  const open = window.open.bind(window);
  window.open = (url, ...rest) => {
    const opened = open(url, ...rest);
    if (host.acting && opened !== window) notifyOfWindow(host, String(url ?? 'about:blank'));
    return opened;
  };
}

export function notifyOfWindow(host: TabHost, url: string): void {
  notify(host, 'popup', `a new window was asked for (${url}); a user's browser may block it, and it is not followed`);
}
