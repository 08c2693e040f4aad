#include "tests/support/reading.h"

START_TEST(equal_stacks_add_up_in_any_order)
{
    struct reading reading = read_saved_text("main;ab 1\nmain;a 2\nmain;ab;c 4\nmain 8\nmain;a 16\n"
                                             "main;ab 0.5\nmai 1e3\nmain;a -3\n");
    assert_whole(reading, "mai 1000\nmain 8\nmain;a 15\nmain;ab 1.5\nmain;ab;c 4\n");
    ck_assert_str_eq(reading.sources, "stacks:samples");
}
END_TEST

START_TEST(shared_starts_never_change_a_stack)
{
    static const char *const names[] = { "a", "aa", "a a", "b", "long_name_1", "long_name_12", "" };
    uint64_t seed = 1;
    struct buffer file = { 0 };
    for (int line = 0; line < 3000; line++) {
        buffer_add_text(&file, "a");
        for (uint32_t depth = random_below(&seed, 5); depth > 0; depth--)
            buffer_format(&file, ";%s", names[random_below(&seed, COUNT_OF(names))]);
        buffer_format(&file, " %u\n", random_below(&seed, 100));
    }
    assert_whole(read_saved_text(file.data), folded_normalised(file.data, false));
    buffer_free(&file);
}
END_TEST

START_TEST(the_weight_follows_the_last_space)
{
    assert_whole(read_saved_text("# made by a tool 3\n#\nmain;Worker 12 3 \r\n\n 2\nmain;Args:  4\n"
                                 "main;tab\t5"),
                 " 2\nmain;Args:  4\nmain;Worker 12 3\nmain;tab 5\n");
}
END_TEST

START_TEST(padding_is_no_part_of_a_name)
{
    assert_whole(read_saved_text("  main+12;    serve+40 3\nmain+12 ; serve+40     4\n"),
                 "main+12;serve+40 7\n");
    assert_contains(read_saved_text("it failed; we tried again; that made 3\n").error,
                    "known format");
}
END_TEST

START_TEST(two_counts_are_two_sources)
{
    static const char file[] = "main;parse 30 55\nmain;Worker 7 10 0\nnew 0 2.5\n";
    struct reading after = read_saved_text(file);
    ck_assert_str_eq(after.sources, "after:samples before:samples");
    ck_assert_str_eq(after.stacks, "main;parse 55\nnew 2.5\n");
    ck_assert_str_eq(
        read_saved(bytes_of_text(file), (struct reading_options){ .source = "before" }).stacks,
        "main;Worker 7 10\nmain;parse 30\n");
}
END_TEST

START_TEST(a_differential_file_that_was_cut_stays_one)
{
    struct buffer file = { 0 };
    for (int i = 0; i < 20; i++)
        buffer_format(&file, "main;f%d 1 2\n", i);
    buffer_add_text(&file, "main;last 1");
    struct reading reading = read_saved_text(test_keep(&file));
    ck_assert_str_eq(reading.sources, "after:samples before:samples");
    ck_assert(reading.is_damaged);
    assert_contains(reading.warnings, "line 21 has one count");
}
END_TEST

static const char *const numbered_names[] = {
    "main;Worker 12 3\n",
    "main;Worker 1 5\nmain;Worker 2 7\n",
    "main;Job 2 7\nmain;Worker 1 5\nmain;idle 1\n",
    "Worker 1 5\nWorker 1;Job 2 7\n",
    "a;GC Gen 1 5\nb;GC Gen 2 7\n",
};

START_TEST(a_name_that_ends_in_a_number_is_no_count)
{
    assert_whole(read_saved_text(numbered_names[_i]), numbered_names[_i]);
}
END_TEST

START_TEST(nul_bytes_take_the_lines_that_they_touch)
{
    static const char file[] = "a;b 1\nstray\na;c 2\na;d 1\0\0\0\0;e 3\na;f 4\n";
    assert_damaged(read_saved(bytes_of(file, sizeof file - 1), (struct reading_options){ 0 }),
                   "a;b 1\na;c 2\na;f 4\n", "line 4 holds 4 NUL bytes");
}
END_TEST

START_TEST(process_and_thread_frames_fill_the_lists)
{
    struct reading reading = read_saved_text("Process64 shop (7) Args: ;Thread (8) (Pool);a!f 1\n"
                                             "Process64 shop (7) Args: ;Thread (9);a!f 1\n");
    ck_assert_str_eq(reading.threads, "shop(7)/Pool(8) shop(7)/(9)");
}
END_TEST

START_TEST(a_stray_line_is_skipped_by_number)
{
    assert_damaged(read_saved_text("a;b 1\nsome words\na;c 2\na;d"), "a;b 1\na;c 2\n",
                   "line 2 is not a folded stack (it has no weight at its end); it and 1 more");
    assert_damaged(read_saved_text("a;b 1\na;c 1e300\n"), "a;b 1\n", "not a number below");
}
END_TEST

START_TEST(a_comma_in_a_weight_is_never_guessed_at)
{
    assert_contains(read_saved_text("a;b 1,5\na;c 2,250\n").error, "line 1: the comma");
    assert_damaged(read_saved_text("a;b 15\na;c 2,250\n"), "a;b 15\n", "line 2: the comma");
}
END_TEST

START_TEST(a_line_longer_than_the_head_is_read)
{
    struct buffer file = { 0 };
    buffer_repeat(&file, "down;", 100000);
    buffer_add_text(&file, "leaf 3\n");
    ck_assert(strcmp(read_saved_text(file.data).stacks, file.data) == 0);
    buffer_free(&file);
}
END_TEST

START_TEST(a_weight_cut_short_by_a_broken_gzip_is_dropped)
{
    /* One stored block, which promises more than follows. */
    static const char file[] = "\x1F\x8B\x08\0\0\0\0\0\0\x03\x01\x40\0\xBF\xFF"
                               "a;b 1\r\na;c 12";
    assert_damaged(read_saved(bytes_of(file, sizeof file - 1), (struct reading_options){ 0 }),
                   "a;b 1\n", "line 2: ");
}
END_TEST

Suite *folded_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("folded", &tests);
    tcase_add_test(tests, equal_stacks_add_up_in_any_order);
    tcase_add_test(tests, shared_starts_never_change_a_stack);
    tcase_add_test(tests, the_weight_follows_the_last_space);
    tcase_add_test(tests, padding_is_no_part_of_a_name);
    tcase_add_test(tests, two_counts_are_two_sources);
    tcase_add_test(tests, a_differential_file_that_was_cut_stays_one);
    tcase_add_loop_test(tests, a_name_that_ends_in_a_number_is_no_count, 0,
                        (int)COUNT_OF(numbered_names));
    tcase_add_test(tests, nul_bytes_take_the_lines_that_they_touch);
    tcase_add_test(tests, process_and_thread_frames_fill_the_lists);
    tcase_add_test(tests, a_stray_line_is_skipped_by_number);
    tcase_add_test(tests, a_comma_in_a_weight_is_never_guessed_at);
    tcase_add_test(tests, a_line_longer_than_the_head_is_read);
    tcase_add_test(tests, a_weight_cut_short_by_a_broken_gzip_is_dropped);
    return suite;
}
