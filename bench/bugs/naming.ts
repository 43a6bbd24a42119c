import path from 'node:path';

/** The peers do not wait for a hot update, hydration or an overlay, so they get this long for free. */
export const PEERS_PAUSE_MS = 1500;

/** Ours must give `path:line`. For a peer, the file's name followed closely by the line's number will do. */
export function names(reply: string, place: string, isOurs: boolean): boolean {
  const [file = '', line] = place.split(':');
  const literal = (isOurs ? file : path.basename(file)).replace(/\W/g, '\\$&');
  return new RegExp(`${literal}${isOurs ? ':' : String.raw`(?:\?[^\s:]*)?\D{1,40}`}${line}\\b`).test(reply);
}
