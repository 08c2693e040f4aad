/* Runs every suite in this folder. */
#include "tests/support/runner.h"

Suite *activities_suite(void);
Suite *arithmetic_suite(void);
Suite *call_query_suite(void);
Suite *cancelling_suite(void);
Suite *catching_suite(void);
Suite *chrome_trace_suite(void);
Suite *code_map_suite(void);
Suite *command_line_suite(void);
Suite *containers_suite(void);
Suite *cpuprofile_suite(void);
Suite *damaged_files_suite(void);
Suite *debugtools_suite(void);
Suite *decimal_suite(void);
Suite *demangle_suite(void);
Suite *diagsession_suite(void);
Suite *etl_suite(void);
Suite *event_list_suite(void);
Suite *event_sources_suite(void);
Suite *excerpt_suite(void);
Suite *folded_suite(void);
Suite *foreign_suite(void);
Suite *frame_filter_suite(void);
Suite *frames_suite(void);
Suite *growing_suite(void);
Suite *heapprofile_suite(void);
Suite *ini_suite(void);
Suite *input_suite(void);
Suite *itanium_suite(void);
Suite *joining_suite(void);
Suite *json_suite(void);
Suite *linux_recordings_suite(void);
Suite *markers_suite(void);
Suite *musl_strings_suite(void);
Suite *names_suite(void);
Suite *naming_suite(void);
Suite *nettrace_suite(void);
Suite *noise_suite(void);
Suite *options_suite(void);
Suite *output_suite(void);
Suite *own_code_suite(void);
Suite *patterns_suite(void);
Suite *payloads_suite(void);
Suite *pdb_suite(void);
Suite *pe_exports_suite(void);
Suite *perf_script_suite(void);
Suite *perfview_suite(void);
Suite *portable_pdb_suite(void);
Suite *pprof_suite(void);
Suite *profiler_suite(void);
Suite *recognition_suite(void);
Suite *records_suite(void);
Suite *region_search_suite(void);
Suite *relations_suite(void);
Suite *reuse_suite(void);
Suite *routes_suite(void);
Suite *sampled_suite(void);
Suite *speedscope_suite(void);
Suite *splice_suite(void);
Suite *stack_writers_suite(void);
Suite *state_suite(void);
Suite *stoppable_sort_suite(void);
Suite *symbol_names_suite(void);
Suite *symbol_path_suite(void);
Suite *symbol_search_suite(void);
Suite *symbol_server_suite(void);
Suite *table_suite(void);
Suite *text_suite(void);
Suite *thread_time_suite(void);
Suite *threads_suite(void);
Suite *tidy_suite(void);
Suite *timeline_suite(void);
Suite *unique_suite(void);
Suite *value_suite(void);
Suite *warnings_suite(void);
Suite *windows_lines_suite(void);
Suite *wpa_files_suite(void);
Suite *wpa_profile_suite(void);
Suite *xca_suite(void);
Suite *xml_suite(void);

static suite_maker *const suites[] = {
    /* clang-format off */
    activities_suite,
    arithmetic_suite,
    call_query_suite,
    cancelling_suite,
    catching_suite,
    chrome_trace_suite,
    code_map_suite,
    command_line_suite,
    containers_suite,
    cpuprofile_suite,
    damaged_files_suite,
    debugtools_suite,
    decimal_suite,
    demangle_suite,
    diagsession_suite,
    etl_suite,
    event_list_suite,
    event_sources_suite,
    excerpt_suite,
    folded_suite,
    foreign_suite,
    frame_filter_suite,
    frames_suite,
    growing_suite,
    heapprofile_suite,
    ini_suite,
    input_suite,
    itanium_suite,
    joining_suite,
    json_suite,
    linux_recordings_suite,
    markers_suite,
    musl_strings_suite,
    names_suite,
    naming_suite,
    nettrace_suite,
    noise_suite,
    options_suite,
    output_suite,
    own_code_suite,
    patterns_suite,
    payloads_suite,
    pdb_suite,
    pe_exports_suite,
    perf_script_suite,
    perfview_suite,
    portable_pdb_suite,
    pprof_suite,
    profiler_suite,
    recognition_suite,
    records_suite,
    region_search_suite,
    relations_suite,
    reuse_suite,
    routes_suite,
    sampled_suite,
    speedscope_suite,
    splice_suite,
    stack_writers_suite,
    state_suite,
    stoppable_sort_suite,
    symbol_names_suite,
    symbol_path_suite,
    symbol_search_suite,
    symbol_server_suite,
    table_suite,
    text_suite,
    thread_time_suite,
    threads_suite,
    tidy_suite,
    timeline_suite,
    unique_suite,
    value_suite,
    warnings_suite,
    windows_lines_suite,
    wpa_files_suite,
    wpa_profile_suite,
    xca_suite,
    xml_suite,
    NULL,
    /* clang-format on */
};

int main(void)
{
    return run_suites(suites);
}
