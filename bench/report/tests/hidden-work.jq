# From summary.json, a row for each cell: is its longest request explained by pauses and the request's own work?
# Own work is that of the median collector, scaled by how much slower this one's median request is. No single
# collector can serve: nogc's requests include page faults, which would excuse milliseconds of hidden work.
def us: . / 1000 | round;
def median: sort | .[(length - 1) / 2 | floor];
# Caches are cold after a collection, and page faults and short cascades are not timed.
def allowance_ns: 50000;
["workload", "collector", "longest_gap_us", "its_pauses_us", "most_unpaused_us", "own_work_us", "verdict"],
(.cells | map(select(.status == "ok" and .ranked and (.work_varies | not))) | group_by(.workload)[]
 | (map(.filtered_longest_unpaused_ns | values) | median) as $longest
 | (map(.filtered_served_p50_ns | values) | median) as $typical
 | .[]
 | if .filtered_longest_unpaused_ns == null then [.workload, .collector, "-", "-", "-", "-", "UNMATCHED"] else
     ($longest * ([1, .filtered_served_p50_ns / $typical] | max)) as $own
     | [.workload, .collector,
        (.filtered_served_max_ns, .filtered_longest_request_paused_ns, .filtered_longest_unpaused_ns, $own | us),
        if .filtered_longest_unpaused_ns <= 2 * $own + allowance_ns then "accounted" else "HIDDEN" end]
   end) | @tsv
