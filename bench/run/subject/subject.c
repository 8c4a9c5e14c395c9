#include "bench/run/subject/subject.h"

static bool refuse_operands(const char *command, const text_list *workloads, gc_error *error) {
    if (workloads->count > 1 && program_kind_of_file(workloads->items[0]) != PROGRAM_NONE)
        return GC_FAIL(error, GC_ERROR_INPUT, "%s takes one workload; a program's arguments come after --",
                       command);
    return GC_FAIL(error, GC_ERROR_INPUT,
                   "%s takes a collector and a workload, as in 'gclab %s marksweep gcbench'; 'gclab "
                   "list' shows them",
                   command, command);
}

bool subject_choose(const char *command, const operands *words, program_terms terms, subject *chosen,
                    gc_error *error) {
    text_list workloads = {0};
    const bool has_collector = (terms.build_command ? words->before_dashes : words->count) > 0;
    const bool valid = (!has_collector || program_terms_take_operands(&terms, words, 1, &workloads, error)) &&
                       (workloads.count == 1 || refuse_operands(command, &workloads, error)) &&
                       collector_choose(words->words[0], &chosen->collector, error) &&
                       workload_choose_with(workloads.items[0], &terms, &chosen->workload, error);
    text_list_free(&workloads);
    return valid;
}

void subject_free(subject *chosen) {
    prepared_workload_free(&chosen->prepared);
    workload_choice_free(&chosen->workload);
    collector_choice_free(&chosen->collector);
}
