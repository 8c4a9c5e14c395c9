# The errors of replays, from an array of {program, itself, exact, thinned, noise}. Each of the last four has
# `peak_live_bytes` and `points`, with a `collector`, its `time` and its `pause`. $counting names the collectors that
# count every write to a root.

def error_of($replayed; $true): [$replayed / $true, $true / $replayed] | max - 1;
def quantile($share): if length == 0 then null else sort | .[[(length * $share | ceil) - 1, 0] | max] end;
def percent: if . == null then "-" else "\(. * 100 | round)%" end;
def spread: "\(quantile(0.5) | percent)/\(quantile(0.9) | percent)/\(quantile(1) | percent)";
def share(condition): if length == 0 then null else (map(select(condition)) | length) / length end;
def pad($width): tostring | . + " " * ([$width - length, 1] | max);
def row($widths): [., $widths] | transpose | map(.[1] as $width | .[0] | pad($width)) | add | sub(" +$"; "");

# The collectors that finished both on the program and on the replay.
def matched($kind):
    [.itself.points[] as $true | .[$kind].points[] | select(.collector == $true.collector)
     | {collector, counts: (.collector | IN($counting[])), $true, replayed: .}];

# Each has the faster in the replay first.
def pairs($error):
    sort_by(.replayed.time) | [range(length) as $i | .[$i] as $a | .[$i + 1:][] as $b
     | {counts: ($a.counts != $b.counts), true: ($b.true.time / $a.true.time),
        replayed: ($b.replayed.time / $a.replayed.time),
        allowed: (if $a.counts and ($b.counts | not) then $error.time_of_counting else $error.time end)}];

def judged($kind):
    matched($kind) as $points
    | {program, $kind, $points, pairs: (.[$kind].replay_error as $error | $points | pairs($error)),
       live: error_of(.[$kind].peak_live_bytes; .itself.peak_live_bytes),
       loss: (($points | min_by(.replayed.time).true.time) / ($points | map(.true.time) | min) - 1)};

def time_errors(which): [.[].points[] | select(which) | error_of(.replayed.time; .true.time)];
def pair_errors(which): [.[].pairs[] | select(which) | error_of(.replayed; .true)];
def pause_errors:
    [.[].points[] | select(.true.pause > 0 and .replayed.pause > 0) | error_of(.replayed.pause; .true.pause)];

# Of some judged programs together.
def figures($name):
    [.[].pairs[]] as $pairs
    | [$name, .[0].kind, (map(.live) | max | percent), ($pairs | share(.true >= 1) | percent),
       ($pairs | map(select(.replayed > 1 + .allowed)) | "\(map(select(.true >= 1)) | length)/\(length)"),
       (map(.loss) | max | percent), (time_errors(.counts | not) | spread), (time_errors(.counts) | spread),
       (pair_errors(.counts | not) | spread), (pair_errors(.counts) | spread), (pause_errors | spread)];

def detail:
    .program as $program | [.itself, .exact, .thinned] as $runs | .itself.points[].collector as $collector
    | [$runs[] | first(.points[] | select(.collector == $collector)) // {}]
    | [$program, $collector, (.[] | if .time then .time * 100 | round / 100 else "-" end),
       (.[] | if .pause then .pause / 1000 | round else "-" end)];

[13, 19, 8, 8, 9, 9, 9, 9] as $narrow | [13, 9, 6, 7, 9, 6, 15, 15, 15, 15, 15] as $wide
| "program_time_ratio, and the longest pause in microseconds",
  (["program", "collector", "itself", "exact", "thinned", "itself", "exact", "thinned"], (.[] | detail) | row($narrow)),
  "",
  (["program", "trace", "live", "order", "no tie", "loss", "time", "of counting", "pair", "with counting", "pause"],
   (("exact", "thinned") as $kind | map(judged($kind)) | (.[] | [.] | figures(.[0].program)), figures("ALL")),
   (map(judged("noise")) | figures("ALL"))
   | row($wide)),
  "",
  "live: the error of the peak live size. order: the pairs of collectors that the replay puts in the program's order.",
  "no tie: the same, of the pairs that advise would not call a tie. loss: how much slower the replay's winner runs the",
  "program than the true one. The rest are errors, as median/90th percentile/largest: time, of program_time_ratio;",
  "pair, of one collector's over another's; pause, of the longest. noise: the program's own next quickest runs."
