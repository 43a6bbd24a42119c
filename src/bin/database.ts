// Carries out one task on a database: a Request comes on stdin, and an Answer goes to stdout. It is a process of its
// own because SQLite blocks its thread until a statement ends, and because a result may be larger than the memory.
import { json } from 'node:stream/consumers';
import { codeOf, messageOf } from '../core/errors.ts';
import type { Session } from '../workflows/database/engines/session.ts';
import { carryOut, openSession, type Answer, type Request } from '../workflows/database/engines/work.ts';

const TIMED_OUT = /statement timeout|max_statement_time exceeded|maximum statement execution time/;
const GRACE_MS = 500;

async function answerOf(session: Session, request: Request): Promise<Answer> {
  const work = carryOut(session, request).then(
    (output): Answer => ({ output }),
    (error: unknown): Answer =>
      TIMED_OUT.test(messageOf(error)) ? { timedOut: true } : { error: messageOf(error), stage: 'work' },
  );
  const ending = new Promise<Answer>((resolve) => {
    if (!session.endsOnClose) return;
    setTimeout(() => resolve({ timedOut: true }), request.timeoutMs + GRACE_MS).unref();
    process.once('SIGTERM', () => resolve({ timedOut: true }));
  });
  const answer = await Promise.race([work, ending]);
  await session.close().catch(() => {});
  return answer;
}

const request = (await json(process.stdin)) as Request;
const mayWrite = request.task.name === 'trial' || request.task.name === 'write';
const answer = await openSession(request.address, { mayWrite, timeoutMs: request.timeoutMs }).then(
  (session) => answerOf(session, request),
  (error: unknown): Answer => ({ error: messageOf(error) || (codeOf(error) ?? ''), stage: 'connect' }),
);
process.stdout.write(JSON.stringify(answer), () => {
  // libsql closes its file only as the process winds down by itself.
  if (request.address.dialect !== 'sqlite') process.exit();
});
