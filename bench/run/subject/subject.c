#include "bench/run/subject/subject.h"

bool subject_choose(const char *command, const operands *words, subject *chosen, gc_error *error) {
    if (words->count != 2)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "%s takes a collector and a workload, as in 'gclab %s marksweep gcbench'; 'gclab "
                       "list' shows them",
                       command, command);
    return collector_choose(words->words[0], &chosen->collector, error) &&
           workload_choose(words->words[1], &chosen->workload, error);
}

void subject_free(subject *chosen) {
    prepared_workload_free(&chosen->prepared);
    workload_choice_free(&chosen->workload);
    collector_choice_free(&chosen->collector);
}
