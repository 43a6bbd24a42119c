import { isErrorPage } from '../../protocol/content-type.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import type { Session } from './session.ts';

const SHOWN_WITHIN_MS = 2000;

/**
 * Knows which frames show a server's error page. The failure is reported; what that page then loads and logs is not the
 * app's. A client that is answered with one writes it into a new frame, which has no address of its own.
 */
export class ErrorPages {
  private readonly frames = new Set<string>();
  private isInMainFrame = false;
  private fetchedAt = -Infinity;

  constructor(private readonly session: Session) {
    const { cdp, mainFrameId } = session;
    cdp.on('Network.responseReceived', ({ type, frameId = '', response: { status, mimeType } }) => {
      const isOne = isErrorPage(status, mimeType);
      if (isOne && (type === 'XHR' || type === 'Fetch')) this.fetchedAt = performance.now();
      if (type === 'Document' && frameId === mainFrameId) this.isInMainFrame = isOne;
    });
    cdp.on('Page.frameAttached', ({ frameId }) => {
      if (performance.now() - this.fetchedAt < SHOWN_WITHIN_MS) this.frames.add(frameId);
    });
    cdp.on('Network.requestWillBeSent', ({ type, frameId = '', request }) => {
      if (type === 'Document' && request.url.startsWith('http')) this.frames.delete(frameId);
    });
    cdp.on('Page.frameDetached', ({ frameId }) => this.frames.delete(frameId));
  }

  isIn(frameId: string | undefined): boolean {
    return frameId !== undefined && this.frames.has(frameId);
  }

  /** In the main frame an app may go on running under an error status, so only its looks are left out. */
  hasAskedFor(resource: RequestEvent['resource'], frameId: string | undefined): boolean {
    if (resource === 'document') return false;
    const isLooks = resource === 'stylesheet' || resource === 'font' || resource === 'image';
    return this.isIn(frameId) || (isLooks && this.isInMainFrame && frameId === this.session.mainFrameId);
  }
}
