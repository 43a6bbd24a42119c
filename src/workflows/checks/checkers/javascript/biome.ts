import type { CheckContext, Checker, Finding, Findings, Outcome, Plan } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';
import { lintFindings, NOT_FORMATTED } from '../lint-results.ts';
import { isSetUp } from './setup.ts';

const ANNOTATION =
  /^::(error|warning) title=([^,]*),file=(.{1,1000}?),line=(\d+),endLine=\d+,col=(\d+),endColumn=\d+::(.*)/;

/** Its GitHub format is read because its JSON changes between releases. */
export function readBiome({ stdout, ok }: Pick<Outcome, 'stdout' | 'ok'>): Findings {
  const unescaped = (value: string): string => value.replace(/%(?:0A|0D|25|2C|3A)/g, decodeURIComponent);
  const findings = stdout.split('\n').flatMap((row): Finding[] => {
    const [, level, code, given, line, column, message = ''] = ANNOTATION.exec(row) ?? [];
    if (!given) return [];
    const [file, severity] = [unescaped(given), level === 'error' ? 'error' : 'warning'] as const;
    if (code === 'format') return message.includes('aborted') ? [] : [{ file, severity, message: NOT_FORMATTED }];
    return [{ file, line: Number(line), column: Number(column), severity, code, message: unescaped(message) }];
  });
  return lintFindings(findings, ok);
}

async function plan(context: CheckContext, subcommand: string): Promise<Plan> {
  const { fix, invocation } = context;
  // `biome ci` cannot write.
  const isCi = fix && invocation?.args[0] === 'ci';
  const launched = await launch(context, {
    program: 'biome',
    usual: [subcommand],
    before: isCi ? ['check'] : [],
    after: ['--reporter=github', '--max-diagnostics=none', ...(fix ? ['--write'] : [])],
    drop: new RegExp(`^(?:--(?:write|fix|apply|apply-unsafe|unsafe|reporter|max-diagnostics)${isCi ? '|ci' : ''})$`),
    valued: /^--(?:config-path|reporter|max-diagnostics|diagnostic-level|only|skip|since)$/,
    subcommands: /^(?:check|lint|format|ci)$/,
  });
  return { ...launched, readsStdout: true, read: readBiome };
}

const common = {
  name: 'biome',
  ecosystem: 'npm',
  extensions: /\.(?:[cm]?[jt]sx?|jsonc?|css|graphql|vue|svelte|astro)$/,
  applies: (pkg) => isSetUp(pkg, '@biomejs/biome', /^biome\.jsonc?$/),
} satisfies Partial<Checker>;

export const biomeLint: Checker = {
  ...common,
  kind: 'lint',
  invokedBy: /^biome (?:lint|check|ci)(?: |$)/,
  plan: (context) => plan(context, 'lint'),
};

export const biomeFormat: Checker = {
  ...common,
  kind: 'format',
  invokedBy: /^biome format(?: |$)/,
  plan: (context) => plan(context, 'format'),
};
