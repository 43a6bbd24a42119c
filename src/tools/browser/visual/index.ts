import type { Tool } from '../../../toolkit/tool.ts';
import { browserScreenshotBaseline, browserVisualDiff } from './diff.ts';
import { lighthouseAudit } from './lighthouse.ts';

export const visualTools: Tool[] = [browserScreenshotBaseline, browserVisualDiff, lighthouseAudit];
