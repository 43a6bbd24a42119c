import path from 'node:path';
import type { Workspace, WorkspacePath } from '../core/workspace.ts';
import { detectStacks } from '../frameworks/index.ts';
import type { DetectedStack, Target } from './framework.ts';
import type { Ecosystem } from './ecosystem.ts';
import { ECOSYSTEMS } from './ecosystems/index.ts';
import { Folder } from './folder.ts';
import { nodePackageManager, type ManagerChoice, type NodePackageManager } from './package-manager.ts';

export interface Script {
  name: string;
  text: string;
  /** The ecosystem whose manifest defines it. */
  ecosystem: string;
  runner: NonNullable<Ecosystem['scripts']>;
}

/** A folder with a manifest, or a static site. Reading a property throws a ToolError if a manifest is malformed. */
export class Package extends Folder {
  private detected?: DetectedStack[];

  /** `at` gives the Package of any folder, so that those above this one are read once for all their members. */
  constructor(
    workspace: Workspace,
    dir: WorkspacePath,
    private readonly at: (absolute: string) => Package,
  ) {
    super(workspace, dir);
  }

  get name(): string {
    const declared = this.ecosystems.map((ecosystem) => ecosystem.packageName?.(this)).find(Boolean);
    return declared ?? path.basename(this.dir.absolute);
  }

  get ecosystems(): Ecosystem[] {
    return ECOSYSTEMS.filter((ecosystem) => this.first(...ecosystem.manifests));
  }

  get stacks(): DetectedStack[] {
    return (this.detected ??= detectStacks(this));
  }

  get nodePackageManager(): ManagerChoice<NodePackageManager> {
    return nodePackageManager([...this.upwards()].map(this.at));
  }

  uses(...stackNames: string[]): boolean {
    return this.stacks.some(({ stack }) => stackNames.includes(stack.name));
  }

  /** Whether it has that half. */
  serves(target: Target): boolean {
    return this.stacks.some(({ stack }) => stack.target === target);
  }

  scripts(): Script[] {
    return this.ecosystems.flatMap(({ name: ecosystem, scripts: runner }) =>
      runner ? Object.entries(runner.list(this)).map(([name, text]) => ({ name, text, ecosystem, runner })) : [],
    );
  }

  script(name: string): Script | undefined {
    return this.scripts().find((script) => script.name === name);
  }

  /** A script and all that run with it: its hooks, and the scripts it calls, and theirs. */
  scriptChain(script: Script): Script[] {
    const siblings = this.scripts().filter(({ ecosystem }) => ecosystem === script.ecosystem);
    const names = new Set([script.name]);
    for (const name of names) {
      const exists = siblings.some((sibling) => sibling.name === name);
      if (exists) for (const next of script.runner.alsoRuns(this, name)) names.add(next);
    }
    return siblings.filter(({ name }) => names.has(name));
  }
}
