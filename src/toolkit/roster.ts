import { readFileSync } from 'node:fs';
import type { App } from '../core/app.ts';
import { distFile } from '../core/dist.ts';
import { ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings/definitions.ts';
import { didYouMean } from '../core/text.ts';
import { FRAMEWORKS } from '../frameworks/index.ts';
import { hasFrameworkApp } from '../frameworks/php/framework-app.ts';
import type { LeanSchema } from './schema.ts';
import type { Tool } from './tool.ts';

/** A tool without its code. */
export interface Card extends Pick<Tool, 'name' | 'effect' | 'listed' | 'description'> {
  toolset: string;
  aliases: string[];
  /** Without the unlisted arguments. */
  schema: LeanSchema;
}

type Policy = Pick<Settings, 'deny' | 'readOnly'>;

function isDefault({ listed = false }: Card, app: App | undefined): boolean {
  if (typeof listed === 'boolean') return listed;
  return (
    !!app && FRAMEWORKS.some((framework) => framework.name === listed.framework && hasFrameworkApp(app, framework))
  );
}

/** Which tools there are, and which the operator allows. The build writes it down, so that a start loads no tool. */
export class Roster {
  private readonly cards = JSON.parse(readFileSync(distFile('tools.json'), 'utf8')) as Card[];

  /** Why the operator's settings remove a tool or an alias, if they do. */
  refusal(name: string, { deny, readOnly }: Policy): string | undefined {
    const card = this.cards.find((one) => one.name === name || one.aliases.includes(name));
    const denied = deny.find((one) => [name, card?.name, card?.toolset].includes(one));
    if (denied) return `${name} is turned off: the server's settings deny ${denied}. Only the user can change that.`;
    if (!readOnly || card?.effect === 'read') return undefined;
    return `${name} is turned off: the server is read-only (--read-only). Only the user can change that.`;
  }

  /** What `tools/list` shows. `app` is the workspace known at launch, if there is one. */
  listed(settings: Settings, app: App | undefined): Card[] {
    const wants = (name: string): boolean => settings.toolsets.includes(name);
    return this.cards
      .filter((card) => wants('all') || wants(card.toolset) || (wants('default') && isDefault(card, app)))
      .filter(({ name }) => !this.refusal(name, settings));
  }

  /** A misspelt name in `deny` would leave a tool on that the operator believes off. */
  assertKnownNames({ toolsets, deny }: Settings): void {
    const toolsetNames = [...new Set(this.cards.map(({ toolset }) => toolset))];
    const check = (setting: string, given: string[], known: string[]): void => {
      const unknown = given.find((name) => !known.includes(name));
      if (unknown === undefined) return;
      const hint = didYouMean(unknown, known);
      throw new ToolError(`${setting}: "${unknown}" is unknown.${hint} Toolsets: ${toolsetNames.join(', ')}.`);
    };
    check('toolsets', toolsets, ['default', 'all', ...toolsetNames]);
    check('deny', deny, [...toolsetNames, ...this.cards.flatMap(({ name, aliases }) => [name, ...aliases])]);
  }
}
