import { z } from 'zod';
import { inspectElement } from '../../browser/inspection/inspect-element.ts';
import type { UserTabs } from '../../browser/user-tabs/user-tabs.ts';
import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, counted, duration, lines } from '../../core/text.ts';
import { OUTLINE_BUDGET } from '../../protocol/commands.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { effectsText, lateText } from '../browser/effects-text.ts';
import { inspectionText } from '../browser/inspection/inspect-dom.ts';
import { tabScope } from '../browser/shared.ts';

const PICK_LIMIT_MS = 5 * 60_000;

const heldTab = word.optional().describe('The claimed tab; needed only over HTTP without a session');

async function userTabs(app: App): Promise<UserTabs> {
  return app.use((await import('../../browser/user-tabs/user-tabs.ts')).UserTabs);
}

export const listTabs = defineTool({
  name: 'list_tabs',
  effect: 'read',
  description: "The tabs of the user's own browser that are connected, who holds each, and this agent's id.",
  keywords: 'bridge broker status owner agent name',
  input: {},
  aliases: { bridge_status: {}, agent_info: {} },
  async run(_args, app, call) {
    const { id, name, tabs, broker } = await (await userTabs(app)).agentOf(call);
    return {
      agent: { id, name },
      broker: { port: app.settings.wsPort, pid: broker?.pid, uptimeMs: broker && Date.now() - broker.startedAt },
      tabs: tabs.map(({ tabId, url, title, connected, claim }) => {
        return {
          tabId,
          url,
          title,
          connected,
          owner: claim?.agentId ?? null,
          ownerName: claim?.agentName,
          intent: claim?.intent,
        };
      }),
    };
  },
  text({ agent, broker, tabs }) {
    const rows = tabs.map(({ tabId, url, title, connected, owner, ownerName, intent }) => {
      const holder = owner === agent.id ? 'yours' : `held by ${ownerName} (${owner})`;
      const state = owner ? `${holder}, to ${JSON.stringify(intent)}` : 'free';
      return `${tabId} ${clip(url, 200)} ${JSON.stringify(title)}: ${state}${connected ? '' : '; not connected now'}`;
    });
    return lines(
      rows.length > 0 ? `${counted(rows.length, 'tab')}:` : 'No tab is connected. claim_tab opens one.',
      rows,
      `This agent: ${agent.name} (${agent.id}). Broker: port ${broker.port}, ` +
        (broker.uptimeMs === undefined ? 'reconnecting.' : `up ${duration(broker.uptimeMs)}.`),
    );
  },
});

export const claimTab = defineTool({
  name: 'claim_tab',
  effect: 'execute',
  listed: true,
  description: "Make the browser tools drive a tab of the user's own browser, until release_tab.",
  keywords: 'already open logged in window chrome firefox safari watch bridge real attach',
  input: {
    intent: z.string().min(1).max(300).describe('Shown to the user'),
    tabId: word.optional(),
    match: word.optional().describe('Part of URL or title'),
    url: word.optional().describe('Opened if none is free'),
  },
  async run(wanted, app, call) {
    const { tab, opened } = await (await userTabs(app)).claim(wanted, call);
    const { late, url, ...page } = await tab.look(call, async (driver) => {
      if (opened) await driver.settle(15_000);
      const { title } = await driver.call('about');
      const { text, cursor } = await driver.call('snapshot', { view: 'tree', budget: OUTLINE_BUDGET });
      return { title, outline: text, cut: cursor !== undefined };
    });
    return { tabId: tab.name, url, opened, ...page, ...late, mustName: call.caller.sessionless };
  },
  text: (data) =>
    lines(
      `${data.opened ? 'opened and claimed' : 'claimed'} ${data.tabId}: ${data.url} ${JSON.stringify(data.title)}`,
      data.mustName && `tab: "${data.tabId}" (name it in later calls)`,
      "not observed in a user's tab: errors that the page swallows, values, and watched lines",
      effectsText(data),
      data.outline,
      data.cut && '… more: browser_snapshot',
    ),
});

export const releaseTab = defineTool({
  name: 'release_tab',
  effect: 'execute',
  description: "Give the claimed tab back to the user. The browser tools then drive the server's own browser again.",
  keywords: 'unclaim detach leave free',
  input: { tab: heldTab },
  async run({ tab }, app, call) {
    const tabs = await userTabs(app);
    const held = tabs.find(call.caller, tab);
    if (held) await tabs.release(held);
    return { tabId: held?.tab.name, released: held !== undefined };
  },
  text: ({ tabId }, { tab }) =>
    tabId
      ? `released ${tabId}`
      : `This agent holds no tab${tab ? ` "${clip(tab, 50)}"` : ''}, so nothing was released.`,
});

export const pickElement = defineTool({
  name: 'pick_element',
  effect: 'read',
  description: 'Ask the user to click an element in the claimed tab. Gives its source line, owners and CSS rules.',
  keywords: 'point select choose show me which this one',
  input: { message: tabScope.message.describe('What to ask the person to point at'), tab: heldTab },
  async run({ message, tab }, app, call) {
    const held = (await userTabs(app)).find(call.caller, tab);
    if (!held) throw new ToolError('The person can point only in a tab that this agent holds. Call claim_tab first.');
    call.progress('waiting for the person to click an element');
    return held.tab.look(call, async (driver) => {
      const picked = await held.driver.pick(message || 'Click the element that you mean', PICK_LIMIT_MS, call.signal);
      if (picked) return inspectElement(app, driver, picked.ref);
      throw new ToolError(
        `Nothing was picked: the person pressed Escape, or ${duration(PICK_LIMIT_MS)} passed. Ask them in words.`,
      );
    });
  },
  text: (data) => lines(lateText(data), inspectionText(data)),
});
