import { expect, test } from 'vitest';
import { Catalog } from '../../src/toolkit/catalog.ts';
import { rankTools } from '../../src/toolkit/rank-tools.ts';
import { toolsets } from '../../src/tools/index.ts';
import { serveProject } from '../support/projects.ts';
import { TOOL_TASKS } from './tool-tasks.ts';

test('the right tool is in the first three for at least 45 of 50 tasks', async () => {
  const { tools } = new Catalog(toolsets);
  const misses = [];
  for (const [task, tool] of TOOL_TASKS) {
    const { ranked, foreign } = await rankTools(tools, task);
    const first = (foreign ? [] : ranked).slice(0, 3).map(({ name }) => name);
    if (!first.includes(tool)) misses.push(`${task}: ${first.join(', ')}`);
  }
  expect(TOOL_TASKS).toHaveLength(50);
  expect({ misses, found: 50 - misses.length }).toSatisfy(({ found }) => found >= 45);
});

test('a task that no tool does is told so', async () => {
  const { call } = await serveProject();
  for (const query of ['create a jira ticket', 'translate this text to French', 'book a flight to Paris']) {
    const { text, data } = await call('find_tools', { query });
    expect(text).toMatch(/^No tool matches/);
    expect(data.tools).toEqual([]);
  }
});
