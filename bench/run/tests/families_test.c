/* The events chosen for each family of processors, held against libpfm4's tables. */
#include "bench/run/misses/families.h"
#include "bench/support/tests/harness.h"

#include <perfmon/pfmlib_perf_event.h>

/* A processor that was forced earlier stays present, so names are given with their processor's. */
static void force(const char *pmu) {
    pfm_terminate();
    assert_int_equal(pmu ? setenv("LIBPFM_FORCE_PMU", pmu, true) : unsetenv("LIBPFM_FORCE_PMU"), 0);
}

static bool libpfm_has(const char *pmu) {
    if (pfm_initialize() != PFM_SUCCESS) return false;
    for (pfm_pmu_t each = PFM_PMU_NONE; each < PFM_PMU_MAX; each++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (pfm_get_pmu_info(each, &info) == PFM_SUCCESS && info.is_present && strcmp(info.name, pmu) == 0)
            return true;
    }
    return false;
}

/* Checks the events of `type`, and returns how many. */
static size_t check_codes(const processor_family *family, const char *pmu, uint32_t type) {
    const cache_event events[] = {family->l1d.reads,         family->l1d.writes,
                                  family->l1d.together,      family->last_level.reads,
                                  family->last_level.writes, family->last_level.together};
    size_t checked = 0;
    for (const cache_event *event = events; event < events + sizeof events / sizeof *events; event++) {
        if (!event->name || event->type != type) continue;
        struct perf_event_attr encoded = {.size = sizeof encoded};
        pfm_perf_encode_arg_t request = {.attr = &encoded, .size = sizeof request};
        char *name = text_format("%s::%s", pmu, event->name);
        const int outcome = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request);
        free(name);
        if (outcome != PFM_SUCCESS) fail_msg("%s: %s: %s", family->name, event->name, pfm_strerror(outcome));
        /* On Arm the library adds the modes to count in, above the event's 16 bits. */
        assert_int_equal(encoded.config & (type == PERF_TYPE_RAW ? 0xffff : UINT64_MAX), event->config);
        checked++;
    }
    return checked;
}

static void each_forced_processor_gets_its_own_events(void **state) {
    (void)state;
    static const struct {
        const char *family, *pmus;
        uint64_t l1d, last_level; /* the event for all misses, or 0 where there must be none */
    } cases[] = {
        {"this processor", "amd64_fam15h_interlagos,nhm", 0, 0},
        {"Intel's large cores", "hsw,bdw,skl,skx,clx,icl,icx,spr,adl_glc", 0x0151, 0x412e},
        {"Intel's small cores", "glm,tmt,adl_grt", 0, 0x412e},
        {"Zen", "amd64_fam17h_zen1", 0xc860, 0},
        {"Zen 2", "amd64_fam17h_zen2", 0xc860, 0x5843},
        {"Zen 3", "amd64_fam19h_zen3", 0x5f44, 0x5c43},
        {"Zen 4 and 5", "amd64_fam19h_zen4", 0xdf44, 0xdc43},
        {"Arm", "arm_n1,arm_n2,arm_v1,arm_v2", 0x03, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text_list pmus = text_list_split(cases[i].pmus);
        for (size_t j = 0; j < pmus.count; j++) {
            force(pmus.items[j]);
            const processor_family *family = family_of(&(cpu_facts){.pmu = "cpu_atom"}, "AuthenticAMD-19-11");
            assert_string_equal(family->name, cases[i].family);
            assert_int_equal(family->l1d.together.config, cases[i].l1d);
            assert_int_equal(family->last_level.together.config, cases[i].last_level);
            if (libpfm_has(pmus.items[j]))
                print_message("%s: libpfm4 agrees on %zu\n", pmus.items[j],
                              check_codes(family, pmus.items[j], PERF_TYPE_RAW));
        }
        text_list_free(&pmus);
    }
}

static void generic_events_have_libpfms_codes(void **state) {
    (void)state;
    force(NULL);
    if (!libpfm_has("perf")) skip();
    for (const processor_family *family = PROCESSOR_FAMILIES;; family++) {
        check_codes(family, "perf", PERF_TYPE_HW_CACHE);
        if (!family->known_as) break;
    }
}

static void the_kernel_names_what_libpfm_may_not_know(void **state) {
    (void)state;
    static const struct {
        cpu_facts cpu;
        const char *model, *family;
    } cases[] = {
        {{.pmu = "cpu_core", .pmu_design = "alderlake_hybrid"}, "GenuineIntel-06-97", "Intel's large cores"},
        {{.pmu = "cpu_atom", .pmu_design = "alderlake_hybrid"}, "GenuineIntel-06-97", "Intel's small cores"},
        {{.pmu = "cpu", .pmu_design = "gracemont"}, "GenuineIntel-06-be", "Intel's small cores"},
        {{.pmu = "cpu", .pmu_design = "Tremont"}, "GenuineIntel-06-9c", "Intel's small cores"},
        {{.pmu = "cpu", .pmu_design = "sapphire_rapids"}, "GenuineIntel-06-8f", "Intel's large cores"},
        {{.pmu = "cpu"}, "AuthenticAMD-17-08", "Zen"},
        {{.pmu = "cpu"}, "AuthenticAMD-17-71", "Zen 2"},
        {{.pmu = "cpu"}, "AuthenticAMD-19-21", "Zen 3"},
        {{.pmu = "cpu"}, "AuthenticAMD-19-61", "Zen 4 and 5"},
        {{.pmu = "cpu"}, "AuthenticAMD-1a-44", "Zen 4 and 5"},
        {{.pmu = "armv8_pmuv3_0"}, "", "Arm"},
        {{.pmu = "armv9_cortex_a510"}, "", "Arm"},
    };
    force(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(family_of(&cases[i].cpu, cases[i].model)->name, cases[i].family);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_forced_processor_gets_its_own_events),
        cmocka_unit_test(generic_events_have_libpfms_codes),
        cmocka_unit_test(the_kernel_names_what_libpfm_may_not_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
