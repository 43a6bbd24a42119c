import { useEffect } from 'react';
import { DEFAULT_BROKER_PORT } from '../protocol/broker-port.ts';
import type { AgentBridgeProps } from './bridge.d.ts';

/** The script of a user's tab, as text. The build fills it in. */
declare const TAB_SCRIPT: string;
/** The app's bundler fills these in, and in a production build drops all that depends on the first. */
declare const process: { env: { NODE_ENV?: string; NEXT_PUBLIC_AGENT_BRIDGE_PORT?: string } };

// On import, not in an effect, so that the errors of the first render and of hydration are caught. As a script of its
// own, its stack frames cannot be taken for the app's.
if (process.env.NODE_ENV !== 'production' && typeof document !== 'undefined') {
  const script = document.createElement('script');
  script.nonce = document.querySelector<HTMLScriptElement>('script[nonce]')?.nonce ?? '';
  script.text = TAB_SCRIPT;
  document.documentElement.append(script);
  script.remove();
}

function portInEnvironment(): string | undefined {
  try {
    return process.env.NEXT_PUBLIC_AGENT_BRIDGE_PORT;
  } catch {
    // Only Next provides `process` in a browser.
    return undefined;
  }
}

function DevelopmentBridge({ port }: AgentBridgeProps): null {
  useEffect(() => {
    const chosen = port || portInEnvironment() || DEFAULT_BROKER_PORT;
    const origin = `http://127.0.0.1:${chosen}`;
    if (/^\d+$/.test(String(chosen)) && URL.canParse(origin)) return window.__webdevTab?.connect(origin);
    // oxlint-disable-next-line no-console -- The developer's console is the only place to say it.
    console.error(`<AgentBridge/>: the port must be a number up to 65535, not "${chosen}".`);
  }, [port]);
  return null;
}

export const AgentBridge: (props: AgentBridgeProps) => null =
  process.env.NODE_ENV === 'production' ? () => null : DevelopmentBridge;
