const HEAD = /^(?:(?:Error \[)?(\w+)\]?:)?\s*(?:\(cause: .*\)\s*)?Invalid `.*?([\w$.]+\(\))` invocation.*\n/;
/** The caller's place and lines, and then the arguments, which Prisma draws between its head and its reason. */
const DRAWING = /:\d+:\d+$|^(?:$|[\s{}()+?~→]|\d+(?: |$))/;

/** `PrismaClientKnownRequestError: db.user.create(): Unique constraint failed…` */
export function prismaReason(message: string): string | undefined {
  const [head, name, call] = HEAD.exec(message) ?? [];
  if (!head) return undefined;
  const reason = message
    .slice(head.length)
    .split('\n')
    .filter((line) => !DRAWING.test(line));
  return reason.length > 0 ? `${name ? `${name}: ` : ''}${call}: ${reason.join(' ')}` : undefined;
}
