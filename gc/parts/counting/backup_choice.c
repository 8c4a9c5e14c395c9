#include "gc/parts/counting/backup_choice.h"

#include "gc/parts/scheduling/schedule.h"

/* A collection in which all is new costs the same either way, and says nothing of the next. So counting has
 * to be clearly the more work. */
static const double MARGIN = 1.25;

gc_backup_choice gc_backup_choice_start(bool weighs_work, size_t room) {
    return (gc_backup_choice){.weighs_work = weighs_work, .room = room, .room_after_trace = room};
}

/* Counting would have gone up through the share that was new, and down through the share that died. */
static double work_of_counting_instead(const gc_counting_report *report) {
    const size_t dead_bytes = gc_excess(report->bytes_before + report->recent_bytes, report->bytes);
    return (double)(report->references + report->scanning) * (double)(report->recent_bytes + dead_bytes) /
           (double)gc_max(report->bytes, 1);
}

/* Memory that is lost to dead cycles makes collections room_after_trace / room times as frequent. As in
 * renting or buying, the trace is bought once that waste has come to its extra cost. */
void gc_backup_note_collection(gc_backup_choice *choice, const gc_counting_report *report, size_t room) {
    const bool is_exact = report->was_trace || report->bytes_before == 0;
    choice->room = room;
    choice->counting_work =
        report->was_trace ? work_of_counting_instead(report) : (double)(report->updates + report->scanning);
    if (is_exact || (double)report->references < choice->trace_updates)
        choice->trace_updates = (double)report->references;
    if (is_exact) {
        choice->room_after_trace = room;
        choice->wasted_work = choice->trace_scanning = 0;
    }
    choice->trace_scanning += (double)report->scanning;
    choice->wasted_work +=
        choice->counting_work * (double)gc_excess(choice->room_after_trace, room) / (double)gc_max(room, 1);
}

static double trace_work(const gc_backup_choice *choice) {
    return choice->trace_updates + choice->trace_scanning;
}

static bool trace_is_less_work(const gc_backup_choice *choice) {
    return choice->weighs_work && choice->counting_work + choice->wasted_work > MARGIN * trace_work(choice);
}

bool gc_backup_is_due(const gc_backup_choice *choice, size_t room) {
    return room < choice->room_after_trace / GC_SHORT_OF_ROOM_SHARE || trace_is_less_work(choice);
}

/* At the rate so far, the log would fill room / allocated_bytes times before the one trace was needed. */
bool gc_backup_beats_logging(const gc_backup_choice *choice, size_t log_words, size_t allocated_bytes) {
    return trace_is_less_work(choice) ||
           (choice->weighs_work &&
            (double)log_words * (double)choice->room > trace_work(choice) * (double)allocated_bytes);
}
