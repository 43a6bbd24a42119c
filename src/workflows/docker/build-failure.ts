import type { Diagnostic } from '../../core/diagnostic.ts';
import { literalPattern, oneLine } from '../../core/text.ts';

interface Instruction {
  line: number;
  /** On one line, continuations joined. */
  text: string;
  /** The names that BuildKit may give its stage. */
  stage: string[];
}

export interface BuildFailure {
  diagnostic: Diagnostic;
  /** What the failing step printed. */
  output: string[];
}

const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

function instructionsOf(dockerfile: string): Instruction[] {
  const instructions: Instruction[] = [];
  let [continues, stages, stage] = [false, 0, [] as string[]];
  for (const [index, line] of dockerfile.split(/\r?\n/).entries()) {
    if (/^\s*(?:#|$)/.test(line)) continue;
    if (!continues && /^\s*FROM\b/i.test(line)) stage = [`stage-${stages++}`, ...(/(?<=\sAS\s+)\S+/i.exec(line) ?? [])];
    const last = continues ? instructions.pop() : undefined;
    const text = `${last?.text ?? ''}${line.replace(/\\\s*$/, '')}`;
    instructions.push({ line: last?.line ?? index + 1, text, stage });
    continues = /\\\s*$/.test(line);
  }
  return instructions.map((one) => ({ ...one, text: squeezed(one.text) }));
}

/** BuildKit prints a step with its variables filled in. */
function reads({ text }: Instruction, step: string): boolean {
  const literals = text.split(/\$\{[^}]*\}|\$\w+/).map(literalPattern);
  return new RegExp(`^${literals.join('.*')}$`, 'i').test(squeezed(step));
}

function failedLine(log: string, instructions: Instruction[]): number | undefined {
  const stated = /^\s*(\d+) \| >>>/m.exec(log) ?? /parse error (?:on )?line (\d+)/i.exec(log);
  if (stated) return Number(stated[1]);
  const legacyStep = [...log.matchAll(/^Step (\d+)\/\d+ :/gm)].at(-1)?.[1];
  if (legacyStep) return instructions[Number(legacyStep) - 1]?.line;

  const image = /^ > \[internal\] load metadata for (?:docker\.io\/(?:library\/)?)?(.+?)(?::latest)?:$/m.exec(log)?.[1];
  if (image) return instructions.find(({ text }) => /^(?:FROM|COPY)/i.test(text) && text.includes(image))?.line;
  const [, stage, position, step = ''] = /^ > \[(?:(\S+) +)? *(\d+)\/\d+\] (.*):$/m.exec(log) ?? [];
  const inStage = instructions.filter((one) => !stage || one.stage.includes(stage));
  const counted = inStage.filter(({ text }) => /^(?:FROM|RUN|COPY|ADD|WORKDIR)\b/i.test(text));
  return [counted[Number(position) - 1], ...inStage].find((one) => one && reads(one, step))?.line;
}

/** Reads the output of a failed build, from BuildKit or the legacy builder. */
export function readBuildFailure(log: string[], file: string, dockerfile: string): BuildFailure {
  const text = log.join('\n');
  const line = failedLine(text, instructionsOf(dockerfile));
  const verdict = /^(?:ERROR: |The command |Error response|(?:COPY|ADD) failed)/;
  const last = log.findLast((one) => verdict.test(one)) ?? log.findLast((one) => one.trim()) ?? 'no output';
  const message = last.replace(
    /^(?:(?:ERROR|failed to (?:build|solve[^:]*|create LLB definition|compute cache key)|rpc error|Error response from daemon): |code = \w+ desc = )+/,
    '',
  );
  const summary = /^ > \[.*\n([^]*?)^------$/m.exec(text)?.[1]?.replace(/^(?:#\d+ )?\d+\.\d+ /gm, '');
  const printed = summary ?? /.*^Step \d+\/\d+ :[^\n]*\n(.*)/ms.exec(text)?.[1] ?? '';
  const excerpt = line ? dockerfile.split('\n')[line - 1]?.trim() : undefined;
  return {
    diagnostic: { source: 'docker', severity: 'error', message: oneLine(message, 400), file, line, excerpt },
    output: printed.split('\n').filter((one) => one.trim() && one !== last && !/^ --->|^Removing inter/.test(one)),
  };
}
