#!/bin/sh
# The shipped Scheme programs print what Guile 3.0 does, at a small size and with another seed.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need_collectors generational

while read -r program printed; do
    expect_status 0 gclab scheme "$GCLAB_SOURCE/workloads/scheme/programs/$program.scm" 20 7 </dev/null
    expect_equal "$(paste -sd ' ' "$out")" "$printed" "the output of $program"
done <<END
compiler functions 120 digest 288047369
ledger refused 65 total 320000 digest 539839551
rewriter rewrites 3087 digest 988617561
server hits 369 bytes 163473 digest 315857163
simulation delivered 304 time 65717 digest 112576525
spreadsheet opened 10 recalculated 7860 digest 380952457
END
