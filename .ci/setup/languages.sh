#!/bin/bash
# The Python, Go and Rust tools that the stack tests of the checks run.
set -euo pipefail

# conda_programs ENVIRONMENT "PACKAGES" PROGRAM...: installs the packages if a program is missing, and links the programs.
conda_programs() {
  local prefix=/opt/web-dev-mcp/$1 packages=$2
  shift 2
  for program in "$@"; do
    # shellcheck disable=SC2086
    [ -x "$prefix/bin/$program" ] || micromamba create -q -y -p "$prefix" -c conda-forge $packages >/dev/null
    ln -sf "$prefix/bin/$program" "/usr/local/bin/$program"
  done
}

conda_programs python-checks "python=3.12 pytest ruff mypy uv" pytest ruff mypy uv
command -v go >/dev/null || conda_programs go go-nocgo go gofmt

missing=()
command -v make >/dev/null || missing+=(make)
command -v cargo >/dev/null || [ -x "$HOME/.cargo/bin/cargo" ] || missing+=(cargo rust-clippy rustfmt gcc libc6-dev)
python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3 python3-venv)
[ ${#missing[@]} -eq 0 ] || DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
