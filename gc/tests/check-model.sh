#!/bin/sh
# usage: check-model.sh MODEL FAULT...
# spin must search all of the model's states and find no error, and must find one with each fault defined.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$1" "$scratch/model.pml"
shift
cd "$scratch"

fail() {
    echo "FAILED: $1" >&2
    cat log >&2
    exit 1
}

# Compiling a search takes longer than running it, so it is not optimised.
search() {
    { spin "$@" -a model.pml && cc -w -DSAFETY -DNOFAIR -o pan pan.c; } >log 2>&1 || fail "the model does not compile"
    ./pan -m100000 -w20 >log 2>&1 || true
}

search
grep -q 'errors: 0' log || fail "the model has an error"
if grep -Eq 'max search depth too small|Search not completed' log; then fail "the search was cut short"; fi
echo "sound: $(awk '/states, stored/ { print $1 }' log) states"

for fault; do
    search "-D$fault"
    grep -q 'errors: [1-9]' log || fail "$fault is not found"
    echo "$fault: $(sed -n 's/^pan:1: //p' log)"
done
