/* Results from papers. A rule is fixed before its data are seen, and is not changed to suit them. */
#include "bench/claims/declared/trials.h"

#define SLOTS "generational:nursery=1G"
#define CARDS "generational:nursery=1G,remset=cards"
#define DECAYING "dial:young=0,stores=0,live=8M"
#define MOSTLY_YOUNG "dial:young=0.95,stores=0,live=8M"
#define FIXED_NURSERY "generational:nursery=16M"
#define SMALL_NURSERY "generational:nursery=1M"
#define COUNTING "refcount-deferred:trace=needed"
#define CLASSICS "marksweep,semispace,markcompact"

static const trial freeing = {
    "freeing", {.workloads = usual_workloads, "jemalloc," FIXED_NURSERY, "2x,3x,5x", TIMED_REPEATS}};
static const trial generations = {
    "generations", {.workloads = usual_workloads, FIXED_NURSERY ",marksweep,semispace", "3x", TIMED_REPEATS}};
static const trial barriers = {"barriers",
                               {.workloads = WORKLOADS("gcbench:depth=13", "binary-trees:depth=13",
                                                       "lru:live=4M", "splay:live=4M", "graph:live=4M"),
                                "semispace," SLOTS "," CARDS,
                                "160M",
                                12}};
static const trial deferred = {"deferred",
                               {.workloads = usual_workloads, COUNTING ",marksweep", "3x", TIMED_REPEATS}};
static const trial regions = {"regions",
                              {.workloads = usual_workloads, "immix," CLASSICS, "3x", TIMED_REPEATS}};
static const trial scattered = {"scattered",
                                {.workloads = WORKLOADS("graph:live=32M,turnover=3"),
                                 "marksweep:marker=stack,marksweep:marker=prefetch",
                                 "1.75x",
                                 5}};
static const trial decay = {
    "decay",
    {.workloads = WORKLOADS(DECAYING, MOSTLY_YOUNG), SMALL_NURSERY ",markcompact", "3x", TIMED_REPEATS}};

/* clang-format off */
const claim published_claims[] = {
    {"explicit-freeing", "Generational collection matches explicit freeing, given five times the memory",
     "Hertz and Berger, 2005",
     .method = "The generational collector, with a fixed nursery, and jemalloc run the same work in three heaps. "
               "A published slowdown counts as found if ours is from half of it to twice it.",
     .limits = "The paper ran whole Java programs, with frees placed by an oracle and an old space that does not "
               "move. Here the workloads free by hand, walking dead structures to do so, and compute little. The "
               "old space is compacted, and a heap is a multiple of the peak live size.",
     .parts = {
         {"5x", "It is no slower at 5x", &freeing, &cpu_time,
          {FIXED_NURSERY, .heap = "5x"}, {"jemalloc"}, ON_AVERAGE, .below = 1.05},
         {"3x", "It is about 17% slower at 3x", &freeing, &cpu_time,
          {FIXED_NURSERY, .heap = "3x"}, {"jemalloc"}, ON_AVERAGE, 1.085, 1.34},
         {"2x", "It is about 70% slower at 2x", &freeing, &cpu_time,
          {FIXED_NURSERY, .heap = "2x"}, {"jemalloc"}, ON_AVERAGE, 1.35, 2.4},
         {"shape", "Less memory costs it time", &freeing, &cpu_time,
          {FIXED_NURSERY, .heap = "2x"}, {.heap = "5x"}, ON_AVERAGE, .above = 1},
     }},
    {"bump-and-generations", "Bump allocation has better locality than free lists, and generations nearly always win",
     "Blackburn, Cheng and McKinley, 2004",
     .method = "Misses are counted outside the pauses, so they are the program's and the allocator's. For speed, "
               "the generational collector, with a fixed nursery, is compared with two whole-heap collectors on "
               "each workload.",
     .limits = "The paper ran Java programs. Several of these workloads are built so that many objects survive a "
               "nursery, and only one heap size is tried.",
     .parts = {
         {"locality", "Bump allocation gives the program fewer cache misses", &locality_trial, &program_misses,
          {"semispace"}, {"marksweep"}, ON_AVERAGE, .below = 1},
         {"generations", "Generational collection nearly always wins", &generations, &cpu_time,
          {FIXED_NURSERY}, {"marksweep,semispace"}, ON_NEARLY_ALL, .below = 1},
     }},
    {"write-barrier", "A good write barrier costs no more than 1 to 2%", "Yang and others, 2012",
     .method = "The heap is so large that no collection happens. semispace and generational then bump through "
               "fresh memory with the same code, and differ in the barrier. A run that collects gives no verdict.",
     .limits = "With no collection small objects stay young, so the slot barrier seldom gets past its first test "
               "and its cost here is a lower bound. Code layout can move a time by as much as the claim, and no "
               "interval covers that. The paper ran whole Java programs, which do more between stores.",
     .parts = {
         {"slots", "A barrier that remembers slots costs under 2%", &barriers, &uncollected_cpu_time,
          {SLOTS}, {"semispace"}, ON_AVERAGE, .below = 1.02},
         {"cards", "A barrier that dirties cards costs under 2%", &barriers, &uncollected_cpu_time,
          {CARDS}, {"semispace"}, ON_AVERAGE, .below = 1.02},
     }},
    {"deferred-counting", "Deferred counting trails mark-sweep, and reaches it once young objects are ignored",
     "Shahriyar and others, 2012",
     .method = "refcount-deferred and marksweep share their size classes, and run the same work in the same heap. "
               "refcount-deferred makes a backup trace only when it must (trace=needed), and not whenever that is "
               "cheaper.",
     .limits = "The paper improved one reference-counting collector step by step, on Java programs. gclab has "
               "only the improved one, so it cannot say which improvement matters.",
     .parts = {
         {"plain", "Deferred counting that includes young objects is 30% slower",
          .obstacle = "gclab has no deferred reference-counting collector that counts young objects"},
         {"improved", "Deferred counting that ignores them is no slower than mark-sweep", &deferred, &cpu_time,
          {COUNTING}, {"marksweep"}, ON_AVERAGE, .below = 1.05},
     }},
    {"mark-region", "Mark-region beats the three classic collectors by 7 to 25%", "Blackburn and McKinley, 2008",
     .method = "immix is compared with mark-sweep, a semispace and a compactor in a heap in which all four "
               "finish.",
     .limits = "The paper ran Java programs. Here there is one heap size, and most workloads have few object "
               "sizes, which suits size classes.",
     .parts = {
         {"order", "It is faster than each of them", &regions, &cpu_time,
          {"immix"}, {CLASSICS}, ON_AVERAGE, .below = 1},
         {"margin", "It takes 7 to 25% less time than each", &regions, &cpu_time,
          {"immix"}, {CLASSICS}, ON_AVERAGE, 0.75, 0.93},
     }},
    {"prefetch", "Prefetching cuts marking time by 20 to 30%", "Garner and others, 2007",
     .method = "One collector marks with and without a prefetch queue: on the usual workloads, and on a larger "
               "graph whose links say nothing about addresses.",
     .limits = "The paper queues every edge and marks later. gclab tests a side mark bit first and queues only "
               "unmarked objects, so this tests the prefetch and not the edge order. A large last-level cache "
               "holds much of these heaps, and leaves less to gain.",
     .parts = {
         {"average", "It saves 20 to 30% on average", &marking_trial, &time_per_traced_byte,
          {"marksweep:marker=prefetch"}, {"marksweep:marker=stack"}, ON_AVERAGE, 0.7, 0.8},
         {"scattered", "It saves 20 to 30% on a scattered graph", &scattered, &time_per_traced_byte,
          {"marksweep:marker=prefetch"}, {"marksweep:marker=stack"}, ON_EACH, 0.7, 0.8},
     }},
    {"latency", "Shorter pauses need not mean lower request latency", "Cai and others, 2022",
     .method = "The claim holds if the first part and either of the other two hold. Latency as served is taken at "
               "a quantile high enough to include mark-sweep's collections. Queued requests arrive at 80% of the "
               "rate that the slower collector can serve.",
     .limits = "The paper measured concurrent collectors under Java programs with many threads. Here one thread "
               "does all the work, and the queue is computed from service times.",
     .parts = {
         {"pauses", "The incremental collector always has the shorter pauses", &pause_trial, &longest_pause,
          {"incremental"}, {"marksweep"}, .below = 1},
         {"served", "Yet somewhere its slowest requests take a tenth longer to serve", &pause_trial, &served_latency,
          {"incremental"}, {"marksweep"}, ON_SOME, .above = 1.1},
         {"queued", "Yet somewhere they take a tenth longer with queueing counted", &pause_trial, &queued_latency,
          {"incremental"}, {"marksweep"}, ON_SOME, .above = 1.1},
     }},
    {"radioactive-decay", "Under exponential lifetimes, collecting the youngest first does not pay",
     "Clinger and Hansen, 1997",
     .method = "Each new object replaces a random one, so age predicts nothing. generational is markcompact with a "
               "nursery in front. In the control, 95% of the objects die at once.",
     .limits = "The paper argues from a model, where this runs two real collectors. gclab has no collector that "
               "takes older objects first.",
     .parts = {
         {"control", "A nursery saves tracing where most objects die young", &decay, &mark_cons,
          {SMALL_NURSERY, MOSTLY_YOUNG}, {"markcompact"}, .below = 0.95},
         {"work", "It saves no tracing under exponential lifetimes", &decay, &mark_cons,
          {SMALL_NURSERY, DECAYING}, {"markcompact"}, .above = 0.95},
         {"time", "It saves no time under exponential lifetimes", &decay, &cpu_time,
          {SMALL_NURSERY, DECAYING}, {"markcompact"}, .above = 0.95},
     }},
    {0},
};
/* clang-format on */
