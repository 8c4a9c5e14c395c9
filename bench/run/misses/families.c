#include "bench/run/misses/families.h"

#include "bench/support/text.h"

#include <fnmatch.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>

#define RAW(name, config)                                                                                    \
    { name, PERF_TYPE_RAW, config }
/* The kernel maps these to each model's own event, and refuses them where it has none. */
#define GENERIC(cache, operation)                                                                            \
    {                                                                                                        \
        "PERF_COUNT_HW_CACHE_" #cache ":" #operation ":MISS", PERF_TYPE_HW_CACHE,                            \
            PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                          \
                PERF_COUNT_HW_CACHE_RESULT_MISS << 16                                                        \
    }

#define INTEL_LAST_LEVEL                                                                                     \
    { GENERIC(LL, READ), GENERIC(LL, WRITE), RAW("LONGEST_LAT_CACHE:MISS", 0x412e) }
#define ZEN_L2_REQUESTS RAW("REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:CHANGE_TO_X", 0xc860)
#define ZEN3_BEYOND_L3 ":EXT_CACHE_LCL:MEM_IO_LCL:EXT_CACHE_RMT:MEM_IO_RMT"
#define ZEN4_BEYOND_L3 ":NEAR_CACHE_NEAR_FAR:DRAM_IO_NEAR:FAR_CACHE_NEAR_FAR:DRAM_IO_FAR:ALT_MEM_NEAR_FAR"

const processor_family PROCESSOR_FAMILIES[] = {
    {"Intel's large cores",
     "cpu_core,sandybridge,ivybridge,haswell,broadwell,skylake,icelake,*_rapids,"
     "snb,snb_ep,ivb,ivb_ep,hsw,hsw_ep,bdw,bdw_ep,skl,skx,clx,icl,icx,spr,emr,gnr,adl_glc",
     .l1d.together = RAW("L1D:REPLACEMENT", 0x0151), .last_level = INTEL_LAST_LEVEL},
    /* Their first-level event counts only loads, and 0x0151 is something else. */
    {"Intel's small cores", "cpu_atom,*mont,goldmont_plus,glm,tmt,adl_grt", .last_level = INTEL_LAST_LEVEL},
    {"Zen", "AuthenticAMD-17-[0125]?,amd64_fam17h,amd64_fam17h_zen1", .l1d.together = ZEN_L2_REQUESTS},
    {"Zen 2", "AuthenticAMD-17-*,amd64_fam17h_zen2", .l1d.together = ZEN_L2_REQUESTS,
     .last_level.together =
         RAW("DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_CACHE:LS_MABRESP_RMT_DRAM",
             0x5843)},
    {"Zen 3", "AuthenticAMD-19-[02345]?,amd64_fam19h_zen3",
     .l1d.together = RAW("ANY_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2:INT_CACHE" ZEN3_BEYOND_L3, 0x5f44),
     .last_level.together = RAW("DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM" ZEN3_BEYOND_L3, 0x5c43)},
    {"Zen 4 and 5", "AuthenticAMD-19-*,AuthenticAMD-1a-[012467]?,amd64_fam19h_zen4,amd64_fam1ah_zen5",
     .l1d.together = RAW("ANY_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2:LOCAL_CCX" ZEN4_BEYOND_L3, 0xdf44),
     .last_level.together = RAW("DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM" ZEN4_BEYOND_L3, 0xdc43)},
    {"Arm", "armv[89]_*,arm_*", .l1d.together = RAW("L1D_CACHE_REFILL", 0x03),
     .last_level.reads = RAW("LL_CACHE_MISS_RD", 0x37)},
    {"this processor", NULL, .l1d = {GENERIC(L1D, READ), GENERIC(L1D, WRITE)},
     .last_level = {GENERIC(LL, READ), GENERIC(LL, WRITE)}},
};

static const processor_family *family_known_as(const char *name) {
    const processor_family *family = PROCESSOR_FAMILIES;
    for (bool found = false; family->known_as; family++) {
        text_list patterns = text_list_split(family->known_as);
        for (size_t i = 0; i < patterns.count; i++)
            found |= fnmatch(patterns.items[i], name, FNM_CASEFOLD) == 0;
        text_list_free(&patterns);
        if (found) break;
    }
    return family;
}

/* Of the processor that libpfm4 has detected or was forced to. */
static const processor_family *family_by_libpfm(void) {
    const processor_family *family = family_known_as("");
    if (pfm_initialize() != PFM_SUCCESS) return family;
    for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX && !family->known_as; pmu++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (pfm_get_pmu_info(pmu, &info) == PFM_SUCCESS && info.is_present && info.type == PFM_PMU_TYPE_CORE)
            family = family_known_as(info.name);
    }
    return family;
}

const char *family_forced(void) {
    const char *forced = getenv("LIBPFM_FORCE_PMU");
    return forced && *forced ? forced : NULL;
}

/* The kernel goes first: only it tells which of two kinds a core is, and it knows newer processors. */
const processor_family *family_of(const cpu_facts *cpu, const char *x86_model) {
    const char *forced = family_forced();
    const char *const names[] = {cpu->pmu, cpu->pmu_design, x86_model};
    const processor_family *family = family_known_as(forced ? forced : "");
    for (size_t i = 0; !forced && !family->known_as && i < sizeof names / sizeof *names; i++)
        family = family_known_as(names[i]);
    return family->known_as ? family : family_by_libpfm();
}
