/* The labels of a pprof profile at the viewer's prompt. */
#include "tests/support/samples.h"
#include "tests/support/screen.h"

static void write_sample(const char *name)
{
    size_t index = 0;
    while (strcmp(sample_file_at(index)->name, name) != 0)
        index++;
    struct buffer content = sample_file_content(sample_file_at(index));
    scratch_file(name, buffer_bytes(&content));
    buffer_free(&content);
}

START_TEST(where_picks_samples_and_a_miss_says_what_there_is)
{
    write_sample("profile.pb");
    screen_open("profile.pb");
    screen_wait("shop!?");
    screen_keys("f --where=cpu=shop Enter");
    screen_wait_gone("shop!?");
    screen_wait("where cpu=shop");
    screen_wait("work");
    screen_keys("f C-u --where=route=x Enter");
    screen_wait("the labels are cpu");
    screen_quit();
}
END_TEST

Suite *labels_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("labels", &tests);
    tcase_add_test(tests, where_picks_samples_and_a_miss_says_what_there_is);
    return suite;
}
