import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';

const MOST_RESTARTS = 5;
const RESTART_WINDOW_MS = 60_000;
const RESTART_DELAY_MS = 100;
const MOST_CONNECTIONS = 2000;

/** A server on a loopback port, which is made anew when it crashes: at most 5 times a minute. */
export class Listener {
  state: 'running' | 'restarting' | 'failed' | 'stopped' = 'stopped';
  port = 0;
  restarts = 0;
  lastCrash?: string;
  private server?: Server;
  private readonly sockets = new Set<Socket>();
  private recentRestarts: number[] = [];
  private timer?: NodeJS.Timeout;

  constructor(private readonly makeServer: () => Server) {}

  /** Port 0 is any free one. */
  async listen(port: number): Promise<void> {
    const server = (this.server = this.makeServer());
    server.maxConnections = MOST_CONNECTIONS;
    // Node forgets a connection once it is upgraded, and would wait for it at the end.
    server.on('connection', (socket: Socket) => {
      this.sockets.add(socket);
      socket.on('close', () => this.sockets.delete(socket));
    });
    await once(server.listen(port, '127.0.0.1'), 'listening');
    if (this.server !== server) return void server.close();
    this.port = (server.address() as AddressInfo).port;
    this.state = 'running';
    const crashed = (why: string): unknown => this.server === server && this.restart(why);
    server.on('error', (error) => crashed(error.message)).on('close', () => crashed('its listener closed'));
  }

  close(): void {
    this.state = 'stopped';
    this.drop();
  }

  private restart(why: string): void {
    this.drop();
    this.lastCrash = why;
    this.recentRestarts = this.recentRestarts.filter((time) => Date.now() - time < RESTART_WINDOW_MS);
    const attempts = this.recentRestarts.length;
    this.state = attempts < MOST_RESTARTS ? 'restarting' : 'failed';
    if (this.state === 'failed') return;
    this.recentRestarts.push(Date.now());
    this.restarts += 1;
    const again = (): void =>
      void this.listen(this.port).catch((error: Error) => this.state === 'restarting' && this.restart(error.message));
    this.timer = setTimeout(again, RESTART_DELAY_MS * 2 ** attempts);
  }

  private drop(): void {
    const { server } = this;
    this.server = undefined;
    clearTimeout(this.timer);
    server?.close();
    for (const socket of this.sockets) socket.destroy();
  }
}
