import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { accessSync, chmodSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { withoutBom } from '../../core/text.ts';
import { destinationOf } from '../../core/workspace.ts';

function bytesOf(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw new ToolError(`${file} cannot be read (${codeOf(error)}). Fix that, or add the entry from --print by hand.`);
  }
}

/** A client's configuration file, which may not exist yet. */
export class ConfigFile {
  readonly text: string;
  private readonly bom: string;

  constructor(readonly file: string) {
    const bytes = bytesOf(file);
    if (!isUtf8(bytes)) throw new ToolError(`${file} is not UTF-8 text. Save it as that.`);
    const whole = bytes.toString();
    this.text = withoutBom(whole);
    this.bom = whole.slice(0, whole.length - this.text.length);
  }

  /** All or nothing. A link into the user's dotfiles stays a link, and the mode stays: these files often hold keys. */
  replace(text: string): void {
    const target = destinationOf(this.file);
    const temporary = `${target}.${randomUUID()}.tmp`;
    const mode = statOf(target)?.mode;
    try {
      if (mode !== undefined) accessSync(target, constants.W_OK);
      mkdirSync(path.dirname(target), { recursive: true });
      writeFileSync(temporary, this.bom + text, { mode });
      if (mode !== undefined) chmodSync(temporary, mode);
      renameSync(temporary, target);
    } catch (error) {
      if (statOf(temporary)) rmSync(temporary);
      const cause = codeOf(error) ?? messageOf(error);
      throw new ToolError(
        `${this.file} cannot be written (${cause}). Fix that, or add the entry from --print by hand.`,
      );
    }
  }
}
