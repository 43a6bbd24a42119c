import type { Runner } from './runner.ts';

const pyproject = (tool: string) => ({
  'pyproject.toml': `[project]\nname = "shop"\nversion = "1"\n\n[tool.${tool}]\n`,
});
const GO_MOD = { 'go.mod': 'module example.com/shop\n\ngo 1.19\n' };
const CARGO = { 'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' };
const wrongTotal = { expected: '220', actual: '210' };

const goTax = (body: string) => `package tax\n\nfunc Total() int {\n\t${body}\n}\n`;
const GO_TEST = `package tax

import "testing"

func TestFine(t *testing.T) {}

func TestTotal(t *testing.T) {
	t.Run("standard", func(t *testing.T) {
		t.Log("starting")
		if got := Total(); got != 220 {
			t.Errorf("Total() = %d, want %d", got, 220)
		}
	})
}
`;
const rust = (total: string) => `pub fn total() -> u32 {
    ${total}
}

#[test]
fn is_fine() {}

#[test]
fn adds_tax() {
    assert_eq!(total(), 220);
}
`;

export const LANGUAGE_RUNNERS: Runner[] = [
  {
    name: 'pytest',
    kind: 'test',
    passing: {
      ...pyproject('pytest.ini_options'),
      'tax.py': 'def total():\n    return 220\n',
      'tests/test_tax.py':
        'from tax import total\n\ndef test_fine():\n    pass\n\ndef test_total():\n    assert total() == 220\n',
    },
    failing: { 'tax.py': 'def total():\n    return 200 + 10\n' },
    finds: { file: 'tests/test_tax.py', line: 7, test: 'test_total', ...wrongTotal },
    filter: 'fine',
    crashing: { 'tax.py': '\nimport gone\n' },
    explains: /tax.py:2.*No module named 'gone'/,
  },
  {
    name: 'ruff',
    kind: 'lint',
    passing: { ...pyproject('ruff'), 'tax.py': 'RATE = 1\n' },
    failing: { 'tax.py': 'import os\n\nRATE = 1\n' },
    finds: { file: 'tax.py', line: 1, code: 'F401' },
    fixable: true,
    crashing: { 'ruff.toml': 'unheard-of = 1\n' },
    explains: /unheard-of/,
  },
  {
    name: 'ruff format',
    kind: 'format',
    passing: { ...pyproject('ruff'), 'tax.py': 'RATE = 1\n' },
    failing: { 'tax.py': 'RATE=1\n' },
    finds: { file: 'tax.py' },
    fixable: true,
    crashing: { 'tax.py': '\ndef (:\n' },
    explains: /tax.py:2/,
  },
  {
    name: 'mypy',
    kind: 'typecheck',
    passing: { ...pyproject('mypy'), 'tax.py': 'RATE: int = 1\n' },
    failing: { 'tax.py': '\nRATE: int = "one"\n' },
    finds: { file: 'tax.py', line: 2, code: 'assignment' },
    crashing: { 'mypy.ini': '[mypy]\nplugins = gone\n' },
    explains: /gone/,
  },
  {
    name: 'go test',
    kind: 'test',
    passing: { ...GO_MOD, 'tax/tax.go': goTax('return 220'), 'tax/tax_test.go': GO_TEST },
    failing: { 'tax/tax.go': goTax('return 210') },
    finds: { file: 'tax/tax_test.go', line: 11, test: 'TestTotal/standard', ...wrongTotal },
    filter: 'Fine',
    crashing: { 'tax/tax.go': goTax('return gone') },
    explains: /tax\/tax.go:4:9 undefined: gone/,
  },
  {
    name: 'go vet',
    kind: 'lint',
    passing: { ...GO_MOD, 'tax/tax.go': goTax('return 220') },
    failing: { 'tax/tax.go': goTax('n := 1\n\tn = n\n\treturn n') },
    finds: { file: 'tax/tax.go', line: 5 },
    crashing: { 'go.mod': 'module example.com/shop\nunheardof\n' },
    explains: /unknown directive: unheardof/,
  },
  {
    name: 'go build',
    kind: 'typecheck',
    passing: { ...GO_MOD, 'tax/tax.go': goTax('return 220') },
    failing: { 'tax/tax.go': goTax('return "many"') },
    finds: { file: 'tax/tax.go', line: 4, column: 9 },
    crashing: { 'go.mod': 'module example.com/shop\nunheardof\n' },
    explains: /unknown directive: unheardof/,
  },
  {
    name: 'gofmt',
    kind: 'format',
    passing: { ...GO_MOD, 'tax/tax.go': goTax('return 220') },
    failing: { 'tax/tax.go': goTax('return   220') },
    finds: { file: 'tax/tax.go' },
    fixable: true,
    crashing: { 'tax/tax.go': goTax('return )') },
    explains: /tax\/tax.go:4/,
  },
  {
    name: 'cargo test',
    kind: 'test',
    passing: { ...CARGO, 'src/lib.rs': rust('220') },
    failing: { 'src/lib.rs': rust('210') },
    finds: { file: 'src/lib.rs', line: 10, test: 'adds_tax', ...wrongTotal },
    filter: 'fine',
    crashing: { 'src/lib.rs': rust('gone') },
    explains: /src\/lib.rs:2:5 E0425/,
  },
  {
    name: 'cargo check',
    kind: 'typecheck',
    passing: { ...CARGO, 'src/lib.rs': rust('220') },
    failing: { 'src/lib.rs': rust('"many"') },
    finds: { file: 'src/lib.rs', line: 2, code: 'E0308' },
    crashing: { 'Cargo.toml': '[package\n' },
    explains: /Cargo.toml/,
  },
  {
    name: 'cargo clippy',
    kind: 'lint',
    passing: { ...CARGO, 'src/lib.rs': rust('220') },
    failing: { 'src/lib.rs': rust('let n: u32 = 220;\n    n ^ u32::from(n == n)') },
    finds: { file: 'src/lib.rs', line: 3, code: 'clippy::eq_op' },
    crashing: { 'Cargo.toml': '[package\n' },
    explains: /Cargo.toml/,
  },
  {
    name: 'cargo fmt',
    kind: 'format',
    passing: { ...CARGO, 'src/lib.rs': rust('220') },
    failing: { 'src/lib.rs': rust('  220') },
    finds: { file: 'src/lib.rs' },
    fixable: true,
    crashing: { 'src/lib.rs': rust('220 )') },
    explains: /src\/lib.rs:\d/,
  },
  {
    name: 'a Makefile with unittest',
    kind: 'test',
    passing: {
      Makefile: 'test:\n\tpython3 -B -m unittest\n',
      'test_tax.py':
        'import unittest\nfrom tax import TOTAL\n\nclass Tax(unittest.TestCase):\n    def test_fine(self): pass\n    def test_total(self):\n        self.assertEqual(TOTAL, 220)\n',
      'tax.py': 'TOTAL = 220\n',
    },
    failing: { 'tax.py': 'TOTAL = 210\n' },
    finds: { file: 'test_tax.py', line: 7 },
    crashing: { Makefile: 'test:\n\tgone-program\n' },
    explains: /gone-program/,
  },
];
