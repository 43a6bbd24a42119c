import type { Toolset } from '../../toolkit/tool.ts';
import { currentpage } from './proxy/currentpage.ts';
import { proxy } from './proxy/proxy.ts';
import { proxylog } from './proxy/proxylog.ts';
import { claimTab, listTabs, pickElement, releaseTab } from './user-tabs.ts';

export const tabs: Toolset = {
  name: 'tabs',
  tools: [listTabs, claimTab, releaseTab, pickElement, proxy, proxylog, currentpage],
};
