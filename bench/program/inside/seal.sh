#!/bin/sh
# usage: seal.sh OUTPUT ARCHIVE COMPILER...
# Joins the archive into one object that has no global name but its hooks, since a program may use any other.
set -eu
output=$1 archive=$2
shift 2
"$@" -r -nostdlib -o "$output" -Wl,--whole-archive "$archive"
"$("$@" -print-prog-name=objcopy)" --wildcard -G 'gclab_*' -G '__wrap_*' "$output"
