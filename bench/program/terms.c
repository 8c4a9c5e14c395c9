#include "bench/program/terms.h"

#include <string.h>

program_kind program_kind_of_file(const char *path) {
    const char *ending = strrchr(path, '.');
    if (text_same(ending, ".c")) return PROGRAM_C_FILE;
    static const char *const schemes[] = {".scm", ".sc", ".sch", ".ss", ".sps"};
    for (size_t i = 0; i < sizeof schemes / sizeof *schemes; i++)
        if (text_same(ending, schemes[i])) return PROGRAM_SCHEME_FILE;
    return PROGRAM_NONE;
}

static const char *option_given(const program_terms *terms) {
    if (terms->input_path) return "--stdin";
    if (terms->ignores_output) return "--ignore-output";
    return terms->frees ? "--frees" : NULL;
}

bool program_terms_take_operands(program_terms *terms, const operands *words, size_t first,
                                 text_list *workloads, gc_error *error) {
    *workloads = (text_list){0};
    const char *command = terms->build_command;
    if (command && !command[strspn(command, " \t\n")])
        return GC_FAIL(error, GC_ERROR_INPUT, "--build needs a command, such as 'make'");
    bool takes_arguments = command != NULL;
    for (size_t i = first; i < words->before_dashes; i++)
        takes_arguments |= program_kind_of_file(words->words[i]) != PROGRAM_NONE;
    const size_t end = takes_arguments ? words->before_dashes : words->count;
    if (end < words->count) terms->arguments = (const char *const *)words->words + end;

    bool has_program = takes_arguments;
    if (command) text_list_add(workloads, PROGRAM_BUILT_NAME);
    for (size_t i = first; i < end; i++) {
        text_list_add(workloads, "%s", words->words[i]);
        has_program |= program_kind_of_file(words->words[i]) != PROGRAM_NONE;
    }
    return has_program || !option_given(terms) ||
           GC_FAIL(error, GC_ERROR_INPUT, "%s is for a program of your own: a .c or .scm file, or --build",
                   option_given(terms));
}
