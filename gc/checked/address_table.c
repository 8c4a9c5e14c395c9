#include "gc/checked/address_table.h"

#include "gc/checked/checker.h"
#include "gc/parts/memory/os.h"

enum { FIRST_CAPACITY = 256 };

/* Neighbouring objects stay neighbours here, which spares most cache misses. */
static size_t home_of(const gc_address_table *table, uintptr_t address) {
    const uint64_t scattered = (address >> 8) * UINT64_C(0x9e3779b97f4a7c15) >> 24;
    return (scattered + (address >> 3 & 31)) & (table->capacity - 1);
}

static gc_address_entry *probe(const gc_address_table *table, uintptr_t address) {
    size_t index = home_of(table, address);
    while (table->entries[index].address && table->entries[index].address != address)
        index = (index + 1) & (table->capacity - 1);
    return &table->entries[index];
}

gc_address_entry *gc_address_table_find(const gc_address_table *table, uintptr_t address) {
    if (!table->count) return NULL;
    gc_address_entry *entry = probe(table, address);
    return entry->address ? entry : NULL;
}

static void grow(gc_address_table *table) {
    gc_address_table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->entries = gc_checker_reserve(table->capacity * sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].address) *probe(table, old.entries[i].address) = old.entries[i];
    gc_address_table_release(&old);
}

gc_address_entry *gc_address_table_put(gc_address_table *table, uintptr_t address) {
    if (2 * table->count >= table->capacity) grow(table);
    gc_address_entry *entry = probe(table, address);
    if (!entry->address) {
        *entry = (gc_address_entry){.address = address};
        table->count++;
    }
    return entry;
}

void gc_address_table_remove(gc_address_table *table, gc_address_entry *entry) {
    const size_t mask = table->capacity - 1;
    size_t hole = (size_t)(entry - table->entries);
    for (size_t next = (hole + 1) & mask; table->entries[next].address; next = (next + 1) & mask) {
        const size_t home = home_of(table, table->entries[next].address);
        if (((next - home) & mask) < ((next - hole) & mask)) continue;
        table->entries[hole] = table->entries[next];
        hole = next;
    }
    table->entries[hole].address = 0;
    table->count--;
}

void gc_address_table_clear(gc_address_table *table) {
    if (table->capacity > gc_max(16 * table->count, FIRST_CAPACITY)) gc_address_table_release(table);
    for (size_t i = 0; i < table->capacity; i++) table->entries[i].address = 0;
    table->count = 0;
}

void gc_address_table_release(gc_address_table *table) {
    gc_os_release(table->entries, table->capacity * sizeof *table->entries);
    *table = (gc_address_table){0};
}
