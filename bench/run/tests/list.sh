#!/bin/sh
# list shows everything that can be run, and every default that it shows is accepted.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

expect_status 0 gclab list --json
cp "$out" list.json
expect_equal "$(jq -r '[.collectors[].name] | join(" ")' list.json)" "$GCLAB_COLLECTORS"
expect_json '[.workloads[].name] | index("gcbench") != null'
expect_json 'all(.collectors[], .workloads[], .traces[]; .summary != "")'
expect_json 'all((.collectors[], .workloads[] | .settings[]), .trace_settings[]; .default != "" and .meaning != "")'
expect_equal "$(jq '.traces | length' list.json)" "$(find "$GCLAB_SOURCE/workloads/traces" -name '*.trace' | wc -l)"

expect_status 0 gclab list
jq -r '(.collectors[], .workloads[], .traces[] | .name, .summary),
    (.collectors[].abilities | to_entries | map(select(.value).key) | join(", ")),
    ((.collectors[], .workloads[] | .settings[]), .trace_settings[] | "\(.name)=\(.default)", .meaning)' \
    list.json >wanted
while IFS= read -r text; do expect_text "$text" "$out"; done <wanted

jq -r '.collectors[] | select(.settings != []) | "\(.name):\(.settings | map("\(.name)=\(.default)") | join(","))"' \
    list.json >spelt-out
while IFS= read -r collector; do
    expect_status 0 gclab run "$collector" binary-trees:depth=4 --heap 4M
done <spelt-out
