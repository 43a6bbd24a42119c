import type { Node } from 'oxc-parser';
import type { Diagnostic } from '../../../core/diagnostic.ts';

/** A mistake at a node of the file under analysis. */
export interface Finding {
  node: Node;
  code: string;
  severity: Diagnostic['severity'];
  message: string;
}

export function error(node: Node, code: string, message: string): Finding {
  return { node, code, severity: 'error', message };
}

export function warning(node: Node, code: string, message: string): Finding {
  return { node, code, severity: 'warning', message };
}
