/* How each exception of a recording ended, and where it was thrown and handled. */
#include "tests/support/source_text.h"

enum { NESTED = 2, AGAIN = 4 };
enum { CATCH_END = 251, FINALLY, FINALLY_END, FILTER, FILTER_END };

static void throw(struct nettrace_builder * trace, const char *type, unsigned flags)
{
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION(type, "why", flags),
                 STACK(IN_PARSE, IN_LOAD, IN_MAIN));
}

static void catch_in(struct nettrace_builder *trace, const char *method)
{
    nettrace_clr(trace, 250, 0, CLR_CATCH(0, 0, test_format("void [App] Shop::%s()", method)),
                 NO_STACK);
}

static void step(struct nettrace_builder *trace, uint32_t id)
{
    nettrace_clr(trace, id, 0, NO_PAYLOAD, NO_STACK);
}

static const char *outcomes_of(struct nettrace_builder *trace)
{
    struct document *document = document_of_nettrace(trace);
    const char *text = "";

    for (size_t i = 0; i < document->trace.exceptions.count; i++) {
        const struct exception *exception = &document->trace.exceptions.items[i];
        const char *status = exception_status_name(exception->status);
        text = test_format("%s%s %s %s\n", text, exception->type, status ? status : "?",
                           exception->handled_frame ? exception->handled_frame : "-");
    }
    document_close(document);
    return text;
}

START_TEST(a_catch_belongs_to_the_throw_of_its_own_thread)
{
    struct nettrace_builder *trace = nettrace_of_app();

    throw(trace, "A", 0);
    nettrace_as(trace, 100, 2);
    throw(trace, "B", 0);
    nettrace_as(trace, 100, 1);
    step(trace, FINALLY);
    step(trace, FINALLY_END);
    catch_in(trace, "Load");
    step(trace, CATCH_END);
    ck_assert_str_eq(outcomes_of(trace), "A Caught Shop.Load\nB Incomplete -\n");
}
END_TEST

START_TEST(a_rethrow_ends_at_the_last_handler_whether_or_not_it_is_logged)
{
    struct nettrace_builder *trace = nettrace_of_app();

    for (int is_logged = 0; is_logged <= 1; is_logged++) {
        throw(trace, "A", 0);
        catch_in(trace, "Load");
        if (is_logged)
            throw(trace, "A", NESTED | AGAIN);
        catch_in(trace, "Main");
        step(trace, CATCH_END);
    }
    ck_assert_str_eq(outcomes_of(trace),
                     "A Caught Shop.Main\nA Caught Shop.Main\nA Caught Shop.Main\n");
}
END_TEST

START_TEST(only_an_exception_that_leaves_the_catch_block_supersedes)
{
    struct nettrace_builder *trace = nettrace_of_app();

    throw(trace, "Outer", 0);
    catch_in(trace, "Main");
    throw(trace, "Wrapped", NESTED);
    catch_in(trace, "Parse");
    throw(trace, "Wrapper", NESTED);
    catch_in(trace, "Load");
    step(trace, CATCH_END);
    step(trace, CATCH_END);
    ck_assert_str_eq(outcomes_of(trace), "Outer Caught Shop.Main\n"
                                         "Wrapped Superseded Shop.Parse\n"
                                         "Wrapper Caught Shop.Load\n");
}
END_TEST

START_TEST(filters_finally_blocks_and_native_handlers_have_their_own_statuses)
{
    struct nettrace_builder *trace = nettrace_of_app();

    throw(trace, "Filtered", 0);
    step(trace, FILTER);
    throw(trace, "InFilter", NESTED);
    step(trace, FILTER_END);
    step(trace, FINALLY);
    throw(trace, "InFinally", NESTED);
    catch_in(trace, "Main");
    step(trace, CATCH_END);
    throw(trace, "Swallowed", 0);
    throw(trace, "Fatal", 0);
    ck_assert_str_eq(outcomes_of(trace), "Filtered Superseded -\n"
                                         "InFilter UnhandledInFilter -\n"
                                         "InFinally Caught Shop.Main\n"
                                         "Swallowed UnmanagedCaught -\n"
                                         "Fatal Incomplete -\n");
}
END_TEST

START_TEST(a_filter_ends_however_many_exceptions_are_nested_in_it)
{
    enum { DEPTH = 3000 };
    struct nettrace_builder *trace = nettrace_of_app();

    throw(trace, "Filtered", 0);
    step(trace, FILTER);
    for (int i = 0; i < DEPTH; i++)
        throw(trace, "InFilter", NESTED);
    step(trace, FILTER_END);
    catch_in(trace, "Main");
    step(trace, CATCH_END);

    struct document *document = document_of_nettrace(trace);
    const struct exception *thrown = document->trace.exceptions.items;
    ck_assert_int_eq(thrown[0].status, EXCEPTION_CAUGHT);
    ck_assert_int_eq(thrown[1].status, EXCEPTION_UNHANDLED_IN_FILTER);
    ck_assert_int_eq(thrown[DEPTH].status, EXCEPTION_UNHANDLED_IN_FILTER);
    document_close(document);
}
END_TEST

START_TEST(a_catch_block_that_is_open_when_the_process_dies_has_not_caught)
{
    bool dies = _i;
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .killed = dies });

    throw(trace, "Handled", 0);
    catch_in(trace, "Load");
    step(trace, CATCH_END);
    throw(trace, "Rethrown", 0);
    catch_in(trace, "Main");
    ck_assert_str_eq(outcomes_of(trace),
                     test_format("Handled Caught Shop.Load\nRethrown %s Shop.Main\n",
                                 dies ? "Incomplete" : "Caught"));
}
END_TEST

START_TEST(without_events_of_handling_the_status_is_unknown)
{
    struct nettrace_builder *trace = nettrace_of_app();

    throw(trace, "A", 0);
    throw(trace, "B", 0);
    ck_assert_str_eq(outcomes_of(trace), "A ? -\nB ? -\n");
}
END_TEST

START_TEST(the_thrower_is_found_past_the_runtimes_dispatch)
{
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("A", "why", 0), STACK(0x5010, 0x9999, IN_LOAD));
    nettrace_clr(
        trace, 250, 0,
        CLR_CATCH(0, 0, "instance class A`1<B> [App] N.T`1[C, D]+<Go>d__1::MoveNext(int32)"),
        NO_STACK);
    nettrace_rundown(trace, 144, 1,
                     CLR_METHOD(9, 8, 0x5000, 64, "System.Runtime.EH", "DispatchEx", "()"));

    struct document *document = document_of_nettrace(trace);
    const struct exception *exception = &document->trace.exceptions.items[0];
    ck_assert_str_eq(exception->thrown_frame, "Shop.Load");
    ck_assert_str_eq(exception->handled_frame, "N.T`1[C, D]+<Go>d__1.MoveNext");
    ck_assert_str_eq(exception->message, "why");
    ck_assert_int_eq(exception->pid, 100);
    ck_assert_str_eq(document_source_name(document, NULL), "exceptions");
    document_close(document);
}
END_TEST

enum { UNNAMED = 0x9010 };

/* Shop.Main is its outermost frame. */
static struct addresses deep_stack(size_t depth, uint64_t leaf)
{
    uint64_t *stack = arena_allocate(test_arena(), depth, sizeof *stack);

    for (size_t i = 0; i < depth; i++)
        stack[i] = i == 0 ? leaf : i < depth - 1 ? UNNAMED : IN_MAIN;
    return (struct addresses){ stack, depth };
}

START_TEST(a_search_that_gives_up_on_a_deep_stack_says_so)
{
    static const struct {
        size_t depth;
        uint64_t leaf;
        bool is_caught;
        const char *thrower, *warning;
    } cases[] = {
        { 1000, UNNAMED, true, "Shop.Main", NULL },
        { 2000, IN_LOAD, false, "Shop.Load", NULL },
        { 2000, UNNAMED, false, NULL, "the limit of 1,024 frames" },
        { 2000, IN_LOAD, true, "Shop.Load", "the limit of 1,024 frames" },
    };
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("A", "", 0),
                 deep_stack(cases[_i].depth, cases[_i].leaf));
    if (cases[_i].is_caught)
        catch_in(trace, "Main");

    struct document *document = document_of_nettrace(trace);
    const char *warnings = warnings_for(document, "--source exceptions");
    ck_assert_pstr_eq(document->trace.exceptions.items[0].thrown_frame, cases[_i].thrower);
    if (cases[_i].warning)
        assert_contains(warnings, cases[_i].warning);
    else
        assert_lacks(warnings, "limit");
    document_close(document);
}
END_TEST

Suite *catching_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("catching", &tests);

    tcase_add_test(tests, a_catch_belongs_to_the_throw_of_its_own_thread);
    tcase_add_test(tests, a_rethrow_ends_at_the_last_handler_whether_or_not_it_is_logged);
    tcase_add_test(tests, only_an_exception_that_leaves_the_catch_block_supersedes);
    tcase_add_test(tests, filters_finally_blocks_and_native_handlers_have_their_own_statuses);
    tcase_add_test(tests, a_filter_ends_however_many_exceptions_are_nested_in_it);
    tcase_add_loop_test(tests, a_catch_block_that_is_open_when_the_process_dies_has_not_caught, 0,
                        2);
    tcase_add_test(tests, without_events_of_handling_the_status_is_unknown);
    tcase_add_test(tests, the_thrower_is_found_past_the_runtimes_dispatch);
    tcase_add_loop_test(tests, a_search_that_gives_up_on_a_deep_stack_says_so, 0, 4);
    return suite;
}
