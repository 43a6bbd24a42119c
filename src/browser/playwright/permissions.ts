import { ToolError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { PageMessage } from '../../protocol/runtime.ts';
import { permissionNamed } from '../driver.ts';
import { ignore, type Session } from './session.ts';

/** A person's browser lets a click copy without asking, and a headless one does not. */
const GIVEN = 'clipboard-write';
const REFUSAL = /NotAllowedError|permission denied|denied Geolocation|GeolocationPositionError/i;

/** Grants what the caller names, and tells a refusal as this browser's doing and not the app's. */
export class Permissions {
  private granted = new Set<string>();
  /** Whether this document has asked in vain. */
  private wasRefused = false;

  constructor(
    private readonly session: Session,
    private readonly browserContextId: string | undefined,
  ) {
    session.cdp.on('Runtime.executionContextsCleared', () => (this.wasRefused = false));
  }

  async start(): Promise<void> {
    await this.set(GIVEN, 'granted').catch(ignore);
  }

  /** In place of the earlier ones. */
  async grant(names: string[]): Promise<void> {
    const wanted = new Set(names.map(permissionNamed));
    for (const name of wanted) {
      await this.set(name, 'granted').catch(() => {
        throw new ToolError(
          `Unknown permission ${JSON.stringify(name)}. Use clipboard, geolocation, notifications, camera, microphone, or another name of the Permissions API.`,
        );
      });
      this.granted.add(name);
    }
    for (const name of this.granted) if (!wanted.has(name) && name !== GIVEN) await this.set(name, 'prompt');
    this.granted = wanted;
  }

  asked(permission: string): void {
    if (this.granted.has(permissionNamed(permission))) return;
    this.wasRefused = true;
    const how = permission === 'geolocation' ? 'geolocation: {latitude, longitude}' : `permissions: ["${permission}"]`;
    this.session.notice(
      'limit',
      `the page asked for ${permission}, which this tab has not granted: navigate with ${how}`,
    );
  }

  /** True if the message is only the echo of a refusal, and has been told as that. */
  explains(message: PageMessage): boolean {
    if (!this.wasRefused) return false;
    if (message.type === 'note') return REFUSAL.test(message.message);
    if (message.type !== 'exception' && message.type !== 'console') return false;
    const [verb, text] = message.type === 'console' ? ['logged', message.text] : ['did not catch', message.message];
    if (!REFUSAL.test(text)) return false;
    this.session.notice('limit', `the page ${verb} the refusal (${oneLine(text, 150)})`, message.stack);
    this.session.emit({ ...message, told: true });
    return true;
  }

  private async set(name: string, setting: 'granted' | 'prompt'): Promise<void> {
    const { browserContextId } = this;
    await this.session.cdp.send('Browser.setPermission', { permission: { name }, setting, browserContextId });
  }
}
