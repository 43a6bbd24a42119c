import type { Tool } from '../../../toolkit/tool.ts';
import { browserComponents } from './components.ts';
import { browserInspectDom } from './inspect-dom.ts';

export const inspectionTools: Tool[] = [browserInspectDom, browserComponents];
