#include "tests/support/reading.h"

#define NODE(name, size) \
    "{'callFrame':{'functionName':'" name "'},'selfSize':" #size ",'children':["

START_TEST(each_node_weighs_the_bytes_that_it_allocated)
{
    struct reading reading = read_quoted("{'head':" NODE("(root)", 0) NODE("load", 64) NODE(
        "push", 32) "]}]}," NODE("idle", 0) "]}]},'samples':[{'size':64,'nodeId':2}]}");
    assert_whole(reading, "load 64\nload;push 32\n");
    ck_assert_str_eq(reading.format, "heapprofile");
    ck_assert_str_eq(reading.sources, "stacks:bytes");
}
END_TEST

START_TEST(a_cut_keeps_the_nodes_whose_callers_are_known)
{
    assert_damaged(read_quoted("{'head':" NODE("(root)", 0) NODE("load", 64) NODE("push", 32)),
                   "load 64\nload;push 32\n", "truncated");
    assert_contains(read_quoted("{'head':{'children':[" NODE("push", 32) "]}").error, "truncated");
}
END_TEST

Suite *heapprofile_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("heapprofile", &tests);
    tcase_add_test(tests, each_node_weighs_the_bytes_that_it_allocated);
    tcase_add_test(tests, a_cut_keeps_the_nodes_whose_callers_are_known);
    return suite;
}
