#!/bin/sh
# Prints a C file that defines built_in_library as the given files' text.
set -eu

echo 'extern const char built_in_library[];'
echo 'const char built_in_library[] ='
sed -e 's/\r$//' -e 's/^ *//' -e '/^;/d' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$@"
echo ';'
