import { FRAMEWORKS } from '../../src/frameworks/index.ts';
import { maskEnvFile } from '../../src/core/secrets/env-file.ts';
import { OUTPUT_RULES, TOKEN_RULES } from '../../src/core/secrets/patterns.ts';
import { findingsInText } from '../../src/workflows/checks/reading/plain-output.ts';
import { markdownSections } from '../../src/workflows/docs/formats/markdown.ts';
import { parsePatch } from '../../src/source/edits/parse-patch.ts';
import { parseStack } from '../../src/errors/frames/javascript.ts';
import { readErrors } from '../../src/errors/logs/read-errors.ts';

const STACK = `TypeError: Cannot read properties of undefined (reading 'zip')
    at createOrder (file:///srv/app/(shop)/orders.ts:14:29)
    at async Promise.all (index 0)
onClick@http://localhost:5173/src/App.tsx?t=1:9:3
`;

const LOG = `${STACK}ERROR in ./src/App.js 1:0-34
Module not found: Error: Can't resolve './a' in '/app/src'
ERROR in [eslint]
src/App.js
  Line 6:12:  'a' is not defined  no-undef
webpack compiled with 2 errors
[vite] Internal server error: Failed to resolve import "./a" from "src/App.tsx".
  File: /srv/src/App.tsx:2:20
[2026-01-01 10:00:00] local.ERROR: Division by zero {"exception":"[object] (DivisionByZeroError(code: 0): Division by zero at /srv/app/A.php:9)
[stacktrace]
#0 /srv/app/A.php(9): intdiv()
"}
CRITICAL - 2026-01-01 10:00:00 --> ErrorException: Undefined variable $a
in APPPATH/Views/a.php on line 3.
 ⨯ Error: boom
    at Page (app/page.tsx:4:9)
Traceback (most recent call last):
  File "/srv/shop/views.py", line 7, in index
KeyError: 'zip'
{"message":"a","context":{"exception":{"class":"A","message":"a","file":"/srv/A.php:9","trace":["/srv/B.php:2"]}},"level_name":"ERROR"}
{"level":"error","msg":"a","stacktrace":"/srv/a.go:1"}
GET /orders 200 in 12ms
`;

const CHECK_OUTPUT = `src/a.ts(7,9): error TS2322: Type 'number' is not assignable to type 'string'.
/srv/src/b.js
  3:7  error  'x' is assigned a value but never used  no-unused-vars
 FAIL  src/a.test.ts > adds tax
AssertionError: expected 210 to be 220
 ❯ src/a.test.ts:9:20
error[E0308]: mismatched types
 --> src/main.rs:2:18
`;

const PATCH = `diff --git a/src/a.ts b/src/a.ts
--- a/src/a.ts
+++ b/src/a.ts
@@ -1,3 +1,3 @@
 one
-two
+three
 four
\\ No newline at end of file
`;

const SECRETS = `API_KEY="abc\\"def" # old\npostgres://me:pw@db/x\nAuthorization: Bearer abc.def.1234567890\n{"password": "x"}\n`;

/** The readers of outside text that we wrote, each with a valid input. The tests fuzz them; the benchmark times them. */
export const PARSERS: { name: string; sample: string; parse: (text: string) => unknown }[] = [
  { name: 'patches', sample: PATCH, parse: parsePatch },
  { name: 'stack traces', sample: STACK, parse: parseStack },
  { name: 'server logs', sample: LOG, parse: (text) => readErrors(text.split('\n'), FRAMEWORKS) },
  { name: 'check output', sample: CHECK_OUTPUT, parse: findingsInText },
  {
    name: 'text to mask',
    sample: SECRETS,
    parse: (text) => [...TOKEN_RULES, ...OUTPUT_RULES, maskEnvFile].map((rule) => rule(text)),
  },
  {
    name: 'Markdown',
    sample: '# Title\n\nSome [text](a.md).\n\n```js\n# no heading\n```\n\nPart\n----\n\nMore.\n',
    parse: (text) => markdownSections('README.md', text),
  },
];
