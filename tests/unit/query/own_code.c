#include "query/own_code.h"
#include "tests/support/stack_query.h"

#define SLEEP ";System.Private.CoreLib!System.Threading.Thread.Sleep(int32)"

static const struct {
    const char *stack, *options, *name;
} cases[] = {
    { "app!Shop.P.Main();app!Shop.Cart.Load()" SLEEP, "", "Cart.Load" },
    { "app!Shop.Cart+<LoadAsync>d__3.MoveNext()" SLEEP, "", "Cart.LoadAsync" },
    { "app!Shop.Cart+<>c.<Load>b__3_0()" SLEEP, "", "Cart.Load (lambda)" },
    { "app!Shop.Cart+<>c+<<Load>b__3_0>d.MoveNext()", "", "Cart.Load (lambda)" },
    { "app!Shop.Cart.<Load>g__Retry|3_0()", "", "Cart.Retry" },
    { "app!Program.<Main>$(class System.String[])" SLEEP, "", "Program.Main" },
    { "app!Program+<<Main>$>d__0.MoveNext()", "", "Program.Main" },
    { "app!Shop.Cart.Load();Npgsql!Npgsql.Command.Run()" SLEEP, "", "Cart.Load" },
    { "Npgsql!Npgsql.Pool.Prune();Npgsql!Npgsql.Command.Run()" SLEEP, "", "Command.Run" },
    { "app!Shop.Cart.Load();lib!Lib.Store.Get()" SLEEP, "--mine app", "Cart.Load" },
    { "Thread (1);?!?" SLEEP, "", NULL },
};

START_TEST(the_nearest_frame_of_the_user_is_spelt_as_written)
{
    struct document *document = document_of_text(test_format("%s 1\n", cases[_i].stack));
    const struct frames *frames = &document->trace.frames;
    const struct source *source = document->trace.sources.items[0];
    struct query query = query_of_line(cases[_i].options);
    struct error error;
    struct own_code *own = own_code_new(frames, NULL, &query, &error);
    uint32_t found = own_code_frame(own, &source->stacks, source->samples.items[0].stack);
    struct buffer name = { 0 };

    if (found != NONE) {
        struct frame frame = frames_get(frames, found);
        name_add_as_written(&name, &frame);
    }
    ck_assert_pstr_eq(found == NONE ? NULL : test_keep(&name), cases[_i].name);
    ck_assert_uint_eq(own_code_frame(own, &source->stacks, source->samples.items[0].stack), found);
    ck_assert_uint_eq(own_code_frame(own, &source->stacks, NONE), NONE);
    own_code_free(own);
    document_close(document);
}
END_TEST

Suite *own_code_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("own_code", &tests);

    tcase_add_loop_test(tests, the_nearest_frame_of_the_user_is_spelt_as_written, 0,
                        COUNT_OF(cases));
    return suite;
}
