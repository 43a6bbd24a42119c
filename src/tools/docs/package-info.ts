import { grouped } from '../../core/grouped.ts';
import { lines, listed, oneLine } from '../../core/text.ts';
import { packageName, word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import type { ConsoleCommands } from '../../workflows/docs/packages/console-commands.ts';
import {
  packageInfo,
  type DependencyFacts,
  type DependencyInfo,
  type ProjectInfo,
} from '../../workflows/docs/packages/package-info.ts';

const MOST = 60;

function labelled(label: string, items: string[], most = MOST): string | false {
  return items.length > 0 && `${label}: ${listed(items, most)}`;
}

function versionText({ version, declared }: DependencyFacts): string {
  return version ?? `${declared} (not installed)`;
}

/** `make:{model,job}`, which is about half the tokens of the full names. */
function commandsText({ program, names, problem }: ConsoleCommands): string {
  if (problem) return `${program} commands could not be listed: ${problem}`;
  const texts = grouped(names, (name) => name.slice(0, name.indexOf(':') + 1)).map(([prefix, group]) =>
    prefix && group.length > 1
      ? `${prefix}{${group.map((name) => name.slice(prefix.length)).join(',')}}`
      : group.join(' '),
  );
  return `${program} commands: ${texts.join(' ')}`;
}

function projectText({ name, version, path, scripts, dependencies, commands, otherPackages }: ProjectInfo): string {
  const groups = grouped(dependencies, ({ ecosystem, dev }) => `${ecosystem}${dev ? ' dev' : ''} dependencies`);
  const dependencyLine = (dependency: DependencyFacts): string => `${dependency.name} ${versionText(dependency)}`;
  const scriptLines = Object.entries(scripts).map(([script, text]) => `  ${script}: ${oneLine(text, 100)}`);
  return lines(
    [name, version, path !== '.' && `in ${path}`].filter(Boolean).join(' '),
    groups.length === 0 && 'no npm or Composer dependencies',
    groups.map(([label, group]) => `${label}: ${listed(group.map(dependencyLine), MOST)}`),
    scriptLines.length > 0 && ['scripts:', ...scriptLines],
    commands && commandsText(commands),
    labelled('other packages', otherPackages, 20),
  );
}

function dependencyText(info: DependencyInfo): string {
  const { name, declared, dev, owner, path, description, license, homepage } = info;
  const role = declared ? `${dev ? 'dev ' : ''}dependency ${declared}` : 'indirect dependency';
  return lines(
    `${name} ${versionText(info)}, ${role}${owner === '.' ? '' : ` of ${owner}`}${path ? `, in ${path}` : ''}`,
    description && oneLine(description, 300),
    [license, homepage].filter(Boolean).join(', '),
    labelled(
      'requires',
      Object.entries(info.requires).map((entry) => entry.join(' ')),
      20,
    ),
    labelled('programs', info.programs),
    labelled('exports', info.exports, 20),
    labelled(
      'also used',
      info.otherUses.map((use) => `${versionText(use)} in ${use.owner}`),
      10,
    ),
  );
}

export const getPackageInfo = defineTool({
  name: 'get_package_info',
  effect: 'read',
  description:
    "A dependency's installed version. Without name: the project's dependencies, scripts and artisan or spark commands.",
  keywords: 'which version library npm composer list peer',
  input: { name: word.optional(), package: packageName },
  run: (args, app, call) => packageInfo(app, args, call),
  text: (info) => ('scripts' in info ? projectText(info) : dependencyText(info)),
});
