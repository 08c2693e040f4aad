#include "tests/support/pack.h"
#include "tests/support/reading.h"

static const char *const strangers[] = {
    "Dear reader;\nthis is prose, written in 2024\nand it goes on.\n",
    "Chapter 1\nIt was a dark night.\n",
    "Chapter 1 Introduction:\n    see the notes (below)\n",
    "int main(void)\n{\n    for (i=0;i<n;i++) x = 1\n    return 0;\n}\n",
    "2026-01-02 10:00:00 job;step done in 12\n2026-01-02 10:00:01 job;step done in 7\n",
    "INFO started worker 5\nINFO stopped worker 5\n",
    "[10:00:00] retry(x) 1\n[10:00:01] retry(x) 2\n",
    "name;count\napple;3\npear;4\n",
    "1 2\n3 4\n",
    "# Title\n\nSome text.\n",
    "\n\n\n",
    "{'name':'package','version':'1.0.0','samples':[1,2],'nodes':[{'id':1}]}",
    "{'$schema':'http://json-schema.org/draft-07/schema#','profiles':[{'name':'dev'}]}",
    "[{'name':'lake','ph':7.1},{'name':'rain','ph':5.6}]",
    "[1,2,3]",
    "<?xml version='1.0'?>\n<project><StackSource/></project>\n",
    "<html><body>a;b 1</body></html>",
};

START_TEST(a_file_of_no_known_format_gets_no_bid)
{
    struct reading reading = read_quoted(strangers[_i]);
    ck_assert_str_eq(reading.format, "");
    assert_contains(reading.error, "known format");
}
END_TEST

START_TEST(random_bytes_get_no_bid)
{
    uint64_t seed = 2;
    uint8_t file[300];
    for (int round = 0; round < 1000; round++) {
        for (size_t i = 0; i < sizeof file; i++)
            file[i] = (uint8_t)random_below(&seed, 256);
        ck_assert_str_eq(
            read_saved(bytes_of(file, sizeof file), (struct reading_options){ 0 }).format, "");
    }
}
END_TEST

static const char *const small_folded_files[] = {
    "main 5", "main 5\nidle 2\n", "Thread (1) 5\n", "?!? 1\n", " 4\n", "load config;read 1\n",
};

START_TEST(the_smallest_folded_files_are_recognised)
{
    ck_assert_str_eq(read_saved_text(small_folded_files[_i]).format, "folded");
}
END_TEST

#define JSON_OF(frame) "{\"StackSource\":{\"Samples\":[{\"Stack\":[\"" frame "\"]}]}}"

static struct reading read_zip_of(const char *first, const char *second)
{
    struct packed_file files[] = { { "first", bytes_of_text(first) },
                                   { "second", bytes_of_text(second) } };
    struct buffer zip = pack_files(PACK_ZIP, files, COUNT_OF(files));
    struct reading reading = read_saved(buffer_bytes(&zip), (struct reading_options){ 0 });
    buffer_free(&zip);
    return reading;
}

START_TEST(a_second_trace_in_an_archive_is_told_but_not_a_log)
{
    assert_contains(
        read_zip_of("a;b 1\n", "a;c 2\n").warnings,
        "file: first: only this trace was read, and not 1 other in the archive (second)");
    assert_contains(read_zip_of("[{\"ph\":\"X\",\"pid\":1}]", JSON_OF("a")).warnings, "(first)");
    assert_whole(read_zip_of("retries 3\n", JSON_OF("a")), "a 1\n");
}
END_TEST

Suite *recognition_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("recognition", &tests);
    tcase_add_loop_test(tests, a_file_of_no_known_format_gets_no_bid, 0, (int)COUNT_OF(strangers));
    tcase_add_test(tests, random_bytes_get_no_bid);
    tcase_add_loop_test(tests, the_smallest_folded_files_are_recognised, 0,
                        (int)COUNT_OF(small_folded_files));
    tcase_add_test(tests, a_second_trace_in_an_archive_is_told_but_not_a_log);
    return suite;
}
