#include "workloads/capture/deep_binding.h"

#include "workloads/capture/kernel.h"
#include "workloads/capture/overhead.h"

#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_BINDINGS = 16 };

typedef struct symbol_table {
    uintptr_t base;
    Elf64_Sym *symbols;
    const char *names;
    /* The GNU hash table, which chains the defined symbols: those from `first` on. */
    uint32_t bucket_count, first;
    const uint32_t *buckets, *chains;
    int protection;
} symbol_table;

static void read_dynamic_section(const Elf64_Dyn *entry, symbol_table *table) {
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The dynamic linker relocates these on some architectures. */
        const uintptr_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < table->base ? table->base : 0);
        if (entry->d_tag == DT_SYMTAB) table->symbols = (Elf64_Sym *)address;
        if (entry->d_tag == DT_STRTAB) table->names = (const char *)address;
        if (entry->d_tag != DT_GNU_HASH) continue;
        const uint32_t *header = (const uint32_t *)address;
        table->bucket_count = header[0];
        table->first = header[1];
        table->buckets = header + 4 + 2 * header[2];
        table->chains = table->buckets + table->bucket_count;
    }
}

static int read_if_libc(struct dl_phdr_info *library, size_t size, void *result) {
    (void)size;
    if (strcmp(basename(library->dlpi_name), LIBC_SO) != 0) return false;
    symbol_table *table = result;
    table->base = library->dlpi_addr;
    const Elf64_Phdr *end = library->dlpi_phdr + library->dlpi_phnum;
    for (const Elf64_Phdr *segment = library->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_DYNAMIC)
            read_dynamic_section((const Elf64_Dyn *)(table->base + segment->p_vaddr), table);
    for (const Elf64_Phdr *segment = library->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)table->symbols - table->base - segment->p_vaddr < segment->p_memsz)
            table->protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                                (segment->p_flags & PF_X ? PROT_EXEC : 0);
    return true;
}

static bool find_table(symbol_table *table) {
    *table = (symbol_table){0};
    return dl_iterate_phdr(read_if_libc, table) && table->buckets && table->names && table->protection;
}

static bool ends_chain(const symbol_table *table, uint32_t index) {
    return table->chains[index - table->first] & 1;
}

/* 0 if there is none. */
static Elf64_Addr value_of(const symbol_table *table, const char *name) {
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++) hash = hash * 33 + (unsigned char)*letter;
    for (uint32_t index = table->buckets[hash % table->bucket_count]; index; index++) {
        if (strcmp(table->names + table->symbols[index].st_name, name) == 0)
            return table->symbols[index].st_value;
        if (ends_chain(table, index)) break;
    }
    return 0;
}

static uint32_t symbol_count(const symbol_table *table) {
    uint32_t last = table->first;
    for (uint32_t i = 0; i < table->bucket_count; i++)
        if (table->buckets[i] > last) last = table->buckets[i];
    while (!ends_chain(table, last)) last++;
    return last + 1;
}

void *deep_binding_original(const char *name) {
    symbol_table table;
    const Elf64_Addr value = find_table(&table) ? value_of(&table, name) : 0;
    return value ? (void *)(table.base + value) : NULL;
}

static void redirect(const symbol_table *table, const deep_binding *bindings) {
    Elf64_Addr originals[MAX_BINDINGS];
    size_t count = 0;
    for (; count < MAX_BINDINGS && bindings[count].name; count++)
        originals[count] = value_of(table, bindings[count].name);

    Elf64_Sym *const end = table->symbols + symbol_count(table);
    char *pages = (char *)table->symbols - (uintptr_t)table->symbols % (size_t)getpagesize();
    if (!kernel_protect(pages, (size_t)((char *)end - pages), table->protection | PROT_WRITE)) return;
    for (Elf64_Sym *symbol = table->symbols + table->first; symbol < end; symbol++)
        for (size_t i = 0; i < count; i++)
            if (symbol->st_value == originals[i] && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
                symbol->st_value = (uintptr_t)bindings[i].replacement - table->base;
    kernel_protect(pages, (size_t)((char *)end - pages), table->protection);
}

void deep_binding_redirect(const deep_binding *bindings) {
    overhead_begin();
    symbol_table table;
    if (find_table(&table)) redirect(&table, bindings);
    overhead_end();
}
