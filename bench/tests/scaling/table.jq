# One collector's cost per object at two sizes. $timed and $simulated are run records, in pairs of small and
# large; $simulated may be empty. Exits with 1 after the table if a run failed or a count grew.

# One collection more or less in a run of a few moves a count by less than this. Work that is quadratic
# grows tenfold.
def allowed_growth: 1.25;
# Work that is this rare per object is no cost, whatever its growth.
def negligible: 0.01;

def median: sort | .[length / 2 | floor];
def cell($width): (if type == "number" then . * 100 | round / 100 else . end) | tostring | " " * ($width - length) + .;
def pairs: [range(0; length; 2) as $i | .[$i:$i + 2]];

# Takes a pair of records.
def row($name; figure):
    select(all(figure != null)) | map(figure / .allocated_objects) as [$small, $large]
    | select($small > 0 or $large > 0)
    | {$name, $small, $large, growth: (if $small > 0 then $large / $small else "-" end)};

def judged: .grows = (.large > .small * allowed_growth + negligible);

def time_row:
    [$timed | pairs[] | row("CPU ns"; .cpu_ns)]
    | {name: .[0].name, small: (map(.small) | median), large: (map(.large) | median), growth: (map(.growth) | median)};

def work_rows:
    ("traced_bytes", "copied_bytes", "swept_bytes", "promoted_bytes", "barrier_slow_paths", "count_updates") as $key
    | $timed[:2] | row($key | gsub("_"; " "); .work[$key]) | judged;

def instruction_row:
    $simulated | pairs[]
    | row("instructions (simulated)"; .cache | if .source == "simulated" then .mutator.instructions + .collector.instructions else null end)
    | judged | .note = "at \($simulated | map(.workload) | join(" and "))";

def line: "  " + (.name + " " * 26)[:26] + ([.small, .large, .growth | cell(10)] | add)
    + (if .grows then "  GROWS" else "" end) + (if .note then "  " + .note else "" end);

($timed + $simulated | map(select(.status != "ok")) | first) as $failure
| if $failure then "\($failure.collector) on \($failure.workload): \($failure.status)\n" | halt_error(1) else . end
| [time_row, work_rows, instruction_row] as $rows
| ($timed[:2] | map("\(.collector) on \(.workload)") | join(", and ")),
  ({name: "per object", small: "1x", large: "10x", growth: "ratio"}, $rows[] | line),
  if any($rows[]; .grows) then "work per object grows with the size\n" | halt_error(1) else empty end
