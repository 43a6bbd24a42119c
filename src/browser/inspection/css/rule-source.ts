import path from 'node:path';
import type { App } from '../../../core/app.ts';
import { quietly } from '../../../core/errors.ts';
import { statOf } from '../../../core/files.ts';
import { isLocalUrl } from '../../../core/local-hosts.ts';
import { clip, positionAt } from '../../../core/text.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import { decodeDataUrl, mapUrlIn, Scripts } from '../../../errors/source-maps/scripts.ts';
import { isLibrary, isServed } from '../../../errors/source-maps/source-paths.ts';
import type { Script } from '../../../project/abilities/errors.ts';
import { Frameworks } from '../../../project/framework.ts';
import type { Declaration, MatchedRule, Sheet } from '../../../protocol/inspection.ts';
import type { PageFacts } from '../../../protocol/page-facts.ts';
import type { ProjectTexts } from '../source/project-texts.ts';
import { asWritten, matchRule } from './match-rule.ts';
import { scanRules, styleBlocksOf, type Scanned } from './scan-rules.ts';

/** A rule of the page, at its place in the user's source. */
export interface CssRule {
  /** Empty for the `style` attribute. */
  selector: string;
  conditions: string[];
  declarations: Declaration[];
  inheritedFrom?: string;
  file?: string;
  line?: number;
  /** For a rule that the user did not write: a package, an address, or what generated it. */
  origin?: string;
}

type Where = Pick<CssRule, 'file' | 'line' | 'origin'>;

const MAX_IMPORTS = 200;

function packageIn(location: string): string {
  return (
    /.*node_modules[/_](?!\.)((?:@[^/]+\/)?[^/_]+)/.exec(location)?.[1] ??
    clip(isServed(location) ? location.replace(/^https?:\/\/|\?.*/g, '') : path.basename(location), 80)
  );
}

/** Traces the page's CSS rules to the files and lines where they are written. */
export class RuleSources {
  private readonly scripts: Scripts;
  private readonly facts: PageFacts;
  private readonly scans = new Map<string, Scanned>();
  private readonly served = new Map<string, Promise<Script | undefined>>();

  constructor(
    private readonly app: App,
    private readonly texts: ProjectTexts,
  ) {
    this.facts = app.use(Frameworks).inPage;
    this.scripts = new Scripts(app);
  }

  of(rules: MatchedRule[] | undefined, sheets: Sheet[]): Promise<CssRule[]> {
    const trace = async (rule: MatchedRule): Promise<CssRule> => {
      const { conditions, declarations, inheritedFrom } = rule;
      const sheet = sheets[rule.sheet ?? -1];
      const where = sheet ? await this.find(rule, sheet) : {};
      const selector = asWritten(rule.selector, this.facts, /\.module\./.test(where.file ?? ''));
      return { selector, conditions, declarations, inheritedFrom, ...where };
    };
    return Promise.all((rules ?? []).map(trace));
  }

  private stylesIn(file: WorkspacePath, text: string): string {
    return this.app.workspace.kinds.is(file.relative, 'style') ? text : styleBlocksOf(text);
  }

  private async find(rule: MatchedRule, sheet: Sheet): Promise<Where> {
    const mapped = await this.throughMap(rule, sheet);
    // A loader may add its own extension.
    const named = mapped?.source.replace(/(\.s?css)\.css$/, '$1') ?? sheet.file ?? sheet.href;
    const file = await this.texts.fileAt(named ?? sheet.documentUrl.replace(/[?#].*/s, ''), mapped?.content);
    const isUtility = rule.conditions.includes('@layer utilities');
    const { root, kinds } = this.app.workspace;
    const isBuilt = file !== undefined && !mapped && kinds.isOutput(root.absolute, file.relative);
    const written = file && !isBuilt ? this.search(this.withImports(file), rule) : undefined;
    if (written) return written;
    if (isUtility) return { origin: 'utility class' };
    if (!file && named && (isLibrary(named) || !this.isAppServer(named, sheet))) return { origin: packageIn(named) };
    const generator = file && this.facts.styleGenerators.find(({ mark }) => mark.test(this.texts.read(file)));
    if (file && mapped && !generator) return { file: file.relative, line: mapped.line };
    // A bundle without a map, or a style tag of a template: any of the project's files may hold the rule.
    const anywhere =
      sheet.file || mapped ? undefined : this.search(this.texts.named('style', 'component', 'template'), rule);
    if (anywhere) return anywhere;
    if (generator) return { origin: generator.name };
    return { origin: `${file && named ? file.relative : named ? packageIn(named) : 'a style tag'}, line not found` };
  }

  private isAppServer(location: string, { documentUrl }: Sheet): boolean {
    if (!isServed(location)) return true;
    return URL.canParse(location) && (isLocalUrl(location) || documentUrl.startsWith(`${new URL(location).origin}/`));
  }

  private search(files: WorkspacePath[], rule: MatchedRule): Where | undefined {
    const found = files.flatMap((file) => {
      const text = this.texts.read(file);
      const { rules } = this.scan(file.absolute, () => this.stylesIn(file, text));
      const isModule = file.relative.includes('.module.') || this.app.workspace.kinds.is(file.relative, 'component');
      const match = matchRule(rules, rule, this.facts, isModule);
      // A bundler may start a module's classes with the name of its file.
      const isNamed = rule.selector.includes(`.${path.basename(file.relative).split('.')[0]}_`);
      return match ? [{ file, offset: match.offset, score: match.score + Number(isNamed) }] : [];
    });
    const [best] = found.sort((a, b) => b.score - a.score);
    return best && { file: best.file.relative, line: positionAt(this.texts.read(best.file), best.offset).line };
  }

  private scan(key: string, text: () => string): Scanned {
    const scanned = this.scans.get(key) ?? scanRules(text());
    this.scans.set(key, scanned);
    return scanned;
  }

  /** Bundlers and Sass put imported files inline. */
  private withImports(entry: WorkspacePath): WorkspacePath[] {
    const files = new Map([[entry.absolute, entry]]);
    for (const file of files.values()) {
      const text = this.texts.read(file);
      const { imports } = this.scan(file.absolute, () => this.stylesIn(file, text));
      for (const imported of imports.flatMap((name) => this.resolveImport(name, file) ?? [])) {
        if (files.size < MAX_IMPORTS) files.set(imported.absolute, imported);
      }
    }
    return [...files.values()];
  }

  private resolveImport(name: string, from: WorkspacePath): WorkspacePath | undefined {
    const aliased = /^[@~]?\/(.*)/.exec(name)?.[1];
    if (aliased) {
      const isMeant = (file: WorkspacePath): boolean => `/${file.relative.replace(/\/_/, '/')}`.includes(`/${aliased}`);
      return this.texts.named('style').find(isMeant);
    }
    const partial = name.replace(/[^/]+$/, '_$&');
    const spellings = [name, partial, `${name}/index`, `${name}/_index`].flatMap((stem) =>
      ['', '.scss', '.css', '.less'].map((end) => stem + end),
    );
    return spellings
      .flatMap((spelling) => this.app.workspace.find(path.resolve(from.absolute, '..', spelling)) ?? [])
      .find((file) => statOf(file.absolute)?.isFile() && !isLibrary(file.relative));
  }

  private async throughMap(
    rule: MatchedRule,
    sheet: Sheet,
  ): Promise<{ source: string; line: number; content?: string } | undefined> {
    const key = sheet.text ?? sheet.href;
    if (!key || (sheet.href && !this.isAppServer(sheet.href, sheet))) return undefined;
    const loading = this.served.get(key) ?? (sheet.text ? withInlineMap(sheet.text) : this.scripts.asLoaded(key));
    this.served.set(key, loading);
    const { text = '', map } = (await loading) ?? {};
    const match = map && matchRule(this.scan(key, () => text).rules, rule, this.facts);
    if (!match) return undefined;
    const { originalPositionFor, sourceContentFor } = await import('@jridgewell/trace-mapping');
    const { line, column } = positionAt(text, match.offset);
    const found = originalPositionFor(map, { line, column: column - 1 });
    return found.source
      ? { source: found.source, line: found.line, content: sourceContentFor(map, found.source) ?? undefined }
      : undefined;
  }
}

async function withInlineMap(text: string): Promise<Script> {
  const { AnyMap } = await import('@jridgewell/trace-mapping');
  return quietly(() => ({ text, map: new AnyMap(decodeDataUrl(mapUrlIn(text) ?? '')) })) ?? { text };
}
