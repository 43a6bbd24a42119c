import type { Toolset } from '../../toolkit/tool.ts';
import { currentpage } from './proxy/currentpage.ts';
import { proxy } from './proxy/proxy.ts';
import { proxylog } from './proxy/proxylog.ts';

export const tabs: Toolset = { name: 'tabs', tools: [proxy, proxylog, currentpage] };
