#include "tests/support/reading.h"

static struct reading read_source(const char *content)
{
    return read_quoted(
        test_format("<StackWindow><StackSource>\n%s</StackSource></StackWindow>", content));
}

#define FRAMES \
    "<Frames><Frame ID='4'>c:\\app\\shop!Cart.Total(a/b)</Frame><Frame ID='9'>main &amp; co </Frame>" \
    "</Frames>\n"

START_TEST(numbered_stacks_resolve_in_any_order)
{
    struct reading reading = read_source(
        "<Samples><Sample Time='2.5' StackID='7' Metric='0.25'/><Sample Time='4' StackID='80'/>"
        "<Sample Time='5' StackID='-1'/></Samples>"
        "<Stacks><Stack ID='7' CallerID='80' FrameID='4'/><Stack ID='80' CallerID='-1' FrameID='9'/>"
        "</Stacks>" FRAMES);
    assert_whole(reading, " 1\nmain & co  1\nmain & co ;shop!Cart.Total(a/b) 0.25\n");
    ck_assert_str_eq(reading.sources, "stacks:metric");
    ck_assert_double_eq(reading.duration_ms, 5);
}
END_TEST

START_TEST(a_sample_may_hold_its_frames_leaf_first)
{
    assert_whole(
        read_quoted("<StackSource><Samples><Sample Metric='2'>\n  /lib/a!leaf\r\n\n  root\n"
                    "</Sample></Samples></StackSource>"),
        "root;a!leaf 2\n");
}
END_TEST

START_TEST(window_state_is_not_read_as_samples)
{
    assert_whole(
        read_quoted("<StackWindow><StackSource><Samples><Sample>a</Sample></Samples>"
                    "</StackSource><Gui><Notes><Sample>b</Sample></Notes></Gui></StackWindow>"),
        "a 1\n");
}
END_TEST

START_TEST(loops_and_missing_records_lose_only_their_samples)
{
    assert_damaged(
        read_source(FRAMES "<Stacks><Stack ID='0' CallerID='-1' FrameID='9'/>"
                           "<Stack ID='1' CallerID='2' FrameID='9'/>"
                           "<Stack ID='2' CallerID='1' FrameID='9'/>"
                           "<Stack ID='3' CallerID='0' FrameID='5'/></Stacks>"
                           "<Samples><Sample StackID='0'/><Sample StackID='1'/>"
                           "<Sample StackID='2'/><Sample StackID='3'/><Sample StackID='4'/>"
                           "</Samples>"),
        "main & co  1\n", "sample 2 has a missing frame or caller, or a loop; it and 3 more");
}
END_TEST

START_TEST(a_bad_number_is_named)
{
    assert_contains(read_source("<Samples><Sample Metric='1,5'>a</Sample></Samples>").error,
                    "line 2: Metric=\"1,5\" is not a number (a comma is ambiguous");
    assert_contains(read_source("<Samples><Sample StackID='1.5'/></Samples>").error,
                    "StackID is not a whole number");
}
END_TEST

START_TEST(cut_xml_keeps_whole_samples)
{
    assert_damaged(
        read_quoted("<StackWindow><StackSource><Samples>\n<Sample>a</Sample>\n<Sample>b"), "a 1\n",
        "truncated");
    assert_contains(read_source("").error, "no samples");
    assert_contains(read_quoted("<!DOCTYPE StackWindow []><StackWindow/>").error, "DOCTYPE");
}
END_TEST

START_TEST(json_takes_numbers_or_strings)
{
    struct reading reading =
        read_quoted("{'StackSource':{'Samples':[{'Time':'1.5','Stack':['/x/m!leaf','root']},"
                    "{'Stack':['root'],'Metric':'0.5','Time':3}]}}");
    assert_whole(reading, "root 0.5\nroot;m!leaf 1\n");
    ck_assert_str_eq(reading.times, "1.5 3");
}
END_TEST

START_TEST(damaged_json_keeps_whole_samples)
{
    assert_damaged(
        read_quoted("{'StackSource':{'Samples':[{'Stack':['a']},\n{'Stack':['b'],'Metric':1"),
        "a 1\n", "line 2, byte 69: the JSON is truncated");
    assert_damaged(read_quoted("{'StackSource':{'Samples':[{'Stack':['a']},{'Metric':'1,5'}]}}"),
                   "a 1\n", "sample 2 is not a number");
}
END_TEST

static const char *const misshapen_samples[] = { "5", "{'Stack':['b',7,'c']}", "{'Stack':'b'}" };

START_TEST(a_json_value_of_the_wrong_kind_is_told)
{
    const char *file =
        test_format("{'StackSource':{'Samples':[%s,{'Stack':['a']}]}}", misshapen_samples[_i]);
    assert_damaged(read_quoted(file), "a 1\n", "it was skipped");
}
END_TEST

Suite *perfview_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("perfview", &tests);
    tcase_add_test(tests, numbered_stacks_resolve_in_any_order);
    tcase_add_test(tests, a_sample_may_hold_its_frames_leaf_first);
    tcase_add_test(tests, window_state_is_not_read_as_samples);
    tcase_add_test(tests, loops_and_missing_records_lose_only_their_samples);
    tcase_add_test(tests, a_bad_number_is_named);
    tcase_add_test(tests, cut_xml_keeps_whole_samples);
    tcase_add_test(tests, json_takes_numbers_or_strings);
    tcase_add_test(tests, damaged_json_keeps_whole_samples);
    tcase_add_loop_test(tests, a_json_value_of_the_wrong_kind_is_told, 0,
                        (int)COUNT_OF(misshapen_samples));
    return suite;
}
