#include "decode/value.h"
#include "query/calls/value_filter.h"
#include "tests/support/call_builder.h"
#include "tests/support/support.h"

/* Class A.B, with its token and module; a field count comes next. */
#define CLASS_A_B "12 04000000 4100 2E00 4200 0000 01000002 01000000"
#define TEXT_HI "03000000 4800 6900 0000"
#define NESTED CLASS_A_B "02000000 0E" TEXT_HI "1D 08 01000000 0F 08 08 2A000000"

static struct bytes blob_of(const char *hex)
{
    struct buffer blob = { 0 };
    put_hex(&blob, bytes_of_text(hex));
    struct bytes kept = bytes_of(arena_copy(test_arena(), buffer_bytes(&blob)), blob.size);
    buffer_free(&blob);
    return kept;
}

/* The top values, or with `as_tree` all of them with their places. Frees the list. */
static const char *describe(struct values *values, bool as_tree)
{
    struct buffer text = { 0 };
    for (uint32_t at = 0; at < values->list.count;
         at = as_tree ? at + 1 : values->list.items[at].end) {
        buffer_add_text(&text, at > 0 ? "; " : "");
        if (as_tree) {
            buffer_repeat(&text, ">", values->list.items[at].depth);
            value_add_place(&text, values, at);
            buffer_format(&text, " %s ", value_kind_name(values->list.items[at].kind));
        }
        value_add_text(&text, values, at, as_tree);
    }
    const char *kept = test_format("%s", buffer_text(&text));
    buffer_free(&text);
    values_free(values);
    return kept;
}

static const char *const shown[][2] = {
    { "01", "void" },
    { "02 01", "true" },
    { "02 02", "false" },
    { "03 3604", "'ж'" },
    { "03 3DD8", "'\\uD83D'" },
    { "04 80", "-128" },
    { "05 FF", "255" },
    { "06 0080", "-32768" },
    { "07 FFFF", "65535" },
    { "08 FFFFFFFF", "-1" },
    { "09 FFFFFFFF", "4294967295" },
    { "0A 0000000000000080", "-9223372036854775808" },
    { "0B FFFFFFFFFFFFFFFF", "18446744073709551615" },
    { "0C CDCC8C3F", "1.1" },
    { "0C 000080FF", "-∞" },
    { "0D 0000000000002440", "10" },
    { "0D 48AFBC9AF2D77A3E", "1E-07" },
    { "0D 000000000000F87F", "NaN" },
    { "0E" TEXT_HI, "\"Hi\"" },
    { "0E 01000000 0000", "\"\"" },
    { "0E 00000000", "null" },
    { "18 E803000000000000", "0x3E8" },
    { "1B 3012000000000000", "0x1230" },
    { NESTED, "A.B" },
    { "1C 00000000", "null" },
    { "1D 00", "null" },
    { "1D 08 00000000", "new[]{}" },
    { "1D 05 08000000 0501 0502 0503 0504 0505 0506 0507 0508",
      "new[]{1, 2, 3, 4, 5, 6, ...(2 more item(s))}" },
    { "1D 1D 03000000 1D 05 01000000 0501 1D00 1D 05 00000000", "new[]{new[]{1}, null, new[]{}}" },
    { "14 02000000 05 02000000 02000000 0501 0502 0503 0504", "new[,]{{1,2},{3,4}}" },
    { "14 02000000 05 02000000 00000000", "new[,]{}" },
    { "14 02000000 00", "null" },
    { "0F 0F 0F 08 08 2A000000", "int** (42)" },
    { "0F 03 03" TEXT_HI, "char* (\"Hi\")" },
    { "0F 03 0000", "char* ([MaxTraceDepth])" },
    { "0F 00 11 18 EFBE000000000000", "?* (0xBEEF)" },
    { "0F 11 11 04000000 4100 2E00 4200 0000 01000002 01000000 01000000 0501", "B*" },
    { "1D 1C 05000000 0012 0014 0015 001C 001D",
      "new[]{[Recursion Class], [Recursion Array], [Recursion GenericInst], [Recursion Object], "
      "[Recursion SZArray]}" },
    { "", "<Error>" },
    { "77", "<Malformed>" },
    { "00 08", "<Malformed>" },
    { "0E FFFFFF7F 4100", "<Malformed>" },
    { "14 00000000 08", "<Malformed>" },
    { "1D 05 FFFFFF7F 0501", "new[]{1, <Malformed>}" },
};

START_TEST(every_kind_of_value_is_shown)
{
    struct values values = { 0 };
    values_add_result(&values, blob_of(shown[_i][0]));
    ck_assert_str_eq(describe(&values, false), shown[_i][1]);
}
END_TEST

START_TEST(members_form_a_tree_with_their_places)
{
    struct values values = { 0 };
    values_add_arguments(&values, blob_of("01000000" NESTED));
    values_add_result(&values, blob_of("14 02000000 05 02000000 01000000 0507 0508"));
    ck_assert_str_eq(describe(&values, true),
                     "argument 1 class B; >field 1 string \"Hi\"; >field 2 array new[]{int* (42)}; "
                     ">>[0] pointer int* (42); >>>target int 42; "
                     "result array new[,]{{7},{8}}; >[0,0] byte 7; >[1,0] byte 8");
}
END_TEST

START_TEST(a_depth_limit_ends_the_arguments)
{
    struct values values = { 0 };
    values_add_arguments(&values, blob_of("03000000 0501 0000"));
    ck_assert_str_eq(describe(&values, false), "1; [MaxTraceDepth]");
}
END_TEST

START_TEST(a_cut_blob_always_says_so)
{
    struct bytes whole = blob_of("02000000" NESTED "14 01000000 05 01000000 0501");
    for (size_t size = 1; size < whole.size; size++) {
        struct values values = { 0 };
        values_add_arguments(&values, bytes_of(whole.data, size));
        ck_assert_int_eq(ARRAY_LAST(values.list).kind, VALUE_MALFORMED);
        assert_contains(describe(&values, true), "<Malformed>");
    }
}
END_TEST

START_TEST(a_damaged_blob_still_gives_a_sound_tree)
{
    struct bytes whole = blob_of("02000000" NESTED "14 02000000 05 01000000 02000000 0501 0502");
    uint64_t seed = 5;
    for (int round = 0; round < 500; round++) {
        char *copy = arena_copy(test_arena(), whole);
        copy[random_below(&seed, (uint32_t)whole.size)] = (char)random_below(&seed, 0x20);
        struct values values = { 0 };
        values_add_arguments(&values, bytes_of(copy, whole.size));
        bool is_sound = true;
        for (uint32_t at = 0; at < values.list.count; at++) {
            const struct value *value = &values.list.items[at];
            is_sound &=
                value->end > at &&
                value->end <= (value->parent == NONE ? values.list.count
                                                     : values.list.items[value->parent].end);
        }
        ck_assert_msg(is_sound, "%s", describe(&values, true));
        describe(&values, true);
    }
}
END_TEST

START_TEST(nesting_has_no_limit)
{
    enum { DEPTH = 100000 };
    struct buffer blob = { 0 };
    for (int i = 0; i < DEPTH; i++)
        put_hex(&blob, bytes_of_text("1D 1D 01000000"));
    put_hex(&blob, bytes_of_text("0507"));
    struct values values = { 0 };
    values_add_result(&values, buffer_bytes(&blob));
    ck_assert_uint_eq(strlen(describe(&values, false)), DEPTH * strlen("new[]{}") + 1);
    buffer_free(&blob);
}
END_TEST

static const struct {
    enum value_filter filter;
    const char *text, *found_in, *not_in;
} searches[] = {
    { FILTER_BOOL, "$True", "02 01", "02 00" },
    { FILTER_BOOL, "false", "02 02", "05 00" },
    { FILTER_CHAR, "b", "03 6200", "03 4200" },
    { FILTER_CHAR, "\\uD83D", "03 3DD8", "07 3DD8" },
    { FILTER_SBYTE, "-128", "04 80", "05 80" },
    { FILTER_BYTE, "0xFF", "05 FF", "04 FF" },
    { FILTER_INT16, "+10", "06 0A00", "07 0A00" },
    { FILTER_INT32, "42", NESTED, "0A 2A00000000000000" },
    { FILTER_INT32, "0x80070005", "08 05000780", "09 05000780" },
    { FILTER_UINT64, "18446744073709551615", "0B FFFFFFFFFFFFFFFF", "0B FEFFFFFFFFFFFFFF" },
    { FILTER_FLOAT, "1.1", "0C CDCC8C3F", "0C CECC8C3F" },
    { FILTER_FLOAT, "-∞", "0C 000080FF", "0C 0000807F" },
    { FILTER_DOUBLE, "0", "0D 0000000000000080", "0C 00000000" },
    { FILTER_DOUBLE, "NaN", "0D 000000000000F87F", "0D 000000000000F07F" },
    { FILTER_INTPTR, "-1", "0F 01 18 FFFFFFFFFFFFFFFF", "1B FFFFFFFFFFFFFFFF" },
    { FILTER_STRING, "h?", NESTED, CLASS_A_B "00000000" },
    { FILTER_STRING, "*", "0E 01000000 0000", "0E 00000000" },
    { FILTER_CLASS_TYPE_NAME, "*", NESTED, "12 00000000" },
};

START_TEST(a_value_filter_finds_its_own_type_at_any_depth)
{
    struct query query = { 0 };
    struct error error;
    query.filters.values[searches[_i].filter] = (struct texts){ &searches[_i].text, 1 };
    struct value_filters *filters = value_filters_new(&query, &error);
    ck_assert_ptr_nonnull(filters);
    struct values values = { 0 };
    values_add_result(&values, blob_of(searches[_i].not_in));
    values_add_result(&values, blob_of(searches[_i].found_in));
    value_filters_mark(filters, &values);
    ck_assert(!values.list.items[0].holds_match);
    ck_assert(values.list.items[values.list.items[0].end].holds_match);
    values_free(&values);
    value_filters_free(filters);
}
END_TEST

static const struct {
    enum value_filter filter;
    const char *text, *message;
} refusals[] = {
    { FILTER_BOOL, "yes", "--bool-value: 'yes' is neither true nor false" },
    { FILTER_CHAR, "ab", "is not one character" },
    { FILTER_CHAR, "🚚", "one UTF-16 unit" },
    { FILTER_SBYTE, "128", "out of range: -128 to 127" },
    { FILTER_BYTE, "-1", "out of range: 0 to 255" },
    { FILTER_UINT16, "0x10000", "out of range: 0 to 65535" },
    { FILTER_INT32, "12x4", "see character 3, 'x4'" },
    { FILTER_INT64, "", "'' is not a whole number" },
    { FILTER_UINT64, "18446744073709551616", "out of range" },
    { FILTER_FLOAT, "1e39", "the largest float" },
    { FILTER_DOUBLE, "1,5", "see character 2" },
    { FILTER_STRING, "a[", "--string-value: invalid pattern 'a[' at character 2" },
};

START_TEST(a_bad_value_is_a_usage_error)
{
    struct query query = { 0 };
    struct error error;
    query.filters.values[refusals[_i].filter] = (struct texts){ &refusals[_i].text, 1 };
    ck_assert_ptr_null(value_filters_new(&query, &error));
    ck_assert_int_eq(error.kind, ERROR_USAGE);
    assert_contains(error.message, refusals[_i].message);
}
END_TEST

Suite *value_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("value", &tests);
    tcase_add_loop_test(tests, every_kind_of_value_is_shown, 0, COUNT_OF(shown));
    tcase_add_test(tests, members_form_a_tree_with_their_places);
    tcase_add_test(tests, a_depth_limit_ends_the_arguments);
    tcase_add_test(tests, a_cut_blob_always_says_so);
    tcase_add_test(tests, a_damaged_blob_still_gives_a_sound_tree);
    tcase_add_test(tests, nesting_has_no_limit);
    tcase_add_loop_test(tests, a_value_filter_finds_its_own_type_at_any_depth, 0,
                        COUNT_OF(searches));
    tcase_add_loop_test(tests, a_bad_value_is_a_usage_error, 0, COUNT_OF(refusals));
    return suite;
}
