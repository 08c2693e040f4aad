/* Files of pprof, Chrome, clang and V8, with the values that their own tools show. */
#include "base/text.h"
#include "symbols/itanium.h"
#include "tests/support/support.h"

#include <math.h>

static const char *reader_file(const char *name)
{
    return corpus_path(test_format("readers/%s", name));
}

/* The row is the first whose name ends as given. */
static const struct {
    const char *file, *option, *name, *column;
    double value, tolerance;
} values[] = {
    { "clang19-headers-a.json", "--source=details", "Source big.h", "total", 70, 0 },
    { "clang19-headers-a.json", "--source=details", "Source small.h", "total", 5, 0 },
    { "clang19-headers-a.json", "--source=details", "Frontend", "self", 15, 0 },
    { "clang23.json", "--source=details", "/regex", "total", 2727, 0.5 },
    { "clang23.json", "--source=details", "ExecuteCompiler", "total", 3045, 0.5 },
    { "devtools-js-a.json", NULL, "sortRows", "self", 8, 0 },
    { "devtools-js-a.json", NULL, "paintRows", "self", 2, 0 },
    { "devtools-js-a.json", NULL, "onClick", "total", 10, 0 },
    { "trace-samples-a.json", NULL, "layout", "self", 3, 0 },
    { "trace-samples-a.json", NULL, "boot", "total", 5, 0 },
    { "epoch-times-a.json", NULL, "add", "total", 0.0211, 0 },
    { "epoch-times-a.json", NULL, "mul", "total", 0.0137, 0 },
    { "heapprofile-a.heapprofile", NULL, "makeRows", "self", 524288, 0 },
    { "same-name-a.cpuprofile", NULL, "next (map.js)", "self", 3, 0 },
    { "same-name-a.cpuprofile", NULL, "next (filter.js)", "self", 3, 0 },
    { "same-name.cpuprofile", NULL, "render (a.js)", "self", 278, 0.5 },
    { "same-name.cpuprofile", NULL, "render (b.js)", "self", 88, 0.5 },
    { "empty-default-a.pb.gz", NULL, "Cart.Total", "self", 700, 0 },
    { "labels-a.pb.gz", "--where=route=/cart", "main.query", "total", 30, 0 },
    { "drop_frames.pb", NULL, "parse", "self", 700, 0 },
    { "drop_frames.pb", NULL, "load", "self", 300, 0 },
    { "unit_us.pb", NULL, "parse", "self", 2000, 0 },
};

START_TEST(top_has_the_known_value)
{
    yajl_val top = json_of(STACKDIVE("top", reader_file(values[_i].file), "--unlimited",
                                     "--format=json", values[_i].option));
    size_t row = 0;
    while (!text_ends_with(json_text(top, test_format("rows/%zu/name", row)), values[_i].name))
        row++;
    double value = json_number(top, test_format("rows/%zu/%s", row, values[_i].column));
    ck_assert_msg(fabs(value - values[_i].value) <= values[_i].tolerance, "%s: %s is %f",
                  values[_i].file, values[_i].name, value);
    ck_assert_uint_eq(json_length(top, "warnings"), 0);
}
END_TEST

START_TEST(a_mangled_name_is_demangled)
{
    ck_assert_str_eq(json_text(STACKDIVE_JSON("top", reader_file("mangled.pb")), "rows/0/name"),
                     itanium_is_available() ? "foo::bar" : "_ZN3foo3barEi");
}
END_TEST

START_TEST(trouble_is_named_by_its_cause)
{
    struct run run = STACKDIVE("top", reader_file("perfetto-a.pftrace"));
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "a Perfetto trace");
    assert_contains(STACKDIVE("top", reader_file("bad-token-a.json")).err,
                    "line 2, byte 117: not valid JSON");
}
END_TEST

Suite *profiles_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("profiles", &tests);
    tcase_add_loop_test(tests, top_has_the_known_value, 0, (int)COUNT_OF(values));
    tcase_add_test(tests, a_mangled_name_is_demangled);
    tcase_add_test(tests, trouble_is_named_by_its_cause);
    return suite;
}
