import ignore, { type Ignore } from 'ignore';

/** The .gitignore files in force in a folder. A folder's path ends in a slash; that of the top one is empty. */
export class IgnoreRules {
  /** Outermost first. */
  constructor(private readonly files: { base: string; patterns: Ignore }[] = []) {}

  /** The rules inside a folder, given the text of its own .gitignore. */
  inside(folder: string, text: string | undefined): IgnoreRules {
    if (!text) return this;
    const patterns = ignore({ allowRelativePaths: true, ignorecase: false }).add(text);
    return new IgnoreRules([...this.files, { base: folder, patterns }]);
  }

  /** The innermost file that speaks of the path decides. */
  ignores(path: string): boolean {
    const verdicts = this.files.map(({ base, patterns }) => patterns.test(path.slice(base.length)));
    return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  }
}
