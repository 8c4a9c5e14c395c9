#include "workloads/trace/object_table.h"

/* So few cost less in the hash table than a chunk's header does. */
enum { MAX_STRAGGLERS = 16 };

/* With a word to spare, so that packing can copy before it tests. */
static object_chunk *chunk_new(uint32_t word_count) {
    object_chunk *chunk = calloc(1, sizeof *chunk + (word_count + 1) * sizeof *chunk->words);
    if (chunk) chunk->word_count = word_count;
    return chunk;
}

static object_chunk *chunk_packed(const object_chunk *loose) {
    object_chunk *packed = chunk_new(loose->live_count);
    if (!packed) return NULL;
    const uint64_t *word = loose->words;
    uint32_t count = 0;
    for (size_t group = 0; group < CHUNK_GROUPS; group++) {
        uint64_t held = 0;
        packed->first[group] = (uint16_t)count;
        for (uint64_t rest = loose->held[group]; rest; rest &= rest - 1, word++) {
            const uint64_t is_live = *word != 0;
            packed->words[count] = *word;
            held |= is_live << __builtin_ctzll(rest);
            count += (uint32_t)is_live;
        }
        packed->held[group] = held;
    }
    packed->live_count = count;
    return packed;
}

static bool add_stragglers(object_table *table, size_t index) {
    const object_chunk *chunk = table->chunks.items[index];
    const uint64_t *word = chunk->words;
    for (size_t group = 0; group < CHUNK_GROUPS; group++) {
        const uint64_t first = index * CHUNK_OBJECTS + group * GROUP_OBJECTS;
        for (uint64_t rest = chunk->held[group]; rest; rest &= rest - 1, word++)
            if (*word && !int_map_put(&table->stragglers, first + (uint64_t)__builtin_ctzll(rest), *word))
                return false;
    }
    return true;
}

/* Where memory runs out the chunk stays as it is, which is still right. */
void object_table_repack(object_table *table, size_t index) {
    object_chunk *loose = table->chunks.items[index], *packed = NULL;
    if (loose->live_count <= MAX_STRAGGLERS ? !add_stragglers(table, index) : !(packed = chunk_packed(loose)))
        return;
    table->chunks.items[index] = packed;
    free(loose);
}

bool object_table_extend(object_table *table) {
    if (table->chunks.count > 0 && array_last(&table->chunks)->live_count * 2 < CHUNK_OBJECTS)
        object_table_repack(table, table->chunks.count - 1);
    object_chunk *chunk = chunk_new(CHUNK_OBJECTS);
    if (!chunk || !array_push(&table->chunks, chunk)) {
        free(chunk);
        return false;
    }
    for (size_t group = 0; group < CHUNK_GROUPS; group++) {
        chunk->held[group] = UINT64_MAX;
        chunk->first[group] = (uint16_t)(group * GROUP_OBJECTS);
    }
    return true;
}

void object_table_free(object_table *table) {
    for (size_t i = 0; i < table->chunks.count; i++) free(table->chunks.items[i]);
    array_free(&table->chunks);
    int_map_free(&table->stragglers);
}
