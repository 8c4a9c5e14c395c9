/* What everyone has heard. A rule is fixed before its data are seen, and is not changed to suit them. */
#include "bench/claims/declared/trials.h"

#define SHORT_LIST "list:length=200000"
#define LONG_LIST "list:length=2000000"
#define SMALL_LIVE "dial:young=1,stores=0,live=4M,turnover=128"
#define LARGE_LIVE "dial:young=1,stores=0,live=16M,turnover=32"
#define DYING_OLD "dial:young=0.5,stores=0,live=8M"
#define DYING_YOUNG "dial:young=1,stores=0,live=8M"
#define FRAGGER "fragger:live=8M"
#define ONE_SIZE "binary-trees:depth=15"
#define SMALL_NURSERY "generational:nursery=1M"
#define RIVALS "jemalloc,marksweep,semispace,generational,incremental"

static const char LADDER[] = "1.1x,1.2x,1.4x,1.6x,1.8x,1.95x,2.1x,2.3x,2.6x,3x,4x";
static const char FINE_LADDER[] =
    "1.02x,1.0225x,1.025x,1.0275x,1.03x,1.0325x,1.035x,1.0375x,1.04x,1.0425x,1.045x,1.0475x,"
    "1.05x,1.0525x,1.055x,1.0575x,1.06x,1.07x,1.08x,1.1x,1.2x,1.5x";

static const trial counting = {"counting",
                               {.workloads = usual_workloads, "refcount," RIVALS, "3x", TIMED_REPEATS}};
static const trial cycles = {"cycles",
                             {.workloads = WORKLOADS("cycles:live=2M"), "refcount", "16x", COUNTED_REPEATS}};
static const trial cascades = {
    "cascades", {.workloads = WORKLOADS(SHORT_LIST, LONG_LIST), "refcount", "2x", FILTERED_REPEATS}};
static const trial copying = {
    "copying", {.workloads = WORKLOADS(SMALL_LIVE, LARGE_LIVE), "semispace", "48M,192M", TIMED_REPEATS}};
static const trial sweeping = {"sweeping",
                               {.workloads = WORKLOADS("dial:young=1,stores=0,live=64K,turnover=10000"),
                                "marksweep:sweep=eager",
                                "32M,128M",
                                TIMED_REPEATS}};
static const trial reserve = {"reserve",
                              {.workloads = WORKLOADS(ONE_SIZE, "splay:live=4M"), "semispace", LADDER, 1}};
static const trial roomy = {"roomy",
                            {.workloads = usual_workloads, "semispace,marksweep", "8x", TIMED_REPEATS}};
static const trial fragments = {
    "fragments", {.workloads = WORKLOADS(FRAGGER, ONE_SIZE), "marksweep,markcompact", LADDER, 1}};
static const trial traces = {"traces",
                             {.workloads = WORKLOADS("jq", "lua", "python3", "sqlite3", "xmllint"),
                              "marksweep",
                              "4x",
                              COUNTED_REPEATS}};
static const trial floating = {
    "floating",
    {.workloads = WORKLOADS(DYING_OLD, DYING_YOUNG), SMALL_NURSERY ",markcompact", "3x", COUNTED_REPEATS}};
static const trial stack_room = {"stack-room",
                                 {.workloads = WORKLOADS(ONE_SIZE, "splay:live=4M,turnover=1"),
                                  "marksweep:marker=stack,marksweep:marker=reversal",
                                  FINE_LADDER,
                                  1}};
static const trial steady = {"steady-live",
                             {.workloads = WORKLOADS("lru:live=4M", "cycles:live=4M", "splay:live=4M",
                                                     "graph:live=4M", "ring:slots=8000,messages=120000"),
                              "marksweep,conservative",
                              "3x",
                              3}};
static const trial dropped = {
    "dropped-room",
    {.workloads = WORKLOADS("gcbench:depth=15", ONE_SIZE, "list:length=300000,rounds=10"),
     "marksweep,conservative",
     LADDER,
     1}};

/* clang-format off */
const claim textbook_claims[] = {
    {"counting", "Immediate counting is slow, leaks cycles and can pause for long",
     .method = "refcount runs the same work as manual freeing and four tracing collectors. To measure leaks, it "
               "gets a heap large enough for all that it leaks. To measure pauses, the workload drops one list, "
               "and then one ten times as long.",
     .limits = "refcount counts references from roots as well as from heap slots, and no compiler removes any of "
               "its updates. The workloads compute little, which magnifies every difference in speed.",
     .parts = {
         {"throughput", "It has the lowest throughput of the six", &counting, &cpu_time,
          {"refcount"}, {RIVALS}, ON_AVERAGE, .above = 1},
         {"locality", "It has poor locality", &locality_trial, &program_misses,
          {"refcount"}, {"marksweep,semispace"}, ON_AVERAGE, .above = 1},
         {"cycles", "It cannot reclaim cycles", &cycles, &leaked_over_peak_live, {"refcount"}, .above = 2},
         {"pauses", "Its pauses grow with the structure that dies", &cascades, &longest_pause,
          {"refcount", LONG_LIST}, {.workload = SHORT_LIST}, .above = 5},
     }},
    {"collection-cost", "Copying's cost follows live data, and an eager sweep's follows heap size",
     .method = "Live data and the heap are each made four times as large while the other stays fixed, and all "
               "else dies at once. The sweep runs beside 64 KiB of live data, so that marking adds little.",
     .limits = "The sweep reads side mark bits and touches no object, so it is far cheaper than the textbook's. "
               "A larger heap also leaves less of the live data in the caches.",
     .parts = {
         {"live", "A copying collection takes longer with more live data", &copying, &time_per_collection,
          {"semispace", LARGE_LIVE, "192M"}, {.workload = SMALL_LIVE}, .above = 2},
         {"heap", "A copying collection takes no longer in a larger heap", &copying, &time_per_collection,
          {"semispace", .heap = "192M"}, {.heap = "48M"}, .below = 1.2},
         {"sweep", "An eager sweep takes longer in a larger heap", &sweeping, &time_per_collection,
          {"marksweep:sweep=eager", .heap = "128M"}, {.heap = "32M"}, .above = 2},
     }},
    {"copying", "Copying needs twice the space, and wins once it has enough",
     .method = "A series of heap sizes finds the smallest in which semispace finishes, on workloads of small "
               "objects. It is then compared with mark-sweep in a heap of eight times the live size.",
     .limits = "Objects above 8 KiB are never copied and need no reserve, so a program made of them needs less.",
     .parts = {
         {"space", "It needs twice the live size", &reserve, &least_heap, {"semispace"}, .above = 1.9, .below = 2.4},
         {"speed", "It beats mark-sweep in a large heap", &roomy, &cpu_time,
          {"semispace"}, {"marksweep"}, ON_AVERAGE, .below = 1},
     }},
    {"compaction", "Compaction cures fragmentation",
     .method = "fragger leaves a few survivors in every block and goes on with larger objects. A series of heap "
               "sizes finds the minimum heap of each collector. Trees of one node size are the control.",
     .limits = "fragger is built to fragment size classes. This shows that compaction removes fragmentation, and "
               "not how common fragmentation is.",
     .parts = {
         {"control", "Mark-sweep needs little headroom where nothing fragments", &fragments, &least_heap,
          {"marksweep", ONE_SIZE}, .below = 1.5},
         {"disease", "Fragmentation makes it need much more", &fragments, &least_heap,
          {"marksweep", FRAGGER}, .above = 1.5},
         {"cure", "A compactor still needs little more than the live size", &fragments, &least_heap,
          {"markcompact", FRAGGER}, .below = 1.25},
     }},
    {"die-young", "In real programs most objects die young, and few stores point from old to young",
     .method = "The figures are counted in five of the bundled traces, and depend on no collector. An object is "
               "young for its first 1 MiB of allocation, and one that never dies counts as old.",
     .limits = "These are C programs and interpreters seen through malloc. An object dies when it is freed, which "
               "may be long after its last use. Stores were found by scanning memory, which misses those that "
               "are soon overwritten.",
     .parts = {
         {"deaths", "Most objects die young", &traces, &share_dying_young, {"marksweep"}, .above = 0.5},
         {"nursery", "Few stores point into a nursery from outside", &traces, &share_into_nursery,
          {"marksweep"}, .below = 0.1},
         {"order", "Few stores point from any older object to a younger", &traces, &share_to_younger,
          {"marksweep"}, .below = 0.1},
     }},
    {"floating-garbage", "Old generations gather floating garbage",
     .method = "The live size is constant, and half of the objects live long enough to be promoted. One control "
               "collects the whole heap every time; in the other, nothing dies old.",
     .limits = "Heap in use includes each collector's tables, a few percent of the heap. The amount of floating "
               "garbage depends on the free memory that the old space has.",
     .parts = {
         {"held", "A generational collection leaves more behind than a full one", &floating, &held_after_collection,
          {SMALL_NURSERY, DYING_OLD}, {"markcompact"}, .above = 1.2},
         {"cause", "The excess comes from objects that die old", &floating, &held_after_collection,
          {SMALL_NURSERY, DYING_OLD}, {.workload = DYING_YOUNG}, .above = 1.2},
     }},
    {"incremental", "Incremental collection buys short pauses with throughput",
     .method = "The two collectors share their allocator and marker. One works in steps behind a barrier, and the "
               "other all at once.",
     .limits = "The steps run on the program's own thread. A concurrent collector moves that cost to another core.",
     .parts = {
         {"pauses", "Its pauses are shorter", &pause_trial, &longest_pause,
          {"incremental"}, {"marksweep"}, .below = 0.5},
         {"throughput", "It takes more time in all", &pause_trial, &cpu_time,
          {"incremental"}, {"marksweep"}, ON_AVERAGE, .above = 1},
     }},
    {"reversal", "Pointer reversal saves the stack and costs time",
     .method = "One collector runs with two markers. A series of heap sizes, a quarter of a percent apart, finds "
               "the minimum heap of each.",
     .limits = "The mark stack and the bitmap that takes its overflow are fixed at under 2% of the heap, so there "
               "is little to save. The textbook's stack can grow as large as the live data.",
     .parts = {
         {"space", "It finishes in a heap at least 1% smaller", &stack_room, &least_heap,
          {"marksweep:marker=reversal"}, {"marksweep:marker=stack"}, .below = 0.99},
         {"time", "It marks more slowly", &marking_trial, &time_per_traced_byte,
          {"marksweep:marker=reversal"}, {"marksweep:marker=stack"}, ON_AVERAGE, .above = 1},
     }},
    {"conservative", "Conservative scanning keeps some garbage",
     .method = "Where the live size is steady, whatever a conservative collection traces beyond a precise one is "
               "garbage. Where it swings, the two collect at different moments and cannot be compared, so the "
               "experiment compares their minimum heaps, which one wrongly retained structure is enough to raise.",
     .limits = "No workload makes false pointers on purpose, and a 64-bit integer rarely looks like an address. "
               "This measures what stale registers, stack slots and chance retain. Retention below the rules' "
               "thresholds is not detected.",
     .parts = {
         {"steady", "It keeps 0.1% more than a precise collector", &steady, &traced_per_collection,
          {"conservative"}, {"marksweep"}, ON_SOME, .above = 1.001},
         {"dropped", "Where large structures die whole, it needs a quarter more heap", &dropped, &least_heap,
          {"conservative"}, {"marksweep"}, ON_SOME, .above = 1.25},
     }},
    {0},
};
/* clang-format on */
