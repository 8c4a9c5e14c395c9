#!/bin/sh
# A variable that is passed on purpose is planned, recorded, and keeps results apart.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors semispace
without_gnuplot

set -- "$small_trees" --collectors semispace --heaps 1M --repeats 2 --cache off
expect_status 0 gclab compare "$@" --out plain
expect_status 0 gclab compare "$@" --env B=2,3 --env A=1 --out passed
expect_json '.environment == {A: "1", B: "2,3"}' passed/plan.json

sed -i 2d passed/runs.jsonl
expect_refusal '--env was' gclab compare --resume --out passed --env A=2
expect_refusal '--env was not given' gclab compare --resume --out plain --env A=1
expect_status 0 gclab compare --resume --out passed
expect_records 'map(.environment) | [length, unique]' passed '[2,[{"A":"1","B":"2,3"}]]'
expect_status 0 gclab compare --resume --out passed --env A=1 --env B=2,3

expect_status 0 gclab report plain passed --out merged
expect_json '[.cells[].repeats] == [2, 2]' merged/summary.json
expect_refusal 'differ in its environment' gclab diff plain passed
