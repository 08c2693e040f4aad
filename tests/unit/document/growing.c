/* A document that follows its file. */
#include "tables/table.h"
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/samples.h"
#include "tests/support/stack_query.h"

enum { THROW = 80, METHOD_RUNDOWN = 144, CATCH = 250 };

static struct document *follow(const char *path)
{
    struct error error = { 0 };
    struct document *document = document_follow(path, FOLLOW_TO_VIEW, NULL, &error);
    ck_assert_msg(document, "%s", error.message);
    return document;
}

/* Returns whether the generation rose. */
static bool advance(struct document *document)
{
    struct error error = { 0 };
    uint64_t before = document->generation;
    ck_assert_msg(document_advance(document, NULL, NULL, &error), "%s", error.message);
    return document->generation > before;
}

static const char *stacks_of(struct document *document, const char *options)
{
    struct error error = { 0 };
    struct query query = query_of_line(options);
    struct result *result = query_run(document, &query, NULL, NULL, &error);
    const char *text = result ? folded_of_tree(&result->tree) : test_format("%s", error.message);
    result_free(result);
    return text;
}

struct listing {
    struct table *table;
    struct buffer *text;
};

static bool list_row(void *context, uint64_t row)
{
    const struct listing *listing = context;
    for (size_t i = 0; i < listing->table->layout.column_count; i++) {
        struct arena arena = { 0 };
        struct cell cell = table_cell(listing->table, row, i, &arena);
        buffer_format(listing->text, "%s:%g|", cell.text ? cell.text : "", cell.number);
        arena_free(&arena);
    }
    buffer_add_char(listing->text, '\n');
    return true;
}

/* Spells out every source and every table. */
static const char *content_of(struct document *document)
{
    struct options options = options_of_line("");
    struct table_request request = { document, options.query, .display = options.display };
    struct buffer text = { 0 };
    struct source_listing *sources;
    size_t count =
        document_list_sources(document, (struct event_sources){ 0 }, test_arena(), &sources);
    for (size_t i = 0; i < count; i++)
        buffer_format(&text, "%s\n%s", sources[i].name,
                      stacks_of(document, test_format("--source %s", sources[i].name)));

    for (size_t i = 0; table_type_at(i); i++) {
        struct listing listing = { .text = &text };
        struct error error = { 0 };
        if (table_build(table_type_at(i), &request, &listing.table, NULL, &error))
            table_visit(listing.table, 0, (struct row_visitor){ list_row, &listing }, NULL, &error);
        buffer_format(&text, "%s %s\n", table_type_at(i)->name, error.message);
        table_free(listing.table);
    }
    return test_keep(&text);
}

static const char *content_of_file(const char *path, size_t *warnings)
{
    struct error error = { 0 };
    struct document *document = document_open(path, NULL, NULL, &error);
    ck_assert_msg(document, "%s", error.message);
    *warnings = document->trace.warnings.list.count;
    const char *content = content_of(document);
    document_close(document);
    return content;
}

static const char *const growing_samples[] = { "plain.etl",   "compressed32.etl", "v5.nettrace",
                                               "v6.nettrace", "calls.xml",        "calls.gz" };

static struct buffer sample_named(const char *name)
{
    size_t index = 0;
    while (strcmp(sample_file_at(index)->name, name) != 0)
        index++;
    return sample_file_content(sample_file_at(index));
}

START_TEST(a_file_fed_in_random_pieces_ends_as_if_opened_whole)
{
    uint64_t seed = 1 + (uint64_t)_i;
    struct buffer file = sample_named(growing_samples[(size_t)_i % COUNT_OF(growing_samples)]);
    const char *path = scratch_path("live");
    FILE *out = fopen(path, "wb");
    struct document *document = follow(path);

    for (size_t written = 0; written < file.size;) {
        /* Small pieces at the start cut the header everywhere. */
        size_t size = 1 + random_below(&seed, (uint32_t)(written < 200 ? 16 : file.size / 12));
        ck_assert(!document->has_ended);
        written += fwrite(file.data + written, 1, MIN(size, file.size - written), out);
        fflush(out);
        if (advance(document))
            content_of(document);
        ck_assert_uint_eq(warnings_count(&document->trace.warnings, WARNING_DAMAGE), 0);
    }
    fclose(out);

    size_t warnings;
    ck_assert(document->has_ended);
    ck_assert_uint_gt(document->generation, 1);
    ck_assert_str_eq(content_of(document), content_of_file(path, &warnings));
    ck_assert_uint_eq(document->trace.warnings.list.count, warnings);
    document_close(document);
    buffer_free(&file);
}
END_TEST

/* The writer of a file that a document follows. */
struct live {
    FILE *out;
    struct etl_builder *etl;
    struct nettrace_builder *nettrace;
    struct document *document;
};

static struct live begin_live(bool is_etl)
{
    struct live live = { .out = fopen(scratch_path("live"), "wb") };
    if (is_etl)
        live.etl = etl_begin((struct etl_options){ .buffer_size = 1024, .out = live.out });
    else
        live.nettrace = nettrace_begin((struct nettrace_options){ .out = live.out });
    live.document = follow(scratch_path("live"));
    return live;
}

static void flush(struct live *live)
{
    if (live->etl)
        etl_flush(live->etl);
    else
        nettrace_flush(live->nettrace);
    ck_assert(advance(live->document));
}

static void finish(struct live *live)
{
    if (live->etl)
        etl_finish(live->etl);
    else
        nettrace_finish(live->nettrace);
    fclose(live->out);
    advance(live->document);
    ck_assert(live->document->has_ended);
}

static bool list_time(void *context, const struct event *event)
{
    if (event->time_ms > 0)
        buffer_format(context, "%g ", event->time_ms);
    return true;
}

static const char *times_of(struct document *document, bool only_new)
{
    const struct event_stream_ops *ops = document->events->ops;
    struct buffer text = { 0 };
    struct error error;
    ck_assert((only_new ? ops->scan_new : ops->scan)(document->events,
                                                     (struct event_sink){ list_time, &text },
                                                     &document->trace.warnings, NULL, &error));
    return test_keep(&text);
}

static void sample_at(struct live *live, unsigned ms)
{
    if (live->etl) {
        etl_on_cpu(live->etl, ms % 2);
        etl_at(live->etl, ms);
        etl_sample(live->etl, 1, 2);
    } else {
        nettrace_at(live->nettrace, ms);
        nettrace_sample(live->nettrace, true, STACK(0x1010));
    }
}

START_TEST(new_events_come_by_themselves_and_all_events_in_time_order)
{
    struct live live = begin_live(_i);
    sample_at(&live, 2);
    sample_at(&live, 4);
    flush(&live);
    ck_assert(!advance(live.document));
    sample_at(&live, 3);
    sample_at(&live, 5);
    flush(&live);
    ck_assert_str_eq(times_of(live.document, false), "2 3 4 5 ");
    ck_assert_str_eq(times_of(live.document, true), "3 5 ");
    ck_assert_double_eq(live.document->trace.duration_ms, 5);
    finish(&live);
    document_close(live.document);
}
END_TEST

START_TEST(the_companion_of_an_etl_grows_with_it)
{
    struct live files[2];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        files[i] = (struct live){ .out = fopen(scratch_path(i ? "a.kernel.etl" : "a.etl"), "wb") };
        files[i].etl = etl_begin((struct etl_options){ .buffer_size = 1024, .out = files[i].out });
        sample_at(&files[i], 1 + (unsigned)i);
        etl_flush(files[i].etl);
    }
    struct document *document = files[0].document = files[1].document =
        follow(scratch_path("a.etl"));
    ck_assert(advance(document));
    sample_at(&files[1], 3);
    flush(&files[1]);
    ck_assert_str_eq(times_of(document, true), "3 ");
    etl_finish(files[1].etl);
    fclose(files[1].out);
    finish(&files[0]);
    ck_assert_str_eq(times_of(document, false), "1 2 3 ");
    document_close(document);
}
END_TEST

START_TEST(later_events_name_earlier_stacks_and_settle_earlier_exceptions)
{
    struct live live = begin_live(false);
    const struct trace *trace = &live.document->trace;
    sample_at(&live, 1);
    nettrace_at(live.nettrace, 2);
    nettrace_clr(live.nettrace, THROW, 1, CLR_EXCEPTION("A", "", 0), STACK(0x1010));
    sample_at(&live, 3);
    flush(&live);
    assert_lacks(stacks_of(live.document, ""), "Shop.Main");
    ck_assert_pstr_eq(trace->exceptions.items[0].thrown_frame, NULL);

    nettrace_clr(live.nettrace, CATCH, 0, CLR_CATCH(0, 0, "void [App] Shop::Main()"), NO_STACK);
    nettrace_rundown(live.nettrace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(1, 8, 0x1000, 64, "Shop", "Main", "()"));
    nettrace_as(live.nettrace, 100, 2);
    nettrace_at(live.nettrace, 1);
    nettrace_clr(live.nettrace, THROW, 1, CLR_EXCEPTION("B", "", 0), NO_STACK);
    flush(&live);
    ck_assert(!live.document->has_ended);
    assert_contains(stacks_of(live.document, ""), "Shop.Main");
    ck_assert_uint_eq(trace->exceptions.count, 2);
    ck_assert_str_eq(trace->exceptions.items[0].type, "B");
    ck_assert_pstr_eq(trace->exceptions.items[1].thrown_frame, "Shop.Main");
    ck_assert_int_eq(trace->exceptions.items[1].status, EXCEPTION_CAUGHT);
    finish(&live);
    document_close(live.document);
}
END_TEST

static void profile(struct live *live, uint16_t id, double ms, struct payload payload)
{
    etl_as(live->etl, 9, 1);
    etl_at(live->etl, ms);
    etl_event(live->etl,
              &(struct etl_event){ GUID(0xC6F30827, 0xDD2D, 0x4FEE, 0xAD2E, 0xBBA0CE6CBD8F), id,
                                   .payload = payload });
}

static void enter(struct live *live, unsigned sequence)
{
    profile(live, 1, sequence, PAYLOAD(U64(7), U64(sequence), U32(0)));
    flush(live);
}

START_TEST(a_call_waits_for_those_that_it_overtook_but_not_for_ever)
{
    struct live live = begin_live(true);
    const struct trace *trace = &live.document->trace;
    struct error error;
    profile(&live, 13, 0.5, PAYLOAD(U64(7), WSTR("a"), WSTR("T"), WSTR("m.dll")));
    enter(&live, 1);
    etl_on_cpu(live.etl, 1);
    enter(&live, 3);
    ck_assert_uint_eq(trace->calls->count, 2);
    etl_on_cpu(live.etl, 0);
    enter(&live, 2);
    enter(&live, 6);
    ck_assert_uint_eq(trace->calls->count, 4);
    ck_assert_uint_eq(trace->warnings.list.count, 0);

    if (_i)
        ck_assert(document_advance_last(live.document, NULL, &error));
    while (!_i && !advance(live.document))
        document_wait(live.document, NULL, &error);
    ck_assert_uint_eq(trace->calls->count, 5);
    assert_contains(trace->warnings.list.items[0].message, "1 gap");
    finish(&live);
    document_close(live.document);
}
END_TEST

START_TEST(a_file_that_is_replaced_ends_with_a_warning)
{
    struct live live = begin_live(_i);
    sample_at(&live, 1);
    flush(&live);
    scratch_text("live", "");
    ck_assert(!advance(live.document));
    ck_assert(live.document->has_ended);
    assert_contains(ARRAY_LAST(live.document->trace.warnings.list).message, "shrank");
    finish(&live);
    document_close(live.document);
}
END_TEST

START_TEST(only_what_could_become_a_trace_is_waited_for)
{
    static const char *const starts[] = { "", "Nettr", "\x1F\x8B", "<?xml version", "<Root>" };
    static const char *const others[] = { "main 1\n", "<html><body>" };
    struct progress progress = { .cancelled = true };
    struct error error = { 0 };
    ck_assert_ptr_null(document_follow(scratch_path("absent"), FOLLOW_TO_VIEW, &progress, &error));
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct document *document = follow(scratch_text("begun", starts[i]));
        ck_assert(!advance(document));
        document_close(document);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct document *document = follow(scratch_text("other", others[i]));
        ck_assert(!document_advance(document, NULL, NULL, &error));
        assert_contains(error.message, "--follow needs");
        document_close(document);
    }
}
END_TEST

START_TEST(a_malformed_export_ends_where_a_cut_one_is_waited_for)
{
    const char *start = "<Root><Methods/><Frames><MethodFrame FunctionID='1' Sequence='1'/>";
    struct document *document =
        follow(scratch_text("x", test_format("%s%s", start, _i ? "</a> " : "")));
    ck_assert(advance(document));
    ck_assert_uint_eq(document->trace.event_count, 1);
    ck_assert_int_eq(document->has_ended, _i);
    ck_assert_uint_eq(warnings_count(&document->trace.warnings, WARNING_DAMAGE), (size_t)_i);
    document_close(document);
}
END_TEST

START_TEST(an_export_is_read_once_and_the_calls_on_screen_stay_as_they_are)
{
    const char *path = scratch_text("x", "<Root><Methods/><Frames><RootFrame ThreadId='1'>"
                                         "<?exception ThreadId='1' ThrownFrame='2'?>"
                                         "<MethodFrame FunctionID='1' Sequence='1'><Meth");
    struct document *document = follow(path);
    ck_assert(advance(document));
    const struct calls *drawn = document->trace.calls;

    /* A second reading would stumble over this. */
    FILE *out = fopen(path, "r+b");
    fseek(out, 30, SEEK_SET);
    fputs("<<", out);
    fseek(out, 0, SEEK_END);
    fputs("odFrame FunctionID='1' Sequence='2'/></MethodFrame></RootFrame></Frames></Root>", out);
    fclose(out);
    ck_assert(advance(document) && document->has_ended);
    ck_assert_uint_eq(warnings_count(&document->trace.warnings, WARNING_DAMAGE), 0);
    ck_assert_uint_eq(drawn->count, 2);
    ck_assert_uint_eq(document->trace.calls->parent[2], 1);
    ck_assert_uint_eq(document->trace.exceptions.count, 1);
    ck_assert_uint_eq(document->trace.exceptions.items[0].thrown_call, 2);
    document_close(document);
}
END_TEST

START_TEST(an_export_in_utf16_may_stop_inside_a_character)
{
    const char *text = "<Root><Methods/><Frames><MethodFrame FunctionID='1' Sequence='1'/>"
                       "</Frames></Root>";
    const char *path = scratch_text("x", "\xFF\xFE");
    FILE *out = fopen(path, "ab");
    struct document *document = follow(path);
    for (size_t i = 0; i < 2 * strlen(text); i++) {
        ck_assert(!document->has_ended);
        fputc(i % 2 ? 0 : text[i / 2], out);
        fflush(out);
        if (i > 40)
            advance(document);
    }
    fclose(out);
    ck_assert(document->has_ended);
    ck_assert_uint_eq(document->trace.event_count, 1);
    document_close(document);
}
END_TEST

Suite *growing_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("growing", &tests);

    tcase_add_loop_test(tests, a_file_fed_in_random_pieces_ends_as_if_opened_whole, 0,
                        4 * COUNT_OF(growing_samples));
    tcase_add_loop_test(tests, new_events_come_by_themselves_and_all_events_in_time_order, 0, 2);
    tcase_add_test(tests, the_companion_of_an_etl_grows_with_it);
    tcase_add_test(tests, later_events_name_earlier_stacks_and_settle_earlier_exceptions);
    tcase_add_loop_test(tests, a_call_waits_for_those_that_it_overtook_but_not_for_ever, 0, 2);
    tcase_add_loop_test(tests, a_file_that_is_replaced_ends_with_a_warning, 0, 2);
    tcase_add_test(tests, only_what_could_become_a_trace_is_waited_for);
    tcase_add_loop_test(tests, a_malformed_export_ends_where_a_cut_one_is_waited_for, 0, 2);
    tcase_add_test(tests, an_export_is_read_once_and_the_calls_on_screen_stay_as_they_are);
    tcase_add_test(tests, an_export_in_utf16_may_stop_inside_a_character);
    return suite;
}
