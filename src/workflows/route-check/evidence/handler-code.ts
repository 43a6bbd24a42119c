// Reads a server's handler as text. One reader serves PHP, Python, Ruby and JavaScript, whose calls look alike.
import { FORCE, forceOf, wordsOf } from '../../../browser/addresses/words.ts';
import type { FileKinds } from '../../../core/file-kinds.ts';

/** `unclear` leaves the decision to the names. */
export type Conduct = 'shows' | 'changes' | 'unclear';

const MAX_LINES = 300;
const INDENTED = /\.(?:py|rb)$/;
const STRING = String.raw`"""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\x60(?:\\.|[^\x60\\])*\x60`;
const SQL_WRITE = /["'`]\s*(?:insert\s+into|update\s+\S+\s+set|delete\s+from|truncate\s+table|drop\s+table)\b/i;
const MARKUP = /["'`]\s*<[!a-z]/i;
const LEAVES = /\b(?:\w*[rR]edirect\w*|back|to_route|head)\b/;
const ON_POST =
  /^\W*(?:else ?)?(?:if|elif)\b.*(?:\bpost\b|isSubmitted|is_valid)|^\s*(?:async )?def (?:post|put|patch|delete|form_valid)\b/i;
const NEGATED = /!|\bnot\b|\|\||\bor\b/;
const CALL = /(?:(\w+)(?:\.|->|::))?(\w+)(?:(!)(?!=)|\s*\()/g;
/** In Ruby a call needs no brackets. */
const BARE_CALL = /(\w+)\.(\w+)(!(?!=))?(?![\w?])/g;
const WRITING_CALL =
  /^(?:file_put_contents|fwrite|mail|exec|system|splice|rm\w*|mkdir\w*|deliver_\w+|perform_\w+|\w+_or_create|\w+OrCreate|bulk_\w+)$/;
const COMPUTING_CALL = /^(?:create(?!$|Many|One|User|_user)|close$|append$|import$|empty$|find|first!)/;
const SCRATCH = /^(?:context|ctx|kwargs|data|params|searchParams|query|headers|Object|Carbon|axios|res|response)$/;
const HARMLESS =
  /^(?:abort|add(?:Select|Crumb)|append|assert|authori[sz]e|can|check|debug|deny|echo|end$|ensure|error|expires_in|fresh_when|get|handleRequest|header|helper|html|info|json|load|log|next|or(?:der|Where)|(?:and)?[wW]here|print|render|require|respond|select|send(?:File)?$|set|sort|status|type|validate|view|warn|with)/;

/** Whether a call by this name changes something that outlasts the request. */
export function isWritingCall(name: string, receiver = ''): boolean {
  if (SCRATCH.test(receiver) || COMPUTING_CALL.test(name)) return false;
  const [verb = '', ...rest] = wordsOf(name);
  return (
    WRITING_CALL.test(name) || (forceOf(verb) >= FORCE.changing && !/^(?:url|path|at|count)$/.test(rest.at(-1) ?? ''))
  );
}

const depthOf = (line: string): number => line.search(/\S/);

/** Where the lines that are indented below this one end. */
function blockEnd(lines: string[], start: number): number {
  const depth = depthOf(lines[start] ?? '');
  const end = lines.findIndex((line, index) => index > start && /^\s*[^\s){]/.test(line) && depthOf(line) <= depth);
  return end < 0 ? lines.length : end;
}

function bracketsEnd(lines: string[]): number {
  let depth = 0;
  const end = lines.findIndex((line, index) => {
    depth += line.replace(/[^([{]/g, '').length - line.replace(/[^)\]}]/g, '').length;
    return depth <= 0 && !/^\s*\{/.test(lines[index + 1] ?? '');
  });
  return end < 0 ? lines.length : end + 1;
}

/** The indexes of the lines that only a form's submission reaches. */
function linesOfPost(lines: string[]): Set<number> {
  const found = new Set<number>();
  for (const [index, line] of lines.entries()) {
    if (!ON_POST.test(line.replace(/(?:\$|@|\b(?<![.'"]))post\b(?!\()/g, ''))) continue;
    const end = blockEnd(lines, index);
    const returns = lines.slice(index, end).some((inner) => /\breturn\b/.test(inner));
    const [from, to] = NEGATED.test(line)
      ? [end, returns && !/\|\||\bor\b/.test(line) ? lines.length : end]
      : [index, end];
    for (let each = from; each < to; each++) found.add(each);
  }
  return found;
}

/** Each statement, without what is in its brackets. */
function statementsOf(code: string): string[] {
  const found: string[] = [];
  const open = [{ isBlock: true, text: '' }];
  for (const character of code.replace(/\s*\n\s*(?=\.|\??->|[?:]\s)|(?<=[=,?&|+])[ \t]*\n/g, '')) {
    const top = open.at(-1) ?? { isBlock: true, text: '' };
    if (top.isBlock && /[;\n{}]/.test(character)) {
      found.push(top.text.trim());
      top.text = '';
    } else if (!/[)\]]/.test(character)) top.text += character;
    if (/[([{]/.test(character)) open.push({ isBlock: character === '{', text: '' });
    else if (/[)\]}]/.test(character) && open.length > 1) open.pop();
  }
  return [...found, open[0]?.text.trim() ?? ''].filter(Boolean);
}

/** A call whose result is not used is there for its effect, and so is a change to an object's field. */
function isForEffect(statement: string): boolean {
  const bare = statement.replace(/^(?:(?:else|await|void)\s+|if\s*\()+\s*/, '');
  if (/^\$_SESSION|^(?!\$this|self|res\.)[$@\w[]+(?:(?:\.|->)\w+\[?)+\s*[-+]?=(?!=)|^[$\w.>-]+(?:\+\+|--)$/.test(bare))
    return true;
  const name = /^(?:[$@\w\\([]+(?:\.|\??->|::))*(\w+)\($|^[@\w:(.]+\.(\w+)$/.exec(bare);
  return (
    name !== null &&
    !HARMLESS.test(name[1] ?? name[2] ?? '') &&
    !/^(?:if|for|foreach|while|switch|catch|function)\b/.test(bare)
  );
}

/** What the handler that begins at this line does when it is asked with GET. */
export function conductOfHandler(file: string, text: string, line: number, kinds: FileKinds): Conduct {
  const isIndented = INDENTED.test(file);
  const comment = isIndented ? '#.*' : String.raw`//.*|/\*[^]*?\*/`;
  const written = text.split('\n').slice(line - 1, line + MAX_LINES);
  const blanked = written
    .join('\n')
    .replace(new RegExp(`${STRING}|${comment}`, 'g'), (found) => found.replace(/[^\n]/g, ' '))
    .split('\n');
  const start = Math.max(isIndented ? blanked.findIndex((each) => /^\s*(?:async |def |class )/.test(each)) : 0, 0);
  const isDefinition = !isIndented || /^\s*(?:@|async |def |class )/.test(blanked[0] ?? '');
  const end = isIndented && isDefinition ? blockEnd(blanked, start) : bracketsEnd(blanked);
  const ofPost = linesOfPost(written.slice(0, end));
  const onGet = (lines: string[]): string => lines.filter((_, index) => index < end && !ofPost.has(index)).join('\n');
  const source = onGet(written);
  // Neither the call that registers it nor its own name is part of what it does.
  const code = onGet(blanked)
    .replace(/^\s*(?:[$\w]*(?:\.|::|->))(?:get|all|any|match|add)\(/, '')
    .replace(/\b(?:function|def)\b\s*\w*/g, 'function');

  const calls = [...code.matchAll(CALL), ...(file.endsWith('.rb') ? code.matchAll(BARE_CALL) : [])];
  const writes = calls.some(
    ([, receiver, name = '', bang]) => isWritingCall(name, receiver) || (bang && !/^(?:find|first|auth)/.test(name)),
  );
  if (writes || SQL_WRITE.test(source)) return 'changes';
  const statements = statementsOf(code);
  const renders =
    new RegExp(String.raw`\b(?:render\w*|sendFile|${kinds.viewCalls})\b`).test(code) || MARKUP.test(source);
  const leaves = LEAVES.test(code);
  if (statements.some(isForEffect)) return leaves && !renders ? 'changes' : 'unclear';
  // A Ruby action that does not answer by itself renders its template.
  return renders || (file.endsWith('.rb') && !leaves) ? 'shows' : 'unclear';
}
