export interface HunkLine {
  mark: ' ' | '-' | '+';
  /** Byte text, with its line ending if it has one. */
  text: string;
}

export interface Hunk {
  header: string;
  /** Where the old lines begin, from 0, if the header says. */
  start?: number;
  /** The header's counts are right, so a program wrote it and `start` can settle which of several places is meant. */
  counted: boolean;
  /** It stands under a `diff --git` line. */
  isGit: boolean;
  /** Only where the patch ends in this hunk: the lines that its header promises and it lacks. */
  missing?: { old: number; new: number };
  lines: HunkLine[];
}

export interface FilePatch {
  oldPath: string;
  newPath: string;
  action: 'modify' | 'create' | 'delete' | 'rename' | 'copy';
  executable?: boolean;
  binary?: boolean;
  /** From git's `index` line: the start of the file's hash before and after. */
  blobs?: string[];
  /** The patch ends in this added line with no line break, and only the hash can show that it is whole. */
  openLine?: string;
  hunks: Hunk[];
}
