import type { App } from '../core/app.ts';
import { clip, oneLine } from '../core/text.ts';
import type { MessageFacts } from '../project/abilities/messages.ts';
import { Frameworks } from '../project/framework.ts';

const LONGEST_MESSAGE = 400;
const LONGEST_SIDE = 100;

export const PREPARE_HINT = 'If the project is not yet set up or migrated: call_tool prepare_project.';

/** What holds whatever the framework. */
const GENERAL: MessageFacts = {
  advice: [
    /\s*(?:Learn more|Read more|See more info here|More info):? +https?:\S+/g,
    /\s*See https?:\S+ for more (?:information|info|details)\.?/g,
    /\n\s*(?:https?:\S+|\^+)\s*(?=\n|$)/g,
  ],
  // The browser asks for a favicon unbidden, and our own page script is offered to sandboxed frames.
  echo: /No route matches .{3,5} "\/favicon\.ico"|^Blocked script execution in 'about:(?:blank|srcdoc)'/,
  unprepared:
    /no such table|(?<!of )(?:relation|database) "[^"]+" does not exist|Table '[^']+' doesn't exist|Unknown database '|unable to open database file|ECONNREFUSED \S*:(?:1?5432|1?3306|6379|27017)\b|\[2002\] Connection refused|connection to server (?:at|on) .* failed/,
};

type PatternName =
  | 'echo'
  | 'toolingError'
  | 'graveWarning'
  | 'caught'
  | 'relayed'
  | 'advisory'
  | 'hotUpdate'
  | 'ownField'
  | 'unprepared';

/** Reads a message by what all the frameworks know of their own. */
export class Messages {
  readonly facts: MessageFacts[];

  constructor(app: App) {
    this.facts = [GENERAL, ...app.use(Frameworks).all.flatMap(({ messages }) => messages ?? [])];
  }

  /** The first answer that any framework has. */
  ask<Answer>(question: (facts: MessageFacts) => Answer | undefined | null): Answer | undefined {
    return this.facts.reduce<Answer | undefined>((found, facts) => found || (question(facts) ?? undefined), undefined);
  }

  match(pattern: PatternName, text: string): RegExpExecArray | undefined {
    return this.ask((facts) => facts[pattern]?.exec(text));
  }

  /** An error's message on one line, without its stack and without general advice. */
  essenceOf(message: string): string {
    const lead = leadOf(message);
    const advice = this.facts.flatMap((facts) => facts.advice ?? []);
    const plain = (): string => advice.reduce((text, pattern) => text.replace(pattern, ''), lead);
    return oneLine(this.ask((facts) => facts.reword?.(lead)) ?? plain(), LONGEST_MESSAGE);
  }
}

/** A message without the stack that follows it. */
export function leadOf(message: string): string {
  return message.trim().split(/\n\s+at |\n\s*The above error occurred/, 1)[0] ?? '';
}

/** One wording for every framework's hydration mismatch. */
export function mismatchText(where: string | undefined, server: string, client: string): string {
  const side = (text: string): string => {
    const shown = clip(text.trim(), LONGEST_SIDE);
    return !shown ? 'nothing' : /^<|^[\w-]+=|^"/.test(shown) ? shown : `"${shown}"`;
  };
  return `Hydration mismatch${where ? ` in <${where}>` : ''}: server rendered ${side(server)}, client ${side(client)}`;
}
