# From a summary.json at one heap, a line for each collector and one for the best on each workload: the name, the
# geometric mean of CPU time over the baseline's, the worst ratio, its workload, and the workloads that it failed.
# A collector that failed any workload has no mean, so that failing cannot flatter it.
def row($name):
    (map(select(.cpu_ratio == null).workload)) as $failed | (map(select(.cpu_ratio)) | max_by(.cpu_ratio)) as $worst |
    [$name, (if $failed == [] then map(.cpu_ratio | log) | add / length | exp else "none" end),
        $worst.cpu_ratio // "none", $worst.workload // "none", ($failed | join(" "))] | @tsv;

[.cells[] | select(.collector != $baseline) | if .baseline == $baseline then . else .cpu_ratio = null end] |
(group_by(.workload) | map(min_by(.cpu_ratio // infinite)) | row("best")),
(group_by(.collector)[] | row(.[0].collector))
