import type { Tool } from '../../../toolkit/tool.ts';
import { browserAudit } from './audit.ts';
import { browserComponents } from './components.ts';
import { browserInspectDom } from './inspect-dom.ts';
import { browserMock } from './mock.ts';
import { browserStorage } from './storage.ts';

export const inspectionTools: Tool[] = [
  browserInspectDom,
  browserAudit,
  browserComponents,
  browserStorage,
  browserMock,
];
