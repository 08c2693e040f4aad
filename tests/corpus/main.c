/* Runs every suite in this folder. */
#include "tests/support/runner.h"

Suite *blocking_suite(void);
Suite *corpus_gates_suite(void);
Suite *corpus_recordings_suite(void);
Suite *corpus_sources_suite(void);
Suite *debugtools_suite(void);
Suite *event_counts_suite(void);
Suite *excerpts_suite(void);
Suite *findings_suite(void);
Suite *first_answer_suite(void);
Suite *gcs_suite(void);
Suite *incidents_suite(void);
Suite *managed_lines_suite(void);
Suite *operations_suite(void);
Suite *pdb_lines_suite(void);
Suite *perf_files_suite(void);
Suite *perfview_filters_suite(void);
Suite *profiles_suite(void);
Suite *released_suite(void);
Suite *saved_stacks_suite(void);
Suite *summaries_suite(void);
Suite *symbols_suite(void);
Suite *timeline_suite(void);
Suite *windows_files_suite(void);
Suite *wpa_suite(void);

static suite_maker *const suites[] = {
    /* clang-format off */
    blocking_suite,
    corpus_gates_suite,
    corpus_recordings_suite,
    corpus_sources_suite,
    debugtools_suite,
    event_counts_suite,
    excerpts_suite,
    findings_suite,
    first_answer_suite,
    gcs_suite,
    incidents_suite,
    managed_lines_suite,
    operations_suite,
    pdb_lines_suite,
    perf_files_suite,
    perfview_filters_suite,
    profiles_suite,
    released_suite,
    saved_stacks_suite,
    summaries_suite,
    symbols_suite,
    timeline_suite,
    windows_files_suite,
    wpa_suite,
    NULL,
    /* clang-format on */
};

int main(void)
{
    return run_corpus_suites(suites);
}
