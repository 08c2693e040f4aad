#include "tests/support/reading.h"

#include <stdlib.h>

#define FRAMES "'shared':{'frames':[{'name':'a'},{'name':'b'},{'name':'c'}]}"

static struct reading read_profiles(const char *profiles)
{
    return read_quoted(test_format("{'profiles':[%s]," FRAMES "}", profiles));
}

/* From "O0@1 C0@5". */
static struct reading read_events(const char *events)
{
    struct buffer list = { 0 };
    for (char *at = arena_text(test_arena(), events); *at; at += *at == ' ') {
        buffer_format(&list, "%s{'type':'%c','frame':%c,", list.size ? "," : "", at[0], at[1]);
        buffer_format(&list, "'at':%g}", strtod(at + 3, &at));
    }
    const char *profile =
        test_format("{'events':[%s],'unit':'milliseconds','endValue':20}", list.data);
    buffer_free(&list);
    return read_profiles(profile);
}

START_TEST(profiles_add_up_by_unit)
{
    struct reading reading =
        read_profiles("{'name':'one','samples':[[0,1],[0]],'weights':[1,2],'unit':'seconds'},"
                      "{'name':'two','weights':[500],'unit':'microseconds','samples':[[0,1]]},"
                      "{'name':'heap','unit':'bytes','samples':[[2]]}");
    assert_whole(reading, "a 2000\na;b 1000.5\n");
    ck_assert_str_eq(reading.sources, "stacks:ms bytes:bytes");
    ck_assert_str_eq(reading.threads, "one(1) two(2) heap(3)");
    ck_assert_str_eq(reading.times, "");
}
END_TEST

static const struct {
    const char *events, *stacks;
} orders[] = {
    { "O0@1 O1@2 C1@5 O0@5 C0@6 C0@9", "a 4\na;a 1\na;b 3\n" },
    { "O0@0 O1@1 C0@3 C1@3 O2@3 C2@4", "a 1\na;b 2\nc 1\n" },
    { "O0@0 O1@1 O2@2 C1@2 C2@6 C0@6", "a 1\na;b 1\na;c 4\n" },
    { "O0@0 O1@5 C1@4 C0@7", "a 7\n" },
};

START_TEST(events_out_of_order_lose_no_time)
{
    assert_whole(read_events(orders[_i].events), orders[_i].stacks);
}
END_TEST

START_TEST(events_give_times_from_the_first)
{
    struct reading reading = read_events("O0@10 O1@12 C1@15 C0@16");
    ck_assert_str_eq(reading.times, "0 2 5");
    ck_assert_double_eq(reading.duration_ms, 6);
}
END_TEST

#define IN_ORDER "{'unit':'milliseconds','samples':[[0],[1],[0]],"

static const struct {
    const char *profiles, *times;
} sampled[] = {
    { IN_ORDER "'weights':[1,2,4],'startValue':100}", "0 1 3" },
    { IN_ORDER "'weights':[1,2,4]}," IN_ORDER "'weights':[2,2,1],'startValue':2}", "0 1 3 2 4 6" },
    { IN_ORDER "'weights':[1,2,4]}," IN_ORDER "'weights':[1,1,1]}", "" },
    { IN_ORDER "'weights':[1,-2,4]}", "" },
    { "{'unit':'milliseconds','samples':[[0],[1],[2]],'weights':[1,2,4]}", "" },
    { "{'unit':'bytes','samples':[[0],[1],[0]],'weights':[1,2,4]}", "" },
};

START_TEST(samples_have_times_only_where_their_order_tells_them)
{
    ck_assert_str_eq(read_profiles(sampled[_i].profiles).times, sampled[_i].times);
}
END_TEST

START_TEST(unpaired_events_are_told)
{
    struct reading reading = read_events("O0@0 O1@5 C1@6");
    ck_assert_str_eq(reading.stacks, "a 19\na;b 1\n");
    assert_contains(reading.warnings, "never closed");
    assert_damaged(read_events("O0@0 C1@1 C0@2"), "a 2\n",
                   "event 2 closes a frame that is not open");
    assert_damaged(read_events("O0@0 X1@1 C0@2"), "a 2\n", "event 2 lacks");
}
END_TEST

START_TEST(bad_samples_are_left_out)
{
    assert_damaged(read_profiles("{'samples':[[0],[0,3],[-1]],'weights':[1,2,3]}"), "a 1\n",
                   "table of frames lacks");
    assert_damaged(read_profiles("{'samples':[[0],[1]],'weights':[5]}"), "a 5\n",
                   "2 samples but 1 weights");
}
END_TEST

START_TEST(a_cut_file_gives_only_samples_with_weight_and_unit)
{
    const char *start = "{" FRAMES ",'profiles':[{'samples':[[0],[1],[2]],";
    assert_damaged(read_quoted(test_format("%s'unit':'none','weights':[7,8,9", start)),
                   "a 7\nb 8\n", "truncated");
    assert_contains(read_quoted(test_format("%s'weights':[7,8,9]", start)).error, "truncated");
    assert_contains(read_quoted(start).error, "truncated");
}
END_TEST

START_TEST(closing_a_deep_stack_from_its_root_is_stopped)
{
    struct buffer file = { 0 };
    buffer_add_text(&file, "{" FRAMES ",'profiles':[{'unit':'none','events':[");
    for (int i = 0; i < 6000; i++)
        buffer_format(&file, "{'type':'%c','frame':%d,'at':%d},", i < 3000 ? 'O' : 'C', i % 3000,
                      i);
    assert_contains(read_quoted(file.data).warnings, "too many frames close before");
    buffer_free(&file);
}
END_TEST

START_TEST(a_value_of_the_wrong_kind_shifts_no_other)
{
    assert_damaged(read_quoted("{'shared':{'frames':[{'name':'a'},null,{'name':'c'},{'name':'d'}]},"
                               "'profiles':[{'samples':[[1],[2]]}]}"),
                   "c 1\n", "table of frames lacks");
    assert_damaged(read_profiles("{'samples':[[0],null,[1],[2]],'weights':[1,2,[],4]}"),
                   "a 1\nc 4\n", "1 more");
    assert_damaged(read_profiles("7,{'samples':[[0]]}"), "a 1\n", "a profile is not an object");
    assert_damaged(read_profiles("{'events':[7]},{'samples':[[0]]}"), "a 1\n", "an event is not");
}
END_TEST

Suite *speedscope_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("speedscope", &tests);
    tcase_add_test(tests, profiles_add_up_by_unit);
    tcase_add_loop_test(tests, events_out_of_order_lose_no_time, 0, (int)COUNT_OF(orders));
    tcase_add_test(tests, events_give_times_from_the_first);
    tcase_add_loop_test(tests, samples_have_times_only_where_their_order_tells_them, 0,
                        (int)COUNT_OF(sampled));
    tcase_add_test(tests, unpaired_events_are_told);
    tcase_add_test(tests, bad_samples_are_left_out);
    tcase_add_test(tests, a_cut_file_gives_only_samples_with_weight_and_unit);
    tcase_add_test(tests, closing_a_deep_stack_from_its_root_is_stopped);
    tcase_add_test(tests, a_value_of_the_wrong_kind_shifts_no_other);
    return suite;
}
