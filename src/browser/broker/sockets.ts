import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { RawData, WebSocket } from 'ws';
import { isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/broker.ts';

/** A peer that has stopped reading is cut off, so that nothing piles up for it. */
export function sendJson(socket: WebSocket | undefined, message: object): void {
  if (!socket || socket.readyState !== socket.OPEN) return;
  if (socket.bufferedAmount > 2 * MAX_MESSAGE_BYTES) return socket.terminate();
  try {
    socket.send(JSON.stringify(message));
  } catch (error) {
    // JSON can be parsed to any depth but not written to it. What a page nests that deep is dropped.
    if (!(error instanceof RangeError)) throw error;
  }
}

/** Whatever is not a JSON object is ignored. An error closes the socket, which is what its owner hears of. */
export function onJson(socket: WebSocket, listener: (message: JsonObject) => void): void {
  socket.on('error', () => socket.terminate());
  socket.on('message', (data: RawData) => {
    const message = Buffer.isBuffer(data) ? tryParseJson(data.toString()) : undefined;
    if (isObject(message)) listener(message);
  });
}

export function refuseUpgrade(socket: Duplex, status: number): void {
  socket.on('error', () => {});
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () =>
    socket.destroy(),
  );
}
