import { z } from 'zod';
import type { Profile } from '../../browser/profile/profile.ts';
import type { Renders } from '../../browser/profile/renders.ts';
import type { RequestTime } from '../../browser/profile/requests.ts';
import type { Step } from '../../browser/steps.ts';
import { Tabs } from '../../browser/tabs.ts';
import { placeText } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, counted, firstLines, indent, lines, listed, times } from '../../core/text.ts';
import { LONG_TASK_MS } from '../../protocol/symptoms.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { failed, step } from './actions.ts';
import { actionText } from './effects-text.ts';
import { tabScope } from './shared.ts';

const SHOWN = { lines: 6, components: 8, causes: 3, requests: 5, costs: 3 };

const msText = (ms: number): string => (ms < 0.5 ? '<1 ms' : `${Math.round(ms).toLocaleString('en-US')} ms`);

function timeText(time: Profile['time']): string {
  if (!time) return "time by source line: not observed. It needs the server's own tab, and a page that comes to rest";
  const { ownMs, librariesMs, browserMs } = time;
  const texts = time.lines.map(({ ms, caller, excerpt = '', ...place }) => {
    const from = caller && `(from ${caller.function})`;
    return [msText(ms), placeText(place), place.function, from, excerpt && `> ${clip(excerpt, 80)}`]
      .filter(Boolean)
      .join(' ');
  });
  return lines(
    `the page's processor time: your code ${msText(ownMs)}, frameworks and libraries ${msText(librariesMs)}, the browser ${msText(browserMs)}`,
    indent(firstLines(texts, SHOWN.lines)),
  );
}

function componentText({ component, count, ms, causes, ...place }: Renders): string {
  const why = causes.map(({ cause, count: part }) => cause + (part < count ? ` ×${part}` : ''));
  return `${component} ×${count}, ${msText(ms)}, ${placeText(place)}: ${listed(why, SHOWN.causes)}`;
}

function rendersText(renders: Profile['renders']): string {
  if (!renders)
    return 'renders: not observed. They need a development build of React or Vue, and a page that comes to rest';
  const total = renders.reduce((sum, { count }) => sum + count, 0);
  return lines(`renders: ${total || 'none'}`, indent(firstLines(renders.map(componentText), SHOWN.components)));
}

function requestText({ request, count, ms, server }: RequestTime): string {
  const opening = `${request}${times(count)}, ${msText(ms)}`;
  if (!server) return `${opening}; the server's side: not observed`;
  const { handledAt, statements, sqlMs } = server;
  const facts = [
    `server ${msText(server.ms)}`,
    statements > 0 && `of which ${counted(statements, 'statement')} ${msText(sqlMs)}`,
    handledAt && `handled at ${handledAt}`,
  ];
  const costs = server.costs.map((cost) =>
    [`${msText(cost.ms)}${times(cost.count)} ${cost.text}`, placeText(cost)].filter(Boolean).join(', '),
  );
  const restMs = server.ms - server.costs.reduce((sum, cost) => sum + cost.ms, 0);
  const rest =
    restMs > LONG_TASK_MS &&
    `${msText(restMs)} in the server's code, its framework or other waits: not observed by line`;
  return lines(`${opening}; ${facts.filter(Boolean).join(', ')}`, indent(lines(firstLines(costs, SHOWN.costs), rest)));
}

export const browserProfile = defineTool({
  name: 'browser_profile',
  effect: 'execute',
  description:
    "Where the time of some steps or of a load went: by source line, React and Vue renders with their causes, the server's time and SQL.",
  keywords: 'slow laggy janky freeze performance cpu profiler rerender re-render memo bottleneck',
  input: {
    steps: z.array(step).min(1).max(100).optional().describe('As browser_act takes them'),
    url: word.optional().describe('Is loaded first'),
    ...tabScope,
  },
  async run({ steps = [], url, tab: name, message }, app, call) {
    if (url === undefined && steps.length === 0) throw new ToolError('browser_profile needs steps, a url, or both.');
    const tabs = app.use(Tabs);
    const load: Step[] = url ? [{ action: 'navigate', value: await tabs.resolveUrl(url, call, name) }] : [];
    const tab = url ? tabs.getOrAdd(name, call.caller) : tabs.get(name, call.caller);
    return (await import('../../browser/profile/profile.ts')).profile(tab, [...load, ...steps], call, { message });
  },
  text: ({ profile, ...action }) =>
    lines(
      actionText(action),
      profile.isPartial && 'time and renders are those of the last document only',
      timeText(profile.time),
      rendersText(profile.renders),
      profile.requests.length > 0 &&
        `requests:\n${indent(firstLines(profile.requests.map(requestText), SHOWN.requests))}`,
    ),
  failed: (data) => failed(data),
});
