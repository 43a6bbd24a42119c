import { ToolError } from '../core/errors.ts';
import { VERSION } from '../core/version.ts';
import { helpText } from './help.ts';
import { serve } from './serve.ts';

const BAD_USAGE = 2;

/** Gives the exit code. */
export async function main(args: string[]): Promise<number> {
  try {
    if (args.includes('--help') || args.includes('-h')) process.stdout.write(helpText());
    else if (args.includes('--version')) process.stdout.write(`${VERSION}\n`);
    else await serve(args);
    return 0;
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    process.stderr.write(`web-dev-mcp: ${error.message}\n`);
    return BAD_USAGE;
  }
}
