#include "formats/follow.h"
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

enum { ROUNDS = 4 };

/* Writes one more event each time that the reader has caught up. */
struct writer {
    FILE *out;
    struct etl_builder *etl;
    struct nettrace_builder *nettrace;
    unsigned written, seen;
    struct progress progress;
    enum { FINISH, CANCEL, REPLACE } ending;
};

static bool see(void *context, const struct event *event)
{
    struct writer *writer = context;
    if (event->time_ms > 0)
        ck_assert_double_eq(event->time_ms, ++writer->seen);
    return true;
}

static void finish(struct writer *writer)
{
    if (writer->etl)
        etl_finish(writer->etl);
    else if (writer->nettrace)
        nettrace_finish(writer->nettrace);
    writer->etl = NULL;
    writer->nettrace = NULL;
}

static bool write_more(void *context)
{
    struct writer *writer = context;
    ck_assert_uint_eq(writer->seen, writer->written);
    if (writer->written == ROUNDS && writer->ending == FINISH) {
        finish(writer);
    } else if (writer->written == ROUNDS && writer->ending == CANCEL) {
        writer->progress.cancelled = true;
    } else if (writer->written == ROUNDS) {
        scratch_text("growing", "");
    } else if (writer->etl) {
        etl_at(writer->etl, ++writer->written);
        etl_sample(writer->etl, 1, 2);
        etl_flush(writer->etl);
    } else {
        nettrace_at(writer->nettrace, ++writer->written);
        nettrace_sample(writer->nettrace, true, STACK(1));
        nettrace_flush(writer->nettrace);
    }
    return true;
}

START_TEST(events_arrive_as_their_blocks_do)
{
    const char *path = scratch_path("growing");
    struct writer writer = { .out = fopen(path, "wb"), .ending = _i / 2 };
    if (_i % 2) {
        writer.etl = etl_begin((struct etl_options){ .buffer_size = 1024, .out = writer.out });
    } else {
        writer.nettrace = nettrace_begin((struct nettrace_options){ .out = writer.out });
        nettrace_flush(writer.nettrace);
    }

    struct error error = { 0 };
    struct warnings warnings = { 0 };
    struct event_stream *stream = follow_open(path, write_more, &writer.progress, &error);
    ck_assert_msg(stream, "%s", error.message);
    bool has_ended = stream->ops->scan(stream, (struct event_sink){ see, &writer }, &warnings,
                                       &writer.progress, &error);
    ck_assert_uint_eq(writer.seen, ROUNDS);
    ck_assert_int_eq(has_ended, writer.ending != CANCEL);
    ck_assert_int_eq(error.kind, writer.ending == CANCEL ? ERROR_CANCELLED : ERROR_NONE);
    ck_assert_uint_eq(warnings.list.count, writer.ending == REPLACE);
    stream->ops->close(stream);
    warnings_free(&warnings);
    finish(&writer);
    fclose(writer.out);
}
END_TEST

START_TEST(only_what_could_become_a_trace_is_waited_for)
{
    struct progress progress = { .cancelled = true };
    const char *paths[] = { scratch_path("absent"), scratch_text("empty", ""),
                            scratch_text("begun", "Nettr") };
    struct error error = { 0 };
    for (size_t index = 0; index < COUNT_OF(paths); index++) {
        ck_assert_ptr_null(follow_open(paths[index], NULL, &progress, &error));
        ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    }
    ck_assert_ptr_null(follow_open(scratch_text("folded", "main 1\n"), NULL, &progress, &error));
    assert_contains(error.message, "needs a nettrace or an ETL file");
}
END_TEST

Suite *follow_stream_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("follow_stream", &tests);

    tcase_add_loop_test(tests, events_arrive_as_their_blocks_do, 0, 6);
    tcase_add_test(tests, only_what_could_become_a_trace_is_waited_for);
    return suite;
}
