# What table.jq takes, for one $program, from its $runs and three answers of advise: on all of them, on the quickest,
# and on the next quickest. Pauses are from the first, which has them filtered.

def points: [.best, .runners_up[]];

def form($filtered):
    .workload as $name | ($filtered.workloads[] | select(.workload == $name) | points | INDEX(.collector)) as $pauses
    | {peak_live_bytes: first($runs[] | select(.workload == $name)).peak_live_bytes, replay_error,
       points: points | map({collector, time: .program_time_ratio, pause: $pauses[.collector].filtered_max_pause_ns})};

def ending_in($name): .workloads[] | select(.workload | endswith($name));

. as [$all, $quickest, $next]
| {$program, itself: ($quickest | ending_in("scheme-" + $program) | form($all)),
   exact: ($quickest | ending_in(".exact") | form($all)), thinned: ($quickest | ending_in(".thinned") | form($all)),
   noise: ($next | ending_in("scheme-" + $program) | form($all) | .points[].pause = null)}
