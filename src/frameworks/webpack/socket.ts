import type { WebSocket } from 'ws';
import { stringEntries, tryParseJson, type JsonObject } from '../../core/json.ts';
import type { LiveServer } from '../../project/abilities/dev-server.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import type { LatestRound, Round } from '../../servers/build-rounds.ts';
import { object, objects } from '../../workflows/checks/reading/report-json.ts';
import { webpackBuildError } from './log.ts';

const HANDSHAKE_MS = 5000;

function errorOf(report: JsonObject): LoggedError {
  const { moduleName, file = moduleName, loc = '', message = '' } = stringEntries(report);
  const name = file?.replace(/^.*!/, '');
  return webpackBuildError(`ERROR in ${name} ${loc}\n${message}`) ?? { source: 'build', message, frames: [] };
}

/** The dev server tells each page how its rounds end, whatever it is set to print and whoever has started it. */
export function socketRounds({ url, job }: LiveServer): LatestRound {
  let round: Round = { beganAt: 0 };
  let socket: WebSocket | undefined;
  void job.ended.then(() => socket?.terminate());

  const take = ({ type, data, params }: JsonObject): void => {
    if (type === 'invalid') round = { beganAt: Date.now() };
    // Errors follow the warnings that prevent a reload.
    const isSound = type === 'ok' || type === 'still-ok' || (type === 'warnings' && !object(params).preventReloading);
    if (isSound || type === 'errors') round = { ...round, errors: isSound ? [] : objects(data).map(errorOf) };
  };

  const connect = async (): Promise<WebSocket | undefined> => {
    const { WebSocket } = await import('ws');
    const { origin } = new URL(url);
    const options = { origin, handshakeTimeout: HANDSHAKE_MS, rejectUnauthorized: false };
    const opening = new WebSocket(`${origin.replace('http', 'ws')}/ws`, options);
    round = { beganAt: 0 };
    opening.on('close', () => (socket = undefined));
    return new Promise((resolve) => {
      // It greets at once. What does not is the app's own socket at that path.
      const silence = setTimeout(() => opening.terminate(), HANDSHAKE_MS).unref();
      opening.on('message', (data: Buffer) => {
        const message = object(tryParseJson(data.toString()));
        take(message);
        if (!/^(?:hot|liveReload|overlay|hash)$/.test(String(message.type))) return;
        clearTimeout(silence);
        resolve(opening);
      });
      for (const event of ['error', 'close']) opening.on(event, () => resolve(undefined));
    });
  };

  let isRefused = false;
  return async () => {
    if (!isRefused) socket ??= await connect();
    isRefused = !socket;
    return socket && round;
  };
}
