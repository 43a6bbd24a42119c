import path from 'node:path';
import type { Workspace, WorkspacePath } from '../core/workspace.ts';
import type { Ecosystem } from './ecosystem.ts';
import { ECOSYSTEMS } from './ecosystems/index.ts';
import { Folder } from './folder.ts';
import type { DetectedStack, Target, Framework } from './framework.ts';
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
    private readonly known: readonly Framework[],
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
    return (this.detected ??= this.known.reduce<DetectedStack[]>((found, stack) => {
      const detection = stack.detect?.(
        this,
        found.map((earlier) => earlier.stack.name),
      );
      return detection ? [...found, { stack, ...detection }] : found;
    }, []));
  }

  get frameworks(): Framework[] {
    return this.stacks.map(({ stack }) => stack);
  }

  /** Its frameworks in the order in which they get to generate a thing: see `supersedes`. */
  get leaders(): Framework[] {
    const isSuperseded = ({ name }: Framework): boolean =>
      this.frameworks.some((one) => one.supersedes?.includes(name));
    return this.frameworks.toReversed().toSorted((a, b) => Number(isSuperseded(a)) - Number(isSuperseded(b)));
  }

  get nodePackageManager(): ManagerChoice<NodePackageManager> {
    const { monorepo, root } = this.workspace;
    const above = monorepo ? [new Folder(monorepo, monorepo.root)] : [];
    return nodePackageManager([...[...this.upwards()].map(this.at), ...above], root);
  }

  uses(...names: string[]): boolean {
    return this.frameworks.some(({ name }) => names.includes(name));
  }

  /** Whether it has that half. */
  serves(target: Target): boolean {
    return this.frameworks.some((framework) => framework.target === target);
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
