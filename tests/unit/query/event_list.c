#include "query/events/list.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

enum { EVENT_COUNT = 30000, RARE_EVERY = 5003 };

/* Event N is at N ms, on thread N % 3. */
static struct document *open_ticks(void)
{
    struct nettrace_builder *trace =
        nettrace_begin((struct nettrace_options){ .block_size = 4096 });
    for (unsigned number = 0; number < EVENT_COUNT; number++) {
        bool is_rare = number % RARE_EVERY == 1;
        nettrace_at(trace, number);
        nettrace_as(trace, 100, number % 3 + 1);
        nettrace_activity(trace, (struct guid){ { is_rare } }, (struct guid){ 0 });
        nettrace_event(trace,
                       (struct nettrace_kind){ "Shop", 1 + is_rare, is_rare ? "Rare" : "Tick",
                                               .fields = "N:u32" },
                       PAYLOAD(U32(number)), is_rare ? STACK(0x1010, 0x2010) : NO_STACK);
    }
    nettrace_rundown(trace, 144, 1, CLR_METHOD(1, 1, 0x1000, 0x100, "App", "Leaf", "void  ()"));
    nettrace_rundown(trace, 144, 1,
                     CLR_METHOD(2, 1, 0x2000, 0x100, "App", test_format("%02000d", 0), "void  ()"));
    struct buffer file = nettrace_finish(trace);
    struct error error = { 0 };
    struct document *document =
        document_open(scratch_file("ticks", buffer_bytes(&file)), NULL, NULL, &error);
    ck_assert_msg(document, "%s", error.message);
    buffer_free(&file);
    return document;
}

static struct texts one_text(const char *text)
{
    return texts_with(test_arena(), (struct texts){ 0 }, text);
}

static struct event_list *list_of(struct document *document, struct query query)
{
    struct error error = { 0 };
    struct event_list *list = event_list_new(document, &query, NULL, &error);
    ck_assert_msg(list, "%s", error.message);
    return list;
}

START_TEST(any_row_can_be_asked_for_in_any_order)
{
    struct document *document = open_ticks();
    struct query query = { .selection.threads = _i ? one_text("2") : (struct texts){ 0 } };
    struct event_list *list = list_of(document, query);
    uint64_t seed = 7, count = _i ? EVENT_COUNT / 3 : EVENT_COUNT + 2;
    ck_assert_uint_eq(event_list_count(list), count);
    for (int round = 0; round < 200; round++) {
        uint64_t row = random_below(&seed, (uint32_t)count - 2), number = _i ? 3 * row + 1 : row;
        const struct event_row *found = event_list_row(list, row);
        ck_assert_uint_eq(found->number, number);
        ck_assert_str_eq(found->fields, test_format("N=%u", (unsigned)number));
        ck_assert_int_eq(found->tid, number % 3 + 1);
        ck_assert_uint_eq(event_list_row_of(list, number), row);
        ck_assert_uint_eq(event_list_row_of(list, number + 1), row + 1);
    }
    ck_assert_uint_lt(strlen(event_list_row(list, count - 1)->fields), 1100);
    ck_assert_ptr_null(event_list_row(list, count));
    ck_assert_uint_eq(event_list_row_of(list, 1000000), count);
    event_list_free(list);
    document_close(document);
}
END_TEST

START_TEST(a_row_has_its_fields_and_its_stack)
{
    struct document *document = open_ticks();
    struct event_list *list =
        list_of(document, (struct query){ .selection.source.custom.events = one_text("Rare") });
    const struct event_tally *kinds;
    ck_assert_uint_eq(event_list_kinds(list, &kinds), 1);
    ck_assert_uint_eq(kinds[0].count, 6);

    struct event_detail detail;
    struct error error = { 0 };
    ck_assert(event_list_detail(list, 4, test_arena(), &detail, NULL, &error));
    ck_assert_uint_eq(detail.row.number, 4 * RARE_EVERY + 1);
    ck_assert_uint_eq(detail.names.count, 2);
    ck_assert_str_eq(detail.values.items[0], "20013");
    ck_assert_str_eq(detail.names.items[1], "ActivityID");
    ck_assert_uint_eq(detail.frame_count, 2);
    assert_contains(frames_get(&document->trace.frames, detail.frames[0]).name, "App.Leaf");
    ck_assert(!event_list_detail(list, 6, test_arena(), &detail, NULL, &error));
    event_list_free(list);
    document_close(document);
}
END_TEST

START_TEST(a_cancelled_list_leaves_the_document_usable)
{
    struct document *document = open_ticks();
    struct query query = { .selection.start_ms = { true, 10 }, .selection.end_ms = { true, 19 } };
    struct progress progress = { .cancelled = true };
    struct error error = { 0 };
    ck_assert_ptr_null(event_list_new(document, &query, &progress, &error));
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    struct event_list *list = list_of(document, query);
    ck_assert_uint_eq(event_list_count(list), 10);
    event_list_free(list);
    document_close(document);
}
END_TEST

Suite *event_list_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("event_list", &tests);

    tcase_add_loop_test(tests, any_row_can_be_asked_for_in_any_order, 0, 2);
    tcase_add_test(tests, a_row_has_its_fields_and_its_stack);
    tcase_add_test(tests, a_cancelled_list_leaves_the_document_usable);
    return suite;
}
