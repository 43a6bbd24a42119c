import type { CDPSession } from 'playwright-core';
import { withoutFragment } from '../../protocol/addresses.ts';
import type { PageMessage } from '../../protocol/runtime.ts';
import { BrowserErrors } from './browser-errors.ts';
import { KeptTexts } from './kept-texts.ts';
import { Navigation } from './navigation.ts';
import { Network } from './network.ts';
import { PageScript } from './page-script.ts';
import { Permissions } from './permissions.ts';
import { Session } from './session.ts';
import type { TargetInfo } from './target-session.ts';
import { Watchdog } from './watchdog.ts';
import { Workers } from './workers.ts';

/** The half of a driver that listens. It needs no page of Playwright's, so it hears a popup from its first line. */
export class Observation {
  readonly session: Session;
  readonly watchdog: Watchdog;
  readonly navigation: Navigation;
  readonly script: PageScript;
  readonly texts: KeptTexts;
  readonly workers: Workers;
  readonly permissions: Permissions;
  onDownload: (() => void) | undefined;
  private readonly network: Network;
  private readonly errors: BrowserErrors;
  private started: Promise<unknown> | undefined;

  constructor(
    cdp: CDPSession,
    readonly target: TargetInfo,
    injection: string,
    idPrefix = '',
  ) {
    const session = (this.session = new Session(cdp, target.targetId));
    const url = (): string => this.navigation.url;
    this.watchdog = new Watchdog(session);
    this.network = new Network(session, url, idPrefix);
    this.texts = new KeptTexts(session);
    this.watchdog.probe.keepText = (address) => this.texts.get(withoutFragment(address))?.text();
    this.navigation = new Navigation(session, this.watchdog, target.url || 'about:blank');
    this.script = new PageScript(session, this.watchdog, injection, (message, frameId) =>
      this.receive(message, frameId),
    );
    this.errors = new BrowserErrors(session);
    this.permissions = new Permissions(session, target.browserContextId);
    this.workers = new Workers(session, url);
  }

  start(): Promise<unknown> {
    const { cdp } = this.session;
    return (this.started ??= Promise.all([
      this.network.start(),
      this.script.start(),
      cdp.send('Page.enable'),
      cdp.send('Log.enable'),
      this.workers.start(),
    ]));
  }

  /** Makes known what is held back: open requests, and the count of what was dropped. */
  report(): void {
    this.network.reportOpen();
    this.errors.reportDropped();
  }

  private receive(message: PageMessage, frameId: string | undefined): void {
    if (message.type === 'sending') this.network.announce(message);
    else if (message.type === 'received') this.network.received(message);
    else if (message.type === 'worker') this.workers.expect();
    else if (message.type === 'downloading') this.onDownload?.();
    else if (this.network.errorPages.isIn(frameId)) return;
    else if (message.type === 'asking') this.permissions.asked(message.permission);
    else if (this.permissions.explains(message)) return;
    else if (message.type === 'exception') this.errors.exception(message);
    else this.session.emit(message);
  }
}
