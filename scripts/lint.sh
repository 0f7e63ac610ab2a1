#!/bin/sh
# Runs clang-format, clang-tidy, ruff and mypy. Needs a finished build.
set -eu

build=${1:-build}
tools=$build/python-tools
if [ ! -x "$tools/bin/mypy" ]; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet 'ruff==0.14.*' 'mypy==1.18.*'
fi

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.cpp' '*.cu' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
"$tools/bin/ruff" format --check --quiet
"$tools/bin/ruff" check --quiet
files '*.py' ':!test' | xargs -0 -r "$tools/bin/mypy"
files '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p "$build"
