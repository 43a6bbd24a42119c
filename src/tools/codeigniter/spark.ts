import { lines } from '../../core/text.ts';
import { sparkLoss } from '../../frameworks/codeigniter/data-loss.ts';
import { codeigniter } from '../../frameworks/codeigniter/index.ts';
import { runSpark, sparkCommands, sparkConsequence, sparkInvocation } from '../../frameworks/codeigniter/spark.ts';
import { frameworkApp } from '../../frameworks/php/framework-app.ts';
import { packageName, word, words } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { bothConsequences, consoleText } from '../laravel/php-replies.ts';

export const spark = defineTool({
  name: 'spark',
  effect: 'destructive',
  listed: { framework: codeigniter.name },
  description: 'Run spark: make:*, migrate*, db:seed, db:table, routes, cache:clear.',
  keywords: 'codeigniter php migration seed database rollback command',
  input: { command: word, args: words.optional(), package: packageName },
  unlistedInput: ['package'],
  async confirm({ command, args, package: name }, app, call) {
    const pkg = await frameworkApp(app, codeigniter, name);
    const invocation = sparkInvocation(app, pkg, command, args);
    return bothConsequences(sparkConsequence(pkg, invocation), await sparkLoss(app, pkg, invocation, call));
  },
  async run({ command, args, package: name }, app, call) {
    const pkg = await frameworkApp(app, codeigniter, name);
    return runSpark(app, pkg, sparkInvocation(app, pkg, command, args), call);
  },
  text: consoleText,
  failed: ({ ok }) => !ok,
});

export const sparkDiscover = defineTool({
  name: 'spark_discover',
  effect: 'read',
  description: "A CodeIgniter app's spark commands, its own included, and which of them are allowed.",
  keywords: 'list available cli',
  input: { filter: word.optional().describe('Text in the name or description'), package: packageName },
  async run({ filter = '', package: name }, app, call) {
    const all = await sparkCommands(app, await frameworkApp(app, codeigniter, name), call);
    const matches = (text: string): boolean => text.toLowerCase().includes(filter.toLowerCase());
    return { commands: all.filter((command) => matches(`${command.name} ${command.description}`)) };
  },
  text({ commands }, { filter }) {
    if (commands.length === 0) return `No spark command matches "${filter}".`;
    const allowed = commands.filter((command) => command.allowed);
    const others = commands.filter((command) => !command.allowed);
    const row = ({ name, description, needsConfirm }: (typeof commands)[number]): string =>
      `  ${name}${needsConfirm ? ' (confirm)' : ''}: ${description}`;
    return lines(
      allowed.length > 0 && ['Allowed:', ...allowed.map(row)],
      others.length > 0 && ['Not allowed (the operator can add them with --allow-spark):', ...others.map(row)],
    );
  },
});
