#!/bin/sh
# Runs clang-format, clang-tidy, ruff and mypy.
set -eu

build=${1:-build}
tools=$build/venv

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.c' '*.cpp' '*.cu' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
"$tools/bin/ruff" format --check --quiet
"$tools/bin/ruff" check --quiet
files '*.py' ':!test' ':!*/lit.cfg.py' | xargs -0 -r "$tools/bin/mypy"

# clang-tidy cannot read GCC's precompiled header, so it gets a build of its own.
cmake -G Ninja -B "$build/lint" --log-level=ERROR \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
  -DHEDDLE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(realpath -s "$tools/bin/python")" \
  -DCMAKE_CXX_FLAGS="$(scripts/gcc-includes.sh)"
cmake --build "$build/lint" --target HeddleGenerated HeddlePrecompiled
files '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p "$build/lint"
