#include "query/filter/frame_filter.h"
#include "tests/support/stack_query.h"

static const struct {
    const char *options, *frame;
    enum frame_dialect dialect;
    unsigned mask;
} cases[] = {
    { "", "app!Cart.Add", DIALECT_STACKS, MASK_INCLUDED | MASK_PARENT },
    { "--include Cart.* --method-name Add", "app!Cart.Add", DIALECT_STACKS,
      MASK_INCLUDED | MASK_PARENT },
    { "--include Cart.* --method-name Pay", "app!Cart.Add", DIALECT_STACKS, MASK_PARENT },
    { "--parent-method-type-name Shop --called-from Add", "app!Cart.Add", DIALECT_STACKS,
      MASK_INCLUDED | MASK_CALLER },
    { "--mine app --fold-frame Cart --include x", "app!Cart.Add", DIALECT_STACKS,
      MASK_PARENT | MASK_MINE | MASK_FOLDED },
    /* DebugTools' --exclude does not see modules, but --drop does. */
    { "--exclude app!* --drop app!* --include x", "app!Cart.Add", DIALECT_STACKS,
      MASK_PARENT | MASK_EXCLUDED | MASK_DROPPED },
    { "--exclude app!* --drop app!* --include x", "app!Cart.Add", DIALECT_CALLS,
      MASK_PARENT | MASK_DROPPED },
    { "--drop *Main* --include x", "Thread (1) (Main)", DIALECT_STACKS,
      MASK_PARENT | MASK_DROPPED },
    { "--drop *Main* --include x", "Thread (1) (Main)", DIALECT_CALLS, MASK_PARENT },
};

START_TEST(the_options_give_a_frame_its_mask)
{
    struct query query = query_of_line(cases[_i].options);
    struct frames frames = { 0 };
    struct frame frame =
        frames_get(&frames, frames_add_name(&frames, bytes_of_text(cases[_i].frame), false));
    struct frame_filter filter;
    struct error error;

    ck_assert(frame_filter_init(&filter, &query, cases[_i].dialect, &error));
    ck_assert_uint_eq(frame_filter_mask(&filter, MASK_ALL, &frame, NULL), cases[_i].mask);
    frame_filter_free(&filter);
    frames_free(&frames);
}
END_TEST

START_TEST(a_pattern_is_tried_even_where_another_has_decided)
{
    const char *warnings =
        warnings_of_query("main;work 1\n", "--include nothing --method-name work");

    assert_contains(warnings, "--include 'nothing' matches no frame");
    assert_lacks(warnings, "--method-name");
}
END_TEST

Suite *frame_filter_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("frame_filter", &tests);
    tcase_add_loop_test(tests, the_options_give_a_frame_its_mask, 0, COUNT_OF(cases));
    tcase_add_test(tests, a_pattern_is_tried_even_where_another_has_decided);
    return suite;
}
