import { expect, test, vi } from 'vitest';
import { Backlog } from '../../src/page/tab/backlog.ts';

// The real ones are a browser's.
vi.mock('../../src/page/natives.ts', () => ({ epochTime: Date.now }));

test('messages of one millisecond keep their order, whatever their levels', () => {
  const backlog = new Backlog();
  const events = (['log', 'error', 'log'] as const).map(
    (level, index) => ({ type: 'console', time: 5, level, text: String(index), count: 1 }) as const,
  );
  for (const event of events) backlog.add(event);
  expect(backlog.take()).toEqual(events);
});
