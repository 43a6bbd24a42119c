/** One idea of a task, with the word stems that stand for it in code. */
export interface Term {
  /** As the task spells it. */
  word: string;
  /** How much each stem counts: the word's own in full, a synonym's less. */
  stems: Map<string, number>;
  weight: number;
}

export interface Query {
  terms: Term[];
  /** Names spelled as code: `useCart`, `order_total`. */
  identifiers: string[];
  /** Quoted text and URL paths, in lower case. */
  literals: string[];
  /** What looks like a file, with the line if one is given. */
  paths: { path: string; line?: number }[];
}

const MAX_TERMS = 40;
const MAX_EXACT = 12;
const SYNONYM_WEIGHT = 0.5;
const WORD = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}{1,2}|\d{2,}/gu;

const STOP_WORDS = `a about after again all also always an and any are as at be because been before being but by can cannot
  could did do does doesn don each even every for from had has have how i if in instead into is isn it its just let like
  me more most must my need needs never no not now of off on once one only or other our out over please really same should so
  some still such than that the their them then there these they this those to too up us very want was we were what when
  where whether which while who why will with without won would you your`;

/** They say what to do to the code more often than which code. */
const WEAK_WORDS = `add allow app bug broken change code correct ensure fail file fix get implement incorrect issue make
  new problem refactor return set show support update use work wrong`;

const SYNONYMS = `login signin auth authentication authenticate|logout signout|signup register registration|delete remove destroy
  |create add store|edit update|image picture photo img|config configuration setting preference|dialog modal popup|button btn
  |navigation nav navbar menu|color colour|database db|message msg|endpoint api route controller|permission authorize policy
  |email mail|translation locale i18n language|notification notice toast banner alert|style css|dropdown select|basket cart
  |environment env|parameter param|directory folder dir|shortcut hotkey|number num|paginate pagination|validate validation valid`;

/** Light enough to work on identifiers: `deleting`, `deleted` and `deletes` all give `delet`. */
export function stemOf(word: string): string {
  const singular = word.replace(/(?<=..)ie[sd]$/, 'y').replace(/(?<=..[^su])s$/, '');
  const bare = singular.replace(/(?<=[aeiouy].*)(?<=...)(?:ing|(?<!e)ed)$|(?<=.{4}[ts])ion$/, '');
  const undoubled = bare === singular ? bare : bare.replace(/(?<=..)([bgmnprt])\1$/, '$1');
  return undoubled.replace(/(?<=...)[ey]$/, '');
}

/** The lower-case words of prose or of an identifier in any style. */
export function wordsOf(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => word.toLowerCase());
}

function termsOf(task: string): Term[] {
  const stop = new Set(STOP_WORDS.split(/\s+/));
  const weak = new Set(WEAK_WORDS.split(/\s+/).map(stemOf));
  const groups = SYNONYMS.split('|').map((group) => group.trim().split(' ').map(stemOf));
  const words = wordsOf(task).filter((word) => word.length <= 40);
  const terms = new Map<string, Term>();
  for (const [index, spelled] of words.entries()) {
    // `sign in` and `time zone` are one word in code.
    const joined = stemOf(spelled + (words[index + 1] ?? ''));
    const isPhrasal = /^(?:log|sign)(?:in|out|up)$/.test(joined);
    const word = isPhrasal ? joined : spelled;
    const stem = stemOf(word);
    if (stop.has(word) || /^[a-z]$/.test(word) || terms.has(stem)) continue;
    const synonyms = groups.filter((group) => group.includes(stem)).flat();
    const stems = new Map([...synonyms.map((other) => [other, SYNONYM_WEIGHT] as const), [joined, 1], [stem, 1]]);
    terms.set(stem, { word, stems, weight: weak.has(stem) ? 0.35 : 1 });
  }
  return [...terms.values()].slice(0, MAX_TERMS);
}

export function parseQuery(task: string): Query {
  const distinct = (found: string[]): string[] => [...new Set(found)].slice(0, MAX_EXACT);
  const tokens = task.split(/[\s"'`,;<>]+/).filter((token) => token.length <= 300);
  const names = tokens.flatMap((token) => token.match(/[A-Za-z_$][\w$]*\(?/g) ?? []);
  const quoted = [
    ...task.matchAll(/(?<!\w)(?:"([^"\n]{3,200})"|'([^'\n]{3,200})'|`([^`\n]{3,200})`|“([^”\n]{3,200})”)/g),
  ];
  const urlPaths = tokens.flatMap((token) => /^\/[\w/-]{3,}/.exec(token) ?? []);
  const paths = tokens.flatMap((token) => {
    const [, path, line] = /^\(?(?:\.\/)?(.*\.[a-zA-Z]\w*)(?::(\d+))?(?::\d+)?[).:?!]*$/.exec(token) ?? [];
    return path ? [{ path: path.replaceAll('\\', '/'), line: line ? Number(line) : undefined }] : [];
  });
  return {
    terms: termsOf(task),
    identifiers: distinct(
      names.filter((name) => /[a-z][A-Z]|\w_\w|\w\($/.test(name)).map((name) => name.replace('(', '')),
    ),
    literals: distinct(
      [...quoted.map((match) => match[0].slice(1, -1)), ...urlPaths].map((text) => text.toLowerCase()),
    ),
    paths: paths.slice(0, MAX_EXACT),
  };
}
