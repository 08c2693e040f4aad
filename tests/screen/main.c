/* Runs every suite in this folder. */
#include "tests/screen/held_viewer.h"
#include "tests/support/fake_runtime.h"
#include "tests/support/runner.h"

Suite *attach_suite(void);
Suite *clarity_suite(void);
Suite *comparison_suite(void);
Suite *filter_screen_suite(void);
Suite *findings_suite(void);
Suite *folder_suite(void);
Suite *follow_suite(void);
Suite *gcs_suite(void);
Suite *help_suite(void);
Suite *labels_suite(void);
Suite *operations_suite(void);
Suite *partial_suite(void);
Suite *share_screen_suite(void);
Suite *shown_arguments_screen_suite(void);
Suite *side_screen_suite(void);
Suite *source_pane_suite(void);
Suite *tables_screen_suite(void);
Suite *terminal_screen_suite(void);
Suite *threads_suite(void);
Suite *timeline_suite(void);
Suite *tree_screen_suite(void);
Suite *views_screen_suite(void);

static suite_maker *const suites[] = {
    /* clang-format off */
    attach_suite,
    clarity_suite,
    comparison_suite,
    filter_screen_suite,
    findings_suite,
    folder_suite,
    follow_suite,
    gcs_suite,
    help_suite,
    labels_suite,
    operations_suite,
    partial_suite,
    share_screen_suite,
    shown_arguments_screen_suite,
    side_screen_suite,
    source_pane_suite,
    tables_screen_suite,
    terminal_screen_suite,
    threads_suite,
    timeline_suite,
    tree_screen_suite,
    views_screen_suite,
    NULL,
    /* clang-format on */
};

int main(int argc, char **argv)
{
    /* The fake runtime is this program too, and also has an argument. */
    fake_runtime_run_if_asked();
    return argc > 1 ? held_viewer_main(argc, argv) : run_suites(suites);
}
