#!/bin/sh
# Makes a Python environment in DIR for the A2A interop test and its linters.
set -eu

dir=${1:?usage: a2a-install.sh DIR}
python3 -m venv "$dir"
"$dir/bin/pip" install --quiet --disable-pip-version-check --requirement "$(dirname "$0")/a2a/requirements.txt"
