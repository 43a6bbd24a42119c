import type { App } from '../../core/app.ts';
import { codeOf, ToolError } from '../../core/errors.ts';
import { isLocalHost } from '../../core/local-hosts.ts';
import type { Delivery, SettingOf } from './delivery.ts';

const TIMEOUT_MS = 30_000;

/** Forge and Envoyer deploy from the remote repository, when a secret URL is called. */
export function hookDelivery(app: App, { target, hookVariable }: SettingOf<'forge' | 'envoyer'>): Delivery {
  const variable = hookVariable ?? `${target.toUpperCase()}_DEPLOY_HOOK`;
  const address = process.env[variable] ?? '';
  if (!URL.canParse(address)) {
    throw new ToolError(
      `${variable} holds no URL. Ask the user to set it to the deploy hook, in this server's environment.`,
    );
  }
  app.redactor.learn(address);
  const { protocol, hostname } = new URL(address);
  if (protocol !== 'https:' && !(protocol === 'http:' && isLocalHost(hostname))) {
    throw new ToolError(`${variable} must be an https URL, since it holds a token.`);
  }
  return {
    action: `call the ${target} deploy hook at ${hostname}, which deploys what is pushed to the repository`,
    async send(call) {
      const signal = AbortSignal.any([call.signal, AbortSignal.timeout(TIMEOUT_MS)]);
      try {
        const { ok, status, body } = await fetch(address, { method: 'POST', redirect: 'manual', signal });
        await body?.cancel();
        const meaning = ok
          ? `It deploys what is pushed to the repository, not these files. See ${target} for the result.`
          : `Ask the user to check ${variable}.`;
        return { ok, outcome: `The hook at ${hostname} answered ${status}. ${meaning}` };
      } catch (error) {
        call.signal.throwIfAborted();
        const cause = signal.aborted ? 'timed out' : (codeOf((error as Error).cause) ?? 'no connection');
        return {
          ok: false,
          outcome: `The hook at ${hostname} did not answer (${cause}). See ${target} before trying again.`,
        };
      }
    },
  };
}
