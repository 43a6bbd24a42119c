import type { InspectMethods } from '../../protocol/inspection.ts';
import { components } from '../inspect/components.ts';
import { supplySheets, unreadSheets } from '../inspect/css/sheets.ts';
import { addModule, elementOf } from '../inspect/host.ts';
import { inspect } from '../inspect/inspect.ts';
import { provenanceOf } from '../inspect/provenance.ts';

addModule('inspect', {
  unreadSheets,
  supplySheets,
  inspect,
  provenance: (ref) => provenanceOf(elementOf(ref)),
  components,
} satisfies InspectMethods);
