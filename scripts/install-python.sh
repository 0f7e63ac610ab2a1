#!/bin/sh
# Makes the virtual environment BUILD/venv, for the Python package and for the linters.
set -eu

venv=$1/venv
packages='build==1.* mypy==2.5.* nanobind==3.1.* numpy==2.* pytest==9.* ruff==0.17.* scikit-build-core==1.2.*'
[ "$(cat "$venv/packages" 2>/dev/null)" != "$packages" ] || exit 0
python3 -m venv "$venv"
set -f
# shellcheck disable=SC2086 # The list is meant to be split.
"$venv/bin/pip" install --quiet --disable-pip-version-check $packages
echo "$packages" >"$venv/packages"
