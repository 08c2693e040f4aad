#include "formats/nettrace/merge.h"
#include "tests/support/event_log.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

#define SIZED(text) VARINT(sizeof(text) - 1), RAW(text, sizeof(text) - 1)

enum {
    EVENTS = 2,
    METADATA = 3,
    SEQUENCE_POINT = 4,
    STACKS = 5,
    THREADS = 6,
    REMOVED = 7,
    LABELS = 8
};

/* Both versions, with both kinds of row. */
enum { VARIANTS = 4 };

static struct nettrace_options variant(int index)
{
    return (struct nettrace_options){ .version = 5 + index % 2, .uncompressed_rows = index / 2 };
}

static void tick(struct nettrace_builder *trace, double ms, uint64_t tid, struct addresses stack)
{
    nettrace_at(trace, ms);
    nettrace_as(trace, 100, tid);
    nettrace_event(trace, (struct nettrace_kind){ "Shop", 1, "Tick", .fields = "At:f64" },
                   PAYLOAD(F64(ms)), stack);
}

START_TEST(threads_are_merged_by_time_across_blocks)
{
    struct nettrace_builder *trace = nettrace_begin(variant(_i));
    tick(trace, 2, 1, STACK(0xA, 0xB));
    tick(trace, 5, 1, NO_STACK);
    tick(trace, 2, 2, STACK(0xC));
    nettrace_flush(trace);
    tick(trace, 1, 3, STACK(0xA, 0xB));
    nettrace_sequence_point(trace);
    nettrace_on_cpu(trace, 3);
    tick(trace, 6, 1, STACK(0xD));
    ck_assert_str_eq(log_of_file(nettrace_finish(trace), LOG_TIME | LOG_PLACE | LOG_STACK),
                     "1 100/3@0 <a,b>\n2 100/1@0 <a,b>\n2 100/2@0 <c>\n5 100/1@0\n6 100/1@3 <d>\n");
}
END_TEST

/* From a few long runs in a block to one run for each row. */
START_TEST(runs_of_any_length_come_out_in_order)
{
    enum { COUNT = 3000 };
    unsigned threads = (unsigned[]){ 3, 20, COUNT }[_i];
    struct nettrace_builder *trace =
        nettrace_begin((struct nettrace_options){ .block_size = 20000 });
    for (unsigned thread = threads; thread-- > 0;)
        for (unsigned ms = thread; ms < COUNT; ms += threads)
            tick(trace, ms, thread, STACK(ms + 1));
    struct buffer expected = { 0 };
    for (unsigned ms = 0; ms < COUNT; ms++)
        buffer_format(&expected, "%u At=%u<%x>\n", ms, ms, ms + 1);
    const char *log = log_of_file(nettrace_finish(trace), LOG_TIME | LOG_FIELDS | LOG_STACK);
    ck_assert(strcmp(log, buffer_text(&expected)) == 0);
    buffer_free(&expected);
}
END_TEST

START_TEST(metadata_gives_names_and_fields)
{
    struct nettrace_builder *trace = nettrace_begin(variant(_i));
    nettrace_event(trace,
                   (struct nettrace_kind){ "Shop", 1, "RequestStart",
                                           .fields = "Url:string Ok:bool Grade:char N:i16" },
                   PAYLOAD(WSTR("/é \"😀\""), U32(1), U16('A'), U16(-2)), NO_STACK);
    nettrace_event(trace,
                   (struct nettrace_kind){ "Shop", 2, "Note", 0, 9, "Ids:u32[] Tags:string[]" },
                   PAYLOAD(U16(2), U32(7), U32(8), U16(1), WSTR("x")), NO_STACK);
    nettrace_event(trace, (struct nettrace_kind){ "Shop", 3, "Odd", .opcode = 24 }, PAYLOAD(U8(1)),
                   NO_STACK);
    nettrace_clr(trace, 35, 0, PAYLOAD(U32(1), U16(0)), NO_STACK);
    nettrace_clr(trace, 999, 0, NO_PAYLOAD, NO_STACK);
    ck_assert_str_eq(
        log_of_file(nettrace_finish(trace), LOG_NAME | LOG_JSON),
        "Request/Start {\"Url\":\"/é \\\"😀\\\"\",\"Ok\":true,\"Grade\":\"A\",\"N\":-2}\n"
        "Note/Send {\"Ids\":[7,8],\"Tags\":[\"x\"]}\n"
        "Odd/24 {\"Undecoded\":\"01\"}\n"
        "GC/Triggered {\"Reason\":\"Induced\",\"ClrInstanceID\":0}\n"
        "EventID(999) {}\n");
}
END_TEST

START_TEST(a_struct_without_a_name_gives_its_members)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    nettrace_raw_block(trace, "MetadataBlock", METADATA,
                       PAYLOAD(U16(20), U16(1), ZEROS(16), U8(0x80), VARINT(0), VARINT(74), U32(1),
                               WSTR("P"), U32(5), WSTR("E"), U64(0), U32(0), U32(4), U32(1), U32(1),
                               U32(1), U32(1), U32(1), U32(9), WSTR("x"), WSTR("At"), WSTR(""),
                               ZEROS(6)));
    nettrace_raw_block(
        trace, "EventBlock", EVENTS,
        PAYLOAD(U16(20), U16(1), ZEROS(16), U8(0x81), VARINT(1), VARINT(0), VARINT(4), U32(3)));
    ck_assert_str_eq(log_of_file(nettrace_finish(trace), LOG_NAME | LOG_FIELDS), "E At={x=3}\n");
}
END_TEST

/* A version 6 block of one event of metadata 1 on thread index 0. */
static void raw_event(struct nettrace_builder *trace, uint32_t stack, uint32_t label,
                      struct payload payload)
{
    struct buffer bytes = { 0 };
    put_payload(&bytes, payload, 8);
    nettrace_raw_block(trace, "", EVENTS,
                       PAYLOAD(U16(20), U16(1), ZEROS(16), U8(0x99), VARINT(1), VARINT(stack),
                               VARINT(0), VARINT(label), VARINT(bytes.size),
                               RAW(bytes.data, bytes.size)));
    buffer_free(&bytes);
}

static void raw_metadata(struct nettrace_builder *trace, struct payload fields)
{
    struct buffer row = { 0 };
    put_payload(&row, PAYLOAD(VARINT(1), SIZED("P"), VARINT(5), SIZED("Work")), 8);
    put_payload(&row, fields, 8);
    put_payload(&row,
                PAYLOAD(U16(34), U8(3), U64(1), U8(4), SIZED("m"), U8(6), SIZED("k"), SIZED("v"),
                        U8(7), ZEROS(16)),
                8);
    nettrace_raw_block(trace, "", METADATA,
                       PAYLOAD(U16(0), U16(row.size), RAW(row.data, row.size)));
    buffer_free(&row);
}

START_TEST(version_6_has_more_types)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .version = 6 });
    raw_metadata(trace,
                 PAYLOAD(U16(7), U16(3), SIZED("a"), U8(20), U16(4), SIZED("b"), U8(19), U8(23),
                         U16(6), SIZED("c"), U8(22), U8(6), U16(2), U16(5), SIZED("d"), U8(19),
                         U8(19), U8(6), U16(4), SIZED("e"), U8(24), U8(6), U16(4), SIZED("f"),
                         U8(25), U8(20), U16(3), SIZED("g"), U8(26)));
    raw_event(trace, 0, 0,
              PAYLOAD(VARINT(5), COUNTED("hi"), U8(1), U8(2), U16(1), U16(2), U8(3), U8(4), U16(5),
                      U16(1), U16(0), U16(1), U8(1), U8(9)));
    ck_assert_str_eq(log_of_file(nettrace_finish(trace), LOG_FIELDS),
                     "a=-3 b=hi c=[1,2] d=[[3,4]] e=[9] f=[-3] g=true\n");
}
END_TEST

START_TEST(version_6_ids_mean_what_they_meant_at_that_place)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .version = 6 });
    raw_metadata(trace, PAYLOAD(U16(0)));
    nettrace_raw_block(trace, "", THREADS,
                       PAYLOAD(U16(13), VARINT(0), U8(1), SIZED("t"), U8(4), SIZED("k"), SIZED("v"),
                               U8(2), VARINT(7), U8(3), VARINT(8)));
    nettrace_raw_block(trace, "", STACKS,
                       PAYLOAD(U32(1), U32(2), U32(8), U64(0xA), U32(8), U64(0xB)));
    nettrace_raw_block(trace, "", LABELS,
                       PAYLOAD(U32(1), U32(1), U8(3), ZEROS(16), U8(4), U64(0), U8(5), SIZED("k"),
                               SIZED("v"), U8(6), SIZED("k"), VARINT(1), U8(8), U64(2), U8(9),
                               U8(3), U8(10), U8(1), U8(0x87), U8(2)));
    raw_event(trace, 1, 1, NO_PAYLOAD);
    nettrace_raw_block(trace, "", STACKS, PAYLOAD(U32(1), U32(1), U32(8), U64(0xC)));
    raw_event(trace, 1, 0, NO_PAYLOAD);
    raw_event(trace, 2, 0, NO_PAYLOAD);
    nettrace_raw_block(trace, "", REMOVED, PAYLOAD(VARINT(0), VARINT(1)));
    nettrace_raw_block(trace, "", 99, PAYLOAD(U32(1)));
    nettrace_raw_block(trace, "", SEQUENCE_POINT, PAYLOAD(U64(0), U32(1), U32(0)));
    nettrace_raw_block(trace, "", THREADS, PAYLOAD(U16(3), VARINT(0), U8(3), VARINT(9)));
    raw_event(trace, 2, 1, NO_PAYLOAD);
    struct buffer file = nettrace_finish(trace);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    ck_assert_str_eq(log_of_pass(&opened, LOG_PLACE | LOG_NAME | LOG_STACK),
                     "7/8@0 Work/Stop <a>\n7/8@0 Work <c>\n7/8@0 Work <b>\n100/9@0 Work\n");
    ck_assert_uint_eq(warnings_count(&opened.trace.warnings, WARNING_PLAIN), 1);
    assert_contains(warnings_of(&opened),
                    "465 on, some events refer to stacks that the file lacks");
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

START_TEST(gaps_in_a_threads_numbers_are_lost_events)
{
    struct nettrace_builder *trace = nettrace_begin(variant(_i));
    tick(trace, 1, 1, NO_STACK);
    nettrace_lose(trace, 30);
    tick(trace, 2, 1, NO_STACK);
    tick(trace, 3, 2, NO_STACK);
    nettrace_lose(trace, 4);
    nettrace_sequence_point(trace);
    tick(trace, 4, 2, NO_STACK);
    nettrace_lose(trace, (uint32_t)-6); /* a new thread with the same id starts at 1 */
    tick(trace, 5, 2, NO_STACK);
    struct buffer file = nettrace_finish(trace);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    log_of_pass(&opened, 0);
    ck_assert_uint_eq(opened.stream->events_lost, 34);
    assert_contains(warnings_of(&opened), "34 events were lost");
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

static struct buffer busy_file(struct nettrace_options options, unsigned count)
{
    options.block_size = 600;
    struct nettrace_builder *trace = nettrace_begin(options);
    uint64_t seed = 3;
    for (unsigned index = 0; index < count; index++) {
        unsigned round = index / 50, thread = index % 50 / 10;
        nettrace_activity(trace, (struct guid){ { index % 2 } }, (struct guid){ 0 });
        tick(trace, round * 10 + index % 10, thread, STACK(1 + random_below(&seed, 9)));
        if (index % 100 == 99)
            nettrace_sequence_point(trace);
    }
    return nettrace_finish(trace);
}

START_TEST(a_pass_resumes_at_any_event)
{
    struct buffer file = busy_file(variant(_i), 22000); /* more rows than the merge holds at once */
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    assert_resumes_anywhere(&opened);
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

/* A snapshot of the heap is made of such events. */
START_TEST(large_events_are_not_held_by_the_thousand)
{
    struct nettrace_builder *trace = nettrace_begin(variant(0));
    for (unsigned index = 0; index < 10000; index++) {
        tick(trace, index, 1, NO_STACK);
        if (index >= 3000 && index < 3200)
            nettrace_event(trace, (struct nettrace_kind){ "Shop", 2, .name = "Bulk" },
                           PAYLOAD(ZEROS(60000)), NO_STACK);
    }
    struct buffer file = nettrace_finish(trace);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    assert_resumes_anywhere(&opened);

    const struct nettrace *reader = opened.stream->reader;
    ck_assert_uint_eq(reader->checkpoints.count, 3);
    struct row_merge *merge = row_merge_new(reader, reader->checkpoints.items[0]);
    uint64_t before = 0;
    for (const struct row_batch *batch; (batch = row_merge_next(merge)); before = batch->bytes_read)
        ck_assert_uint_lt(batch->bytes_read - before, file.size / 4);
    ck_assert_uint_gt(before, file.size / 2);
    row_merge_free(merge);
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

START_TEST(a_cut_file_never_passes_as_whole_and_keeps_its_whole_blocks)
{
    struct buffer file = busy_file(variant(_i), 120);
    size_t most = 0;
    for (size_t size = file.size % 3 + 14; size < file.size; size += 3) {
        struct opened_events opened;
        open_event_bytes(&opened, bytes_of(file.data, size));
        if (opened.stream) {
            size_t count = count_lines(log_of_pass(&opened, LOG_NAME));
            ck_assert_uint_ge(count, most);
            most = count;
            ck_assert(is_damaged(&opened) && opened.stream->is_cut);
        }
        assert_contains(opened.stream ? warnings_of(&opened) : opened.error.message,
                        "truncated at byte");
        close_events(&opened);
    }
    ck_assert_uint_eq(most, 120);
    buffer_free(&file);
}
END_TEST

START_TEST(reading_goes_on_after_damage_and_gives_no_wrong_stack)
{
    struct buffer file = busy_file(variant(_i), 1000);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    const char *whole = log_of_pass(&opened, LOG_TIME | LOG_PLACE | LOG_STACK);
    close_events(&opened);

    memset(file.data + file.size / 2, 0xFF, 1500);
    open_event_bytes(&opened, buffer_bytes(&file));
    char *log = arena_text(test_arena(), log_of_pass(&opened, LOG_TIME | LOG_PLACE | LOG_STACK));
    ck_assert(is_damaged(&opened) && !opened.stream->is_cut);
    assert_contains(warnings_of(&opened), "damaged at byte");
    ck_assert(count_lines(log) > 800 && count_lines(log) < 1000);
    for (char *rest, *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        assert_contains(whole, line);
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

/* In a file of some megabytes, a second thread surveys a share of the blocks. */
START_TEST(a_large_file_gives_its_events_losses_and_damage)
{
    enum { COUNT = 6000, SIZE = 1000, LOSS_EVERY = 10 };
    struct nettrace_builder *trace = nettrace_begin(variant(_i));
    struct buffer expected = { 0 };
    for (unsigned index = 0; index < COUNT; index++) {
        nettrace_at(trace, index ^ 4);
        nettrace_as(trace, 100, 1 + index / 4 % 2);
        nettrace_lose(trace, index % LOSS_EVERY == 0);
        nettrace_event(trace, (struct nettrace_kind){ "Shop", 2, .name = "Bulk" },
                       PAYLOAD(ZEROS(SIZE)), NO_STACK);
        buffer_format(&expected, "%u\n", index);
    }
    struct buffer file = nettrace_finish(trace);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    ck_assert(strcmp(log_of_pass(&opened, LOG_TIME), buffer_text(&expected)) == 0);
    ck_assert_uint_eq(opened.stream->events_lost, COUNT / LOSS_EVERY);
    close_events(&opened);

    /* This wipes out the head of one block or two, each of which has some sixty events. */
    memset(file.data + file.size / 3, 0xFF, 70000);
    open_event_bytes(&opened, buffer_bytes(&file));
    size_t count = count_lines(log_of_pass(&opened, LOG_TIME));
    ck_assert(count > COUNT - 200 && count < COUNT);
    ck_assert(is_damaged(&opened) && !opened.stream->is_cut);
    close_events(&opened);
    buffer_free(&file);
    buffer_free(&expected);
}
END_TEST

START_TEST(events_without_metadata_are_kept_and_reported)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .version = 6 });
    raw_event(trace, 0, 0, PAYLOAD(U8(7)));
    struct buffer file = nettrace_finish(trace);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    ck_assert_str_eq(log_of_pass(&opened, LOG_NAME | LOG_FIELDS),
                     "EventWithoutMetadata Undecoded=07\n");
    ck_assert(is_damaged(&opened));
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

START_TEST(other_versions_are_refused_by_name)
{
    const struct {
        struct payload content;
        const char *cause;
    } files[] = {
        { PAYLOAD(RAW("Nettrace", 8), U32(0), U32(7), ZEROS(99)), "version 7" },
        { PAYLOAD(RAW("Nettrace", 8), U32(0), U32(6), ZEROS(99)), "header is damaged" },
    };
    struct buffer file = { 0 };
    put_payload(&file, files[_i].content, 8);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    ck_assert_ptr_null(opened.stream);
    assert_contains(opened.error.message, files[_i].cause);
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

START_TEST(random_damage_never_changes_the_count_between_passes)
{
    assert_passes_agree_after_damage(busy_file(variant(_i), 120));
}
END_TEST

Suite *nettrace_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("nettrace", &tests);

    tcase_add_loop_test(tests, threads_are_merged_by_time_across_blocks, 0, VARIANTS);
    tcase_add_loop_test(tests, runs_of_any_length_come_out_in_order, 0, 3);
    tcase_add_loop_test(tests, metadata_gives_names_and_fields, 0, VARIANTS);
    tcase_add_test(tests, a_struct_without_a_name_gives_its_members);
    tcase_add_test(tests, version_6_has_more_types);
    tcase_add_test(tests, version_6_ids_mean_what_they_meant_at_that_place);
    tcase_add_loop_test(tests, gaps_in_a_threads_numbers_are_lost_events, 0, VARIANTS);
    tcase_add_loop_test(tests, a_pass_resumes_at_any_event, 0, 2);
    tcase_add_test(tests, large_events_are_not_held_by_the_thousand);
    tcase_add_loop_test(tests, a_cut_file_never_passes_as_whole_and_keeps_its_whole_blocks, 0, 2);
    tcase_add_loop_test(tests, reading_goes_on_after_damage_and_gives_no_wrong_stack, 0, 2);
    tcase_add_loop_test(tests, a_large_file_gives_its_events_losses_and_damage, 0, VARIANTS);
    tcase_add_test(tests, events_without_metadata_are_kept_and_reported);
    tcase_add_loop_test(tests, other_versions_are_refused_by_name, 0, 2);
    tcase_add_loop_test(tests, random_damage_never_changes_the_count_between_passes, 0, VARIANTS);
    return suite;
}
