/* Several streams of one process, joined into one nettrace. */
#include "formats/nettrace/splice.h"
#include "io/stream.h"
#include "tests/support/event_log.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

#include <math.h>

enum { MAIN = 0x1000, WORK = 0x2000, LATE = 0x3000, SIZE = 0x100 };
enum { METHOD_LOAD = 143, METHOD_RUNDOWN = 144 };

static struct nettrace_builder *begin(void)
{
    return nettrace_begin((struct nettrace_options){ 0 });
}

static void add_event(struct nettrace_builder *trace, double ms, const char *name,
                      struct addresses stack)
{
    nettrace_at(trace, ms);
    nettrace_event(trace, (struct nettrace_kind){ "Shop", (uint32_t)name[0], .name = name },
                   (struct payload){ 0 }, stack);
}

/* Delivers the stream a few bytes at a time, and frees it. */
static void deliver(struct splice *splice, struct nettrace_builder *trace, size_t step)
{
    struct buffer stream = nettrace_finish(trace);
    struct strand *strand = strand_new();
    for (size_t at = 0; at < stream.size; at += step) {
        buffer_add(strand_input(strand), stream.data + at, MIN(step, stream.size - at));
        ck_assert(splice_take(splice, strand));
    }
    strand_free(strand);
    buffer_free(&stream);
}

static struct buffer written_within(struct splice *splice, double ms, size_t most_bytes,
                                    struct splice_extent *extent)
{
    struct error error;
    struct buffer bytes = { 0 };
    struct file *file = file_temporary(&error);
    ck_assert(splice_write(splice, ms, most_bytes, file, extent, &error));
    struct stream *stream = stream_of_file(file);
    stream_read_all(stream, &bytes, SIZE_MAX);
    stream_close(stream);
    file_close(file);
    return bytes;
}

static struct buffer written(struct splice *splice, double ms, struct splice_extent *extent)
{
    return written_within(splice, ms, SIZE_MAX, extent);
}

static const char *log_of(struct splice *splice, double ms, unsigned parts)
{
    return log_of_file(written(splice, ms, &(struct splice_extent){ 0 }), parts);
}

static void take_rundown(struct splice *splice, uint64_t address, const char *name, bool is_whole)
{
    struct nettrace_builder *trace = begin();
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(address, 8, address, SIZE, "Shop", name, "void  ()"));
    splice_begin_rundown(splice);
    deliver(splice, trace, 1000);
    splice_end_rundown(splice, is_whole);
}

START_TEST(streams_that_number_alike_keep_their_own_events_and_stacks)
{
    struct splice *splice = splice_new();
    struct nettrace_builder *events = begin(), *samples = begin();
    add_event(events, 0, "Order", STACK(WORK, MAIN));
    nettrace_sequence_point(events);
    add_event(events, 9, "Pay", STACK(LATE));
    for (int ms = 4; ms <= 5; ms++) {
        nettrace_at(samples, ms);
        nettrace_sample(samples, true, STACK(MAIN));
    }
    deliver(splice, events, _i ? 1 : 4096);
    deliver(splice, samples, _i ? 1 : 4096);

    ck_assert_str_eq(log_of(splice, INFINITY, LOG_TIME | LOG_NAME | LOG_STACK),
                     "0 Order <2000,1000>\n4 Thread/Sample <1000>\n4 Burst\n"
                     "5 Thread/Sample <1000>\n9 Pay <3000>\n");
    assert_contains(log_of(splice, INFINITY, LOG_NAME | LOG_FIELDS), "Nanoseconds=1000000");
    splice_free(splice);
}
END_TEST

static struct splice *splice_of_seconds(int count)
{
    struct splice *splice = splice_new();
    for (int second = 0; second < count; second++) {
        struct nettrace_builder *trace = begin();
        add_event(trace, 1000.0 * second, "Tick", STACK(MAIN + (uint64_t)second));
        deliver(splice, trace, 4096);
        splice_trim(splice, INFINITY, SIZE_MAX);
    }
    return splice;
}

START_TEST(a_window_is_a_trace_that_starts_at_its_first_event)
{
    struct splice *splice = splice_of_seconds(10);
    struct splice_extent extent;
    ck_assert_str_eq(log_of_file(written(splice, 1500, &extent), LOG_TIME | LOG_STACK),
                     "0 <1008>\n1000 <1009>\n");
    ck_assert(extent.ms == 1000 && !extent.is_all && !extent.is_shortened);
    ck_assert_uint_eq(count_lines(log_of_file(written(splice, INFINITY, &extent), LOG_TIME)), 10);
    ck_assert(extent.ms == 9000 && extent.is_all);
    splice_free(splice);
}
END_TEST

START_TEST(the_oldest_events_go_when_either_limit_is_passed)
{
    struct splice *splice = splice_of_seconds(10);
    struct splice_extent extent;
    splice_trim(splice, 4500, SIZE_MAX);
    ck_assert_uint_eq(count_lines(log_of_file(written(splice, INFINITY, &extent), LOG_TIME)), 5);
    ck_assert(!extent.is_all);
    splice_trim(splice, INFINITY, 200);
    ck_assert_str_eq(log_of(splice, INFINITY, LOG_STACK), "<1009>\n");
    splice_free(splice);
}
END_TEST

START_TEST(a_window_of_too_many_bytes_is_shortened_but_keeps_its_last_samples)
{
    struct splice *splice = splice_of_seconds(10);
    struct splice_extent extent;
    ck_assert_str_eq(log_of_file(written_within(splice, 5000, 1, &extent), LOG_STACK), "<1009>\n");
    ck_assert(extent.is_shortened);

    for (int second = 10; second < 13; second++) {
        struct nettrace_builder *trace = begin();
        add_event(trace, 1000.0 * second, "Tick", NO_STACK);
        if (second < 12)
            nettrace_sample(trace, true, STACK(WORK));
        deliver(splice, trace, 4096);
        splice_trim(splice, INFINITY, SIZE_MAX);
    }
    ck_assert_str_eq(log_of_file(written_within(splice, 5000, 1, &extent), LOG_TIME | LOG_NAME),
                     "0 Tick\n0 Thread/Sample\n1000 Tick\n");
    ck_assert(extent.is_shortened && extent.ms == 1000);
    splice_free(splice);
}
END_TEST

START_TEST(a_rundown_is_needed_only_when_many_stacks_lack_a_name)
{
    struct splice *splice = splice_new();
    take_rundown(splice, MAIN, "Main", true);
    for (int turn = 0; turn < 4; turn++) {
        struct nettrace_builder *trace = begin();
        for (uint64_t i = 0; turn == 0 && i < 250; i++)
            add_event(trace, 0, "Order", STACK(MAIN + 1 + i));
        add_event(trace, turn, "Order", STACK(LATE));
        deliver(splice, trace, 4096);
        ck_assert(splice_wants_rundown(splice));
        ck_assert_int_eq(splice_needs_rundown(splice), turn >= 2);
    }
    splice_free(splice);
}
END_TEST

START_TEST(a_load_still_names_its_method_once_it_has_left_the_window)
{
    struct splice *splice = splice_new();
    struct nettrace_builder *early = begin(), *late = begin();
    nettrace_clr(early, METHOD_LOAD, 1, CLR_METHOD(1, 8, WORK, SIZE, "Shop", "Work", "void  ()"),
                 NO_STACK);
    deliver(splice, early, 4096);
    splice_trim(splice, INFINITY, SIZE_MAX);
    add_event(late, 5000, "Order", STACK(WORK));
    deliver(splice, late, 4096);

    const char *log = log_of(splice, 1000, LOG_PROVIDER | LOG_FIELDS);
    ck_assert_uint_eq(count_lines(log), 2);
    assert_contains(log, "Rundown");
    assert_contains(log, "Work");
    splice_free(splice);
}
END_TEST

START_TEST(a_whole_rundown_replaces_the_last_and_is_wanted_once_for_unknown_code)
{
    struct splice *splice = splice_new();
    ck_assert(splice_wants_rundown(splice));
    take_rundown(splice, MAIN, "First", true);
    take_rundown(splice, MAIN, "Second", true);
    take_rundown(splice, MAIN, "Broken", false);
    const char *log = log_of(splice, INFINITY, LOG_FIELDS);
    ck_assert_uint_eq(count_lines(log), 1);
    assert_contains(log, "Second");

    for (int turn = 0; turn < 3; turn++) {
        struct nettrace_builder *trace = begin();
        add_event(trace, turn, "Order", turn ? STACK(LATE, MAIN + 4) : STACK(MAIN + 4));
        deliver(splice, trace, 4096);
        ck_assert_int_eq(splice_wants_rundown(splice), turn == 1);
        take_rundown(splice, MAIN, "Main", true);
    }
    splice_free(splice);
}
END_TEST

START_TEST(lost_events_are_counted_while_their_time_is_shown)
{
    struct splice *splice = splice_new();
    struct nettrace_builder *lossy = begin(), *later = begin();
    add_event(lossy, 0, "Order", NO_STACK);
    nettrace_lose(lossy, 7);
    add_event(lossy, 1, "Order", NO_STACK);
    deliver(splice, lossy, 4096);
    splice_trim(splice, INFINITY, SIZE_MAX);
    add_event(later, 5000, "Order", NO_STACK);
    deliver(splice, later, 4096);

    struct buffer file = written(splice, _i ? 1000 : INFINITY, &(struct splice_extent){ 0 });
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    ck_assert_uint_eq(opened.stream->events_lost, _i ? 0 : 7);
    close_events(&opened);
    buffer_free(&file);
    splice_free(splice);
}
END_TEST

Suite *splice_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("splice", &tests);
    tcase_add_loop_test(tests, streams_that_number_alike_keep_their_own_events_and_stacks, 0, 2);
    tcase_add_test(tests, a_window_is_a_trace_that_starts_at_its_first_event);
    tcase_add_test(tests, the_oldest_events_go_when_either_limit_is_passed);
    tcase_add_test(tests, a_window_of_too_many_bytes_is_shortened_but_keeps_its_last_samples);
    tcase_add_test(tests, a_rundown_is_needed_only_when_many_stacks_lack_a_name);
    tcase_add_test(tests, a_load_still_names_its_method_once_it_has_left_the_window);
    tcase_add_test(tests, a_whole_rundown_replaces_the_last_and_is_wanted_once_for_unknown_code);
    tcase_add_loop_test(tests, lost_events_are_counted_while_their_time_is_shown, 0, 2);
    return suite;
}
