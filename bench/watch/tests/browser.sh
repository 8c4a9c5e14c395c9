#!/bin/sh
# A map and a lesson, played in headless Chromium.
# shellcheck source=bench/watch/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need chromium
need_collectors semispace marksweep

expect_status 0 gclab watch semispace,marksweep binary-trees:depth=9 --heap 1M --step 50 -o map.html
expect_status 0 gclab watch --lesson cheney --step 28 -o objects.html
cp "$(dirname "$0")/inspect.html" .
set -- --allow-file-access-from-files --virtual-time-budget=60000 --dump-dom "file://$PWD/inspect.html"
# Chromium does not start as root with its sandbox.
[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
expect_status 0 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$scratch/profile" "$@"
sed -n '/<pre/,/<\/pre>/p' "$out" >seen
expect_no_text 'fault:' seen
expect_text 'played map.html' seen
expect_text 'played objects.html' seen
