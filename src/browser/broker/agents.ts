import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Caller } from '../../core/call.ts';
import { clip } from '../../core/text.ts';
import { Agent } from './agent.ts';

/** The agents of this process: one for each caller. Making one connects nothing. */
export class Agents {
  private readonly byCaller = new WeakMap<Caller, Agent>();
  private readonly all = new Set<Agent>();

  constructor(private readonly app: App) {}

  of(caller: Caller): Agent {
    const known = this.byCaller.get(caller);
    if (known) return known;
    const agent = this.add();
    this.byCaller.set(caller, agent);
    caller.left?.addEventListener('abort', () => this.remove(agent), { once: true });
    return agent;
  }

  /** One that belongs to no caller. Whoever adds it removes it. */
  add(): Agent {
    const { settings, workspace } = this.app;
    const name = settings.agentName ?? `${path.basename(workspace.root.absolute)} agent`;
    const agent = new Agent(settings, clip(name, 60));
    this.all.add(agent);
    return agent;
  }

  remove(agent: Agent): void {
    agent.close();
    this.all.delete(agent);
  }

  dispose(): void {
    for (const agent of this.all) this.remove(agent);
  }
}
