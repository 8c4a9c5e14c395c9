#include "bench/capture/executable.h"

#include "bench/support/text.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEEDS_DYNAMIC "; capture needs a dynamically linked 64-bit program"
#define SANITIZER(symbol, name)                                                                              \
    { symbol, "built with " name ", which has an allocator of its own; build it without -fsanitize" }

static const struct {
    const char *symbol, *obstacle;
} sanitizers[] = {
    SANITIZER("__asan_init", "AddressSanitizer"), SANITIZER("__hwasan_init", "HWAddressSanitizer"),
    SANITIZER("__tsan_init", "ThreadSanitizer"),  SANITIZER("__msan_init", "MemorySanitizer"),
    SANITIZER("__lsan_init", "LeakSanitizer"),
};

typedef struct elf_file {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
} elf_file;

static int open_if_executable(const char *path) {
    struct stat status;
    const bool executable = stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
    return executable ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* The file that execvp would run, or -1. */
static int open_executable(const char *name) {
    if (strchr(name, '/')) return open_if_executable(name);
    char *folders = text_copy(getenv("PATH"));
    int file = -1;
    for (char *rest = folders; rest && file < 0;) {
        const char *folder = strsep(&rest, ":");
        char *path = text_format("%s/%s", *folder ? folder : ".", name);
        file = open_if_executable(path);
        free(path);
    }
    free(folders);
    return file;
}

/* False if the entry is not wholly in the file. */
static bool read_entry(const elf_file *elf, uint64_t table, size_t index, void *entry, size_t entry_bytes) {
    if (table > elf->size || index >= (elf->size - table) / entry_bytes) return false;
    memcpy(entry, elf->bytes + table + index * entry_bytes, entry_bytes);
    return true;
}

/* The first one of that type; if it is PT_LOAD, that holds `address`. */
static bool find_segment(const elf_file *elf, uint32_t type, uint64_t address, Elf64_Phdr *segment) {
    for (size_t i = 0;
         i < elf->header.e_phnum && read_entry(elf, elf->header.e_phoff, i, segment, sizeof *segment); i++)
        if (segment->p_type == type && (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    return false;
}

/* 0 if there is none. */
static uint64_t dynamic_value(const elf_file *elf, int64_t tag) {
    Elf64_Phdr segment;
    Elf64_Dyn entry;
    if (!find_segment(elf, PT_DYNAMIC, 0, &segment)) return 0;
    for (size_t i = 0; read_entry(elf, segment.p_offset, i, &entry, sizeof entry) && entry.d_tag != DT_NULL;
         i++)
        if (entry.d_tag == tag) return entry.d_un.d_val;
    return 0;
}

static bool has_dynamic_name(const elf_file *elf, const char *name) {
    const uint64_t address = dynamic_value(elf, DT_STRTAB), bytes = dynamic_value(elf, DT_STRSZ);
    Elf64_Phdr segment;
    if (!find_segment(elf, PT_LOAD, address, &segment)) return false;
    const uint64_t offset = address - segment.p_vaddr + segment.p_offset;
    return offset <= elf->size && bytes <= elf->size - offset &&
           memmem(elf->bytes + offset, bytes, name, strlen(name) + 1);
}

static const char *obstacle_in(elf_file *elf) {
    if (!read_entry(elf, 0, 0, &elf->header, sizeof elf->header) ||
        memcmp(elf->header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (elf->header.e_ident[EI_CLASS] != ELFCLASS64) return "a 32-bit program" NEEDS_DYNAMIC;
    /* The dynamic linker names no interpreter either, but is a library, and obeys LD_PRELOAD. */
    Elf64_Phdr segment;
    if (!find_segment(elf, PT_INTERP, 0, &segment) && !dynamic_value(elf, DT_SONAME))
        return "statically linked" NEEDS_DYNAMIC;
    for (size_t i = 0; i < sizeof sanitizers / sizeof *sanitizers; i++)
        if (has_dynamic_name(elf, sanitizers[i].symbol)) return sanitizers[i].obstacle;
    return NULL;
}

const char *executable_obstacle(const char *name) {
    const int file = open_executable(name);
    if (file < 0) return NULL; /* exec will say what is wrong */
    struct stat status;
    void *bytes = fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    close(file);
    if (bytes == MAP_FAILED) return NULL;
    const char *obstacle = obstacle_in(&(elf_file){.bytes = bytes, .size = (size_t)status.st_size});
    munmap(bytes, (size_t)status.st_size);
    return obstacle;
}

static bool is_dynamic_linker(const char *name) {
    struct stat ours, named;
    Dl_info linker;
    const int file = open_executable(name);
    if (file < 0) return false;
    const bool known = fstat(file, &named) == 0 && dladdr((void *)getauxval(AT_BASE), &linker) &&
                       stat(linker.dli_fname, &ours) == 0;
    close(file);
    return known && named.st_dev == ours.st_dev && named.st_ino == ours.st_ino;
}

static bool takes_value(const char *linker_option) {
    static const char *const options[] = {"--library-path",     "--inhibit-rpath", "--audit",
                                          "--preload",          "--argv0",         "--glibc-hwcaps-prepend",
                                          "--glibc-hwcaps-mask"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (strcmp(linker_option, options[i]) == 0) return true;
    return false;
}

const char *executable_of_command(char *const *arguments) {
    if (!is_dynamic_linker(arguments[0])) return arguments[0];
    char *const *word = arguments + 1;
    while (*word && strncmp(*word, "--", 2) == 0) word += takes_value(*word) && word[1] ? 2 : 1;
    return *word ? *word : arguments[0];
}
