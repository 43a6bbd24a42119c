import { ToolError } from '../../core/errors.ts';
import type { Ecosystem } from '../ecosystem.ts';
import type { Package } from '../package.ts';

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const RULE = /^([\w][\w./ -]*?) *::?(?![:=])([^\n;]*)(?:;([^\n]*))?((?:\n(?:\t[^\n]*|#[^\n]*|(?=\n)))*)/gm;

function rulesOf(pkg: Package): Map<string, { needs: string[]; recipe: string }> {
  const text = (pkg.text(pkg.first(...MAKEFILES) ?? 'Makefile') ?? '').replaceAll('\r', '').replaceAll('\\\n', ' ');
  const rules = new Map<string, { needs: string[]; recipe: string }>();
  for (const [, targets = '', needs = '', inline = '', body = ''] of text.matchAll(RULE)) {
    const commands = [inline, ...body.split('\n')].map((line) => line.trim().replace(/^[@+-]+/, ''));
    for (const name of targets.split(/ +/)) {
      const earlier = rules.get(name);
      rules.set(name, {
        needs: [...(earlier?.needs ?? []), ...needs.replace(/#.*/, '').split(/\s+/)],
        recipe: [earlier?.recipe, ...commands].filter((line) => line && !line.startsWith('#')).join('\n'),
      });
    }
  }
  return rules;
}

export const make: Ecosystem = {
  name: 'make',
  manifests: MAKEFILES,
  scripts: {
    list: (pkg) => Object.fromEntries([...rulesOf(pkg)].map(([name, { recipe }]) => [name, recipe])),
    alsoRuns(pkg, name) {
      const { needs = [], recipe = '' } = rulesOf(pkg).get(name) ?? {};
      return [
        ...needs,
        ...[...recipe.matchAll(/(?:\$[({]MAKE[)}]|\bmake) +([\w.-]+)/g)].flatMap((call) => call[1] ?? []),
      ];
    },
    command(pkg, name, args) {
      // A variable or an option (--eval, -f) would let the caller write the recipe, and another target would go unread.
      const refused = args.find((arg) => !/^(?:-[nksB]|-j\d*|--dry-run|--keep-going|--silent)$/.test(arg));
      if (refused === undefined) return { program: 'make', args: [name, ...args], cwd: pkg.dir };
      throw new ToolError(
        `The argument ${JSON.stringify(refused)} is refused: Make could run it as code. Only -n, -k, -s, -B and -j pass.`,
      );
    },
  },
};
