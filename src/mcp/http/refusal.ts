import type { NextFunction, Request, Response } from 'express';
import { isObject } from '../../core/json.ts';

const SERVER_ERROR = -32_000;

/** A request that is turned away. The message names the cause and the next step. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: { code?: number; headers?: Record<string, string> } = {},
  ) {
    super(message);
  }
}

/** Answers a Refusal as a JSON-RPC error, which clients show to their user. */
export function answerRefusal(error: unknown, request: Request, response: Response, next: NextFunction): void {
  if (!(error instanceof Refusal) || response.headersSent) return next(error);
  const { code = SERVER_ERROR, headers = {} } = error.details;
  const body: unknown = request.body;
  const id = isObject(body) && (typeof body.id === 'string' || typeof body.id === 'number') ? body.id : null;
  response
    .status(error.status)
    .set(headers)
    .json({ jsonrpc: '2.0', error: { code, message: error.message }, id });
}
