#!/bin/sh
# An installed gclab works from any folder, with the sources and the build tree gone.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need gnuplot

prefix="$scratch/a prefix"
mkdir sources
(cd "$GCLAB_SOURCE" && cp -R meson.build meson_options.txt gc workloads bench scripts "$scratch/work/sources")
expect_status 0 meson setup build sources --prefix "$prefix" -Doptimization=0 -Dtests=disabled \
    -Dcollectors=jemalloc,semispace
expect_status 0 meson install -C build
rm -rf sources build

mkdir elsewhere links
ln -s "$prefix/bin/gclab" links/gclab
PATH=$PWD/links:$PATH
GCLAB=$PWD/links/gclab
cd elsewhere

expect_status 0 gclab list --json
expect_json '[.collectors[].name] | sort == ["jemalloc", "semispace"]'

expect_status 0 gclab run semispace binary-trees:depth=6 --check --json
expect_json '.status == "ok"'

cp "$GCLAB_SOURCE/gc/examples/sum.c" .
for program in sum.c scheme-server:size=1; do
    expect_status 0 gclab run semispace $program --json
    expect_json '.status == "ok"'
done

expect_status 0 gclab watch --lesson cheney
expect_text 'forwarding pointer' heap.html
