/* Runs every suite in this folder. */
#include "tests/support/runner.h"

Suite *allocations_suite(void);
Suite *arguments_suite(void);
Suite *attach_suite(void);
Suite *bursts_suite(void);
Suite *calls_suite(void);
Suite *config_suite(void);
Suite *default_source_suite(void);
Suite *diff_suite(void);
Suite *encodings_suite(void);
Suite *events_suite(void);
Suite *exceptions_suite(void);
Suite *findings_suite(void);
Suite *formats_suite(void);
Suite *gates_suite(void);
Suite *gcs_suite(void);
Suite *help_suite(void);
Suite *inlined_suite(void);
Suite *labels_suite(void);
Suite *layers_suite(void);
Suite *limits_suite(void);
Suite *lines_suite(void);
Suite *manual_suite(void);
Suite *module_names_suite(void);
Suite *namesakes_suite(void);
Suite *operations_suite(void);
Suite *perf_suite(void);
Suite *presets_suite(void);
Suite *program_suite(void);
Suite *progress_suite(void);
Suite *record_suite(void);
Suite *regions_suite(void);
Suite *replacing_suite(void);
Suite *runs_suite(void);
Suite *saved_lines_suite(void);
Suite *sources_suite(void);
Suite *summary_suite(void);
Suite *symbols_suite(void);
Suite *tables_suite(void);
Suite *tags_suite(void);
Suite *threads_suite(void);
Suite *timeline_suite(void);
Suite *traces_suite(void);
Suite *trust_suite(void);
Suite *wprp_suite(void);

static suite_maker *const suites[] = {
    /* clang-format off */
    allocations_suite,
    arguments_suite,
    attach_suite,
    bursts_suite,
    calls_suite,
    config_suite,
    default_source_suite,
    diff_suite,
    encodings_suite,
    events_suite,
    exceptions_suite,
    findings_suite,
    formats_suite,
    gates_suite,
    gcs_suite,
    help_suite,
    inlined_suite,
    labels_suite,
    layers_suite,
    limits_suite,
    lines_suite,
    manual_suite,
    module_names_suite,
    namesakes_suite,
    operations_suite,
    perf_suite,
    presets_suite,
    program_suite,
    progress_suite,
    record_suite,
    regions_suite,
    replacing_suite,
    runs_suite,
    saved_lines_suite,
    sources_suite,
    summary_suite,
    symbols_suite,
    tables_suite,
    tags_suite,
    threads_suite,
    timeline_suite,
    traces_suite,
    trust_suite,
    wprp_suite,
    NULL,
    /* clang-format on */
};

int main(void)
{
    return run_suites(suites);
}
