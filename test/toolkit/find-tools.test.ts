import { expect, test } from 'vitest';
import { Catalog } from '../../src/toolkit/catalog.ts';
import { rankTools } from '../../src/toolkit/rank-tools.ts';
import { toolsets } from '../../src/tools/index.ts';
import { TOOL_TASKS } from './tool-tasks.ts';

test('the right tool is in the first three for at least 45 of 50 tasks', async () => {
  const { tools } = new Catalog(toolsets);
  const misses = [];
  for (const [task, tool] of TOOL_TASKS) {
    const first = (await rankTools(tools, task)).slice(0, 3).map(({ name }) => name);
    if (!first.includes(tool)) misses.push(`${task}: ${first.join(', ')}`);
  }
  expect(TOOL_TASKS).toHaveLength(50);
  expect({ misses, found: 50 - misses.length }).toSatisfy(({ found }) => found >= 45);
});
