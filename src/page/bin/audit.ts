import type { AuditMethods } from '../../protocol/audit.ts';
import { accessibility } from '../audit/accessibility.ts';
import { layout } from '../audit/layout.ts';
import { pageWidth } from '../audit/overflow.ts';
import { performanceAudit } from '../audit/vitals.ts';
import { supplySheets, unreadSheets } from '../inspect/css/sheets.ts';
import { addModule } from '../inspect/host.ts';

addModule('audit', {
  unreadSheets,
  supplySheets,
  widths: () => ({ screen: screen.width, layout: pageWidth() }),
  layout,
  accessibility,
  performance: performanceAudit,
} satisfies AuditMethods);
