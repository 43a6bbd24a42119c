import { quietly } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import { unescaped } from '../../../core/markup.ts';
import type { Finding, Findings } from '../../../project/abilities/checker.ts';
import { object, objects, text } from './report-json.ts';
import { testFinding } from './test-failure.ts';

/** A `<testcase>` with a `<failure>` or an `<error>`. */
export interface FailedCase {
  name: string;
  className: string;
  file?: string;
  line?: number;
  /** The `message` attribute, which some runners leave out. */
  message?: string;
  body: string;
}

function usualFinding({ name, className, file, line, message, body }: FailedCase): Finding {
  const test = [className.split(/[.\\]/).at(-1), name].filter(Boolean).join(' > ');
  return testFinding({ test, file, line, message: message ?? body, stack: body });
}

function casesIn(node: JsonObject): JsonObject[] {
  return [...objects(node.testcase), ...[...objects(node.testsuites), ...objects(node.testsuite)].flatMap(casesIn)];
}

export async function parseXml(xml: string): Promise<JsonObject | undefined> {
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    alwaysCreateTextNode: true,
    parseTagValue: false,
    processEntities: false,
    cdataPropName: '#cdata',
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  return quietly(() => object(parser.parse(xml)));
}

/** Done here because the parser limits how many entities a document may have, and a long report has more. */
function decoded(value: unknown): string | undefined {
  return typeof value === 'string' ? unescaped(value) : undefined;
}

/** Reads a JUnit XML report. One that is missing or cut short gives no counts, and so no pass. */
export async function readJUnit(
  xml: string,
  findingOf: (failed: FailedCase) => Finding = usualFinding,
): Promise<Findings> {
  const isWhole = /(?:<\/testsuites?>|<testsuites?\b[^<>]*\/>)$/.test(xml.trimEnd().slice(-2000));
  const document = isWhole ? await parseXml(xml) : undefined;
  if (!document) return { findings: [] };
  const tests = { passed: 0, failed: 0, skipped: 0 };
  const findings: Finding[] = [];
  for (const one of casesIn(document)) {
    const [problem] = [...objects(one.failure), ...objects(one.error)];
    tests[problem ? 'failed' : one.skipped ? 'skipped' : 'passed']++;
    if (!problem) continue;
    const literal = objects(problem['#cdata']).map((section) => text(section['#text']));
    findings.push(
      findingOf({
        name: decoded(one['@name']) ?? '',
        className: decoded(one['@classname']) ?? '',
        file: decoded(one['@file']),
        line: Number(text(one['@line'])) || undefined,
        message: decoded(problem['@message']),
        body: [decoded(problem['#text']), ...literal].join(''),
      }),
    );
  }
  return { findings, tests };
}
