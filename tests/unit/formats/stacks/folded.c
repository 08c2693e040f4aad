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
    tcase_add_test(tests, process_and_thread_frames_fill_the_lists);
    tcase_add_test(tests, a_stray_line_is_skipped_by_number);
    tcase_add_test(tests, a_comma_in_a_weight_is_never_guessed_at);
    tcase_add_test(tests, a_line_longer_than_the_head_is_read);
    tcase_add_test(tests, a_weight_cut_short_by_a_broken_gzip_is_dropped);
    return suite;
}
