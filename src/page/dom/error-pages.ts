import { isErrorPage } from '../../protocol/content-type.ts';

let wasFetched = false;

export function noteReply(status: number, contentType: string | null): void {
  wasFetched ||= isErrorPage(status, contentType);
}

export function forgetReplies(): void {
  wasFetched = false;
}

/** Whether this new element only frames an error page that a script has fetched, whose menus would bury the error. */
export function framesErrorPage(element: Element): boolean {
  const frame = 'iframe:not([src])';
  return wasFetched && !element.textContent.trim() && (element.matches(frame) || element.querySelector(frame) !== null);
}
