#include "client.h"

client_state client;

void client_open(gc_options options) {
    options.heap_bytes += suite_this_variant()->claimed_bytes;
    options.settings = suite_this_variant()->settings;
#ifdef GCLAB_CHECKED
    options.check = true;
#endif
    gc_error error;
    client.heap = gc_heap_create(&options, &error);
    EXPECT_THAT(client.heap, "%s", error.message);
    client.mutator = gc_mutator_attach(client.heap);
    gc_globals_add(client.mutator, &client.globals, client.roots, CLIENT_ROOTS);
}

gc_value client_get(size_t root) {
    return gc_root_get(client.mutator, &client.roots[root]);
}

void client_set(size_t root, gc_value value) {
    gc_root_set(client.mutator, &client.roots[root], value);
}

void client_drop(size_t root) {
    client_set(root, gc_null());
}

gc_value client_new(size_t root, gc_layout layout) {
    const gc_value object = gc_new(client.mutator, &client.roots[root], layout);
    EXPECT(!gc_is_null(object));
    return object;
}

gc_value client_new_numbered(size_t root, size_t number) {
    const gc_value object = client_new(root, gc_tagged(gc_mixed(1, sizeof number), NUMBERED_TAG));
    *(size_t *)gc_data(client.mutator, object, 1) = number;
    return object;
}

gc_value client_new_ephemeron(size_t root, gc_value key, gc_value value) {
    const gc_value ephemeron = gc_new_ephemeron(client.mutator, &client.roots[root], 0, key, value);
    EXPECT(!gc_is_null(ephemeron));
    return ephemeron;
}

size_t client_number_of(gc_value object) {
    EXPECT(gc_has_tag(client.mutator, object, NUMBERED_TAG));
    return *(size_t *)gc_data(client.mutator, object, 1);
}

void client_churn(size_t bytes) {
    for (size_t done = 0, words = 1; done < bytes; done += (words + 1) * GC_WORD_BYTES, words = words % 6 + 1)
        gc_free(client.mutator, client_new(CLIENT_SCRATCH, gc_array(words)));
    client_drop(CLIENT_SCRATCH);
}

bool client_finds_all_garbage(void) {
    return suite_abilities().weak_objects && !suite_abilities().conservative;
}
