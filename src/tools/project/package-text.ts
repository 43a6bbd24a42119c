import { counted, indent, lines, listed } from '../../core/text.ts';
import type { PackageFacts } from '../../workflows/describe/packages.ts';

const DETAILED_UP_TO = 4;
const LISTED_UP_TO = 100;

function stacksText({ stacks, versions, details }: PackageFacts): string {
  const stackText = (name: string): string => {
    const notes = Object.entries(details[name] ?? {}).map(([key, value]) => `${key}: ${value}`);
    return [name, versions[name], notes.length > 0 && `(${notes.join(', ')})`].filter(Boolean).join(' ');
  };
  return stacks.map(stackText).join(', ') || 'no manifest or framework found';
}

function headline(facts: PackageFacts): string {
  const unsupported = indent(lines(facts.unsupported));
  return lines(`${facts.name} (${facts.path}): ${facts.problem ?? stacksText(facts)}`, unsupported);
}

function managerLines({ managers }: PackageFacts): string[] {
  return managers.map(({ name, evidence, conflict }) => {
    return `package manager: ${name} (${evidence}${conflict ? `; conflicts with ${conflict}` : ''})`;
  });
}

function phpLine({ php }: PackageFacts): string | undefined {
  if (php?.runs !== 'container') return php && 'PHP runs on the host';
  return `PHP runs in a container (${[php.service, php.composeFile].filter(Boolean).join(' of ')})`;
}

function detailed(facts: PackageFacts): string {
  const scripts = Object.keys(facts.scripts);
  const commands = Object.entries(facts.commands).map(([purpose, all]) => `${purpose}: ${all.join(' + ')}`);
  const body = lines(
    managerLines(facts),
    phpLine(facts),
    scripts.length > 0 && `scripts: ${listed(scripts, 30)}`,
    commands.join('; '),
  );
  return lines(headline(facts), indent(body));
}

/** A few packages in full; of many, a line each. */
export function packagesText(packages: PackageFacts[]): string {
  const [first, ...others] = packages;
  if (!first || others.length === 0) return lines(packages.map(detailed));
  const count = counted(packages.length, 'package');
  if (packages.length <= DETAILED_UP_TO) return lines(count, packages.map(detailed));
  const unlisted = others.length - LISTED_UP_TO;
  return lines(
    count,
    detailed(first),
    others.slice(0, LISTED_UP_TO).map(headline),
    unlisted > 0 && `and ${unlisted} more, all in the resource workspace://project.json`,
    'For one in full: detect_framework {path}',
  );
}
