#include "tests/support/reading.h"

#define NODES \
    "{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[7]}," \
    "{'id':9,'parent':7,'hitCount':4,'callFrame':{'functionName':'','url':'file:///x/a.js','lineNumber':2}}," \
    "{'id':7,'hitCount':1,'callFrame':{'functionName':'main'}}]"
#define TIMES ",'startTime':1000,'endTime':11000"

START_TEST(a_sample_lasts_until_the_next_or_the_end)
{
    struct reading reading =
        read_quoted(NODES TIMES ",'samples':[7,9,7,9],'timeDeltas':[1000,2000,-500,1500]}");
    assert_whole(reading, "main 3\nmain;(anonymous a.js:3) 6\n");
    ck_assert_str_eq(reading.sources, "stacks:ms");
    ck_assert_str_eq(reading.times, "1 3 4");
}
END_TEST

START_TEST(the_old_layout_nests_its_nodes)
{
    assert_whole(
        read_quoted("{'head':{'functionName':'(root)','children':[{'children':["
                    "{'functionName':'f','id':3,'children':[]}],'functionName':'','id':2}]},"
                    "'startTime':5,'endTime':5.01,'samples':[2,3],'timestamps':[5001000,5004000]}"),
        "(anonymous) 3\n(anonymous);f 6\n");
}
END_TEST

START_TEST(without_times_samples_are_counted)
{
    struct reading reading = read_quoted(NODES "}");
    assert_whole(reading, "main 1\nmain;(anonymous a.js:3) 4\n");
    ck_assert_str_eq(reading.sources, "stacks:samples");
    assert_whole(read_quoted(NODES ",'samples':[7,7]}"), "main 2\n");
}
END_TEST

START_TEST(damage_never_stretches_a_sample)
{
    assert_damaged(read_quoted(NODES TIMES ",'samples':[7,9,9],'timeDeltas':[0,1000,10"),
                   "main 1\n", "truncated");
    assert_damaged(read_quoted(NODES TIMES ",'samples':[7,9,9],'timeDeltas':[0,1000]}"), "main 1\n",
                   "sample 3");
    assert_damaged(read_quoted(NODES TIMES ",'samples':[7,5],'timeDeltas':[0,1000]}"), "main 1\n",
                   "missing");
}
END_TEST

START_TEST(nodes_nest_to_any_depth)
{
    struct buffer file = { 0 };
    buffer_add_text(&file, "{'head':");
    buffer_repeat(&file, "{'functionName':'f','children':[", 100000);
    buffer_add_text(&file, "{'functionName':'g','hitCount':2}");
    buffer_repeat(&file, "]}", 100000);
    buffer_add_char(&file, '}');
    ck_assert_uint_eq(strlen(read_quoted(file.data).stacks), 200000 + strlen("g 2\n"));
    buffer_free(&file);
}
END_TEST

START_TEST(a_last_sample_without_an_end_is_told)
{
    struct reading reading = read_quoted(NODES ",'samples':[7,9],'timeDeltas':[0,1000]}");
    ck_assert_str_eq(reading.stacks, "main 1\n");
    assert_contains(reading.warnings, "the last sample has no length");
}
END_TEST

START_TEST(a_value_of_the_wrong_kind_shifts_no_other)
{
    assert_damaged(read_quoted(NODES TIMES ",'samples':[[],7,[]],'timeDeltas':[0,1000,2000]}"),
                   "main 2\n", "missing");
}
END_TEST

Suite *cpuprofile_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("cpuprofile", &tests);
    tcase_add_test(tests, a_sample_lasts_until_the_next_or_the_end);
    tcase_add_test(tests, the_old_layout_nests_its_nodes);
    tcase_add_test(tests, without_times_samples_are_counted);
    tcase_add_test(tests, damage_never_stretches_a_sample);
    tcase_add_test(tests, nodes_nest_to_any_depth);
    tcase_add_test(tests, a_last_sample_without_an_end_is_told);
    tcase_add_test(tests, a_value_of_the_wrong_kind_shifts_no_other);
    return suite;
}
