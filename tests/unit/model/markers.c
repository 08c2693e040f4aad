#include "model/frames.h"
#include "tests/support/support.h"

static struct frame parsed(struct frames *frames, const char *name)
{
    return frames_get(frames, frames_add_name(frames, bytes_of_text(name), false));
}

START_TEST(a_saved_marker_reads_back_as_the_same_frame)
{
    struct frames frames = { 0 };
    struct frame made = marker_frame((enum marker)_i);
    struct buffer name = { 0 };

    buffer_format(&name, "%s%s", made.name, _i == MARKER_ACCESS_VIOLATION ? "(ADDR=10)" : "");
    struct frame read = parsed(&frames, buffer_text(&name));
    /* PerfView's format has one name for each of these and the marker that it refines. */
    ck_assert_int_eq(read.marker, _i == MARKER_UNRECORDED     ? MARKER_BROKEN
                                  : _i == MARKER_STALLED_TIME ? MARKER_CPU_TIME
                                  : _i == MARKER_STARTUP_TIME || _i == MARKER_NATIVE_WORK ||
                                          _i == MARKER_NATIVE_WAIT
                                      ? MARKER_UNMANAGED_TIME
                                      : _i);
    ck_assert_int_eq(read.kind, made.kind);
    ck_assert_str_eq(read.stem, made.stem);
    buffer_free(&name);
    frames_free(&frames);
}
END_TEST

static const char *const stems[][2] = {
    { "Activity Request(/#4412/1/2/)", "Activity Request" },
    { "Activity Request(/#4412/1/2/,/url=/items(2))", "Activity Request(/url=/items(2))" },
    { "Activity Job(0123abcd-0000-1111-2222-333344445555)", "Activity Job" },
    { "Activity Job(nightly)", "" },
    { "Activity ", "" },
    { "READIED BY TID(7) my (old) app (-1) CPU Wait < 1ms IdleCPUs 3", "READIED BY my (old) app" },
    { "READIED BY TID(7)  (12) CPU Wait < 1ms IdleCPUs 3", "READIED BY " },
    { "READIED BY TID(7) app (12)", "READIED BY app" },
    { "READIED BY TID(7)", "" },
    { "READIED BY TID(7) CPU Wait", "" },
    { "EventData TaskID 1,024", "EventData TaskID" },
    { "EventData Size 24", "" },
    { "Process64 app (4) Args: --key secret", "Process64 app (4)" },
    { "app!0x7ff6a0", "app!?" },
    { "app!0x7ff6a0 (READIED_BY)", "app!? (READIED_BY)" },
    { "app!0xygen", "" },
};

START_TEST(a_stem_lacks_what_differs_from_run_to_run)
{
    struct frames frames = { 0 };

    ck_assert_str_eq(parsed(&frames, stems[_i][0]).stem, stems[_i][1]);
    frames_free(&frames);
}
END_TEST

START_TEST(a_saved_waker_keeps_the_facts_of_its_frame)
{
    struct frames frames = { 0 };
    struct frame code = parsed(&frames, "a!Gate::Open");

    ck_assert(!code.is_waker && code.has_colons);
    ck_assert_uint_eq(frames_add_waker(&frames, code),
                      frames_add_name(&frames, bytes_of_text("a!Gate::Open (READIED_BY)"), false));
    struct frame native = parsed(&frames, "ntdll!? (READIED_BY)");
    ck_assert(native.is_waker && native.kind == FRAME_NATIVE);
    frames_free(&frames);
}
END_TEST

START_TEST(a_stand_in_is_no_name)
{
    struct frames frames = { 0 };

    ck_assert(parsed(&frames, "[unknown]").is_unnamed);
    ck_assert(parsed(&frames, "Process64 Process(9) (9)").is_unnamed);
    ck_assert(!parsed(&frames, "Parser.unknown").is_unnamed);
    ck_assert(!parsed(&frames, "Process64 app (9)").is_unnamed);
    frames_free(&frames);
}
END_TEST

START_TEST(a_label_may_be_a_marker_but_never_a_kind_of_time)
{
    struct frames frames = { 0 };

    ck_assert_int_eq(frames_marker(&frames, frames_add_label(&frames, "GC Gen 2")),
                     MARKER_GC_GENERATION);
    ck_assert_int_eq(frames_marker(&frames, frames_add_label(&frames, "CPU_TIME")), MARKER_LABEL);
    frames_free(&frames);
}
END_TEST

Suite *markers_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("markers", &tests);
    tcase_add_loop_test(tests, a_saved_marker_reads_back_as_the_same_frame, MARKER_CPU_TIME,
                        MARKER_ROOT);
    tcase_add_loop_test(tests, a_stem_lacks_what_differs_from_run_to_run, 0, COUNT_OF(stems));
    tcase_add_test(tests, a_saved_waker_keeps_the_facts_of_its_frame);
    tcase_add_test(tests, a_stand_in_is_no_name);
    tcase_add_test(tests, a_label_may_be_a_marker_but_never_a_kind_of_time);
    return suite;
}
