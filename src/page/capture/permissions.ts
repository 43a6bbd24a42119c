import type { Outbox } from './outbox.ts';

/** The class, its method, and the permission that a call needs. */
const ASKERS: [owner: string, method: string, needs: (wanted?: MediaStreamConstraints) => unknown[]][] = [
  ['Clipboard', 'read', () => ['clipboard']],
  ['Clipboard', 'readText', () => ['clipboard']],
  ['Geolocation', 'getCurrentPosition', () => ['geolocation']],
  ['Geolocation', 'watchPosition', () => ['geolocation']],
  ['Notification', 'requestPermission', () => ['notifications']],
  ['MediaDevices', 'getUserMedia', (wanted) => [wanted?.video && 'camera', wanted?.audio && 'microphone']],
];

/** Tells what the page asks a person's leave for, since our own browser has nobody to give it. */
export function capturePermissions(outbox: Outbox): void {
  for (const [name, method, needs] of ASKERS) {
    const owner = Reflect.get(window, name) as { prototype: object } | undefined;
    const holder = (owner && method in owner ? owner : owner?.prototype) as Record<string, unknown> | undefined;
    const native = holder?.[method];
    if (!holder || typeof native !== 'function') continue;
    holder[method] = new Proxy(native, {
      apply(target, self, args: [MediaStreamConstraints?]): unknown {
        for (const permission of needs(args[0]))
          if (typeof permission === 'string') outbox.send({ type: 'asking', permission });
        return Reflect.apply(target, self, args);
      },
    });
  }
}
