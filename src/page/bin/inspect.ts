import type { InspectMethods } from '../../protocol/inspection.ts';
import { components } from '../inspect/components.ts';
import { supplySheets, unreadSheets } from '../inspect/css/sheets.ts';
import { addModule, elementOf } from '../inspect/host.ts';
import { inspect } from '../inspect/inspect.ts';
import { reasonForNoChange, type ListenersOf } from '../inspect/no-change.ts';
import { provenanceOf } from '../inspect/provenance.ts';
import { startRenders, takeRenders } from '../inspect/renders.ts';

addModule('inspect', {
  unreadSheets,
  supplySheets,
  inspect,
  provenance: (ref) => provenanceOf(elementOf(ref)),
  components,
  reasonForNoChange: (ref, listenersOf) => reasonForNoChange(elementOf(ref), listenersOf as ListenersOf | undefined),
  startRenders,
  takeRenders,
} satisfies InspectMethods);
