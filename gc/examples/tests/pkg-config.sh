#!/bin/sh
# usage: pkg-config.sh BUILD:COLLECTOR...
# The examples build against an installed gclab, for each collector, by changing one name.
# shellcheck source=gc/examples/tests/lib.sh
. "$(dirname "$0")/lib.sh"

meson install -C "$GCLAB_BUILD" --no-rebuild --quiet --tags devel --destdir "$scratch/root"
installed=$(find "$scratch/root" -type d -name pkgconfig)
export PKG_CONFIG_PATH="$installed${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
sed -i "s|^prefix=|&$scratch/root|" "$installed"/*.pc

for pair; do
    flags=$(pkg-config --cflags --libs "gclab-${pair%:*}")
    for mode in -O2 -DGCLAB_CHECKED; do
        # shellcheck disable=SC2086 # lists of words
        $GCLAB_CC -Wall -Wextra -Werror "$mode" -o sum sum.c $flags
        expect_sum ./sum "${pair#*:}"
    done
    # shellcheck disable=SC2086 # lists of words
    $GCLAB_CC -Wall -Wextra -Werror -O2 -o runtime runtime.c $flags
    expect_runtime ./runtime "${pair#*:}"
    # shellcheck disable=SC2086 # lists of words
    $GCLAB_CC -Wall -Wextra -Werror -o threads threads.c $flags
    expect_threads ./threads "${pair#*:}"
done
