#include "formats/pprof/pprof.h"
#include "formats/pprof/protobuf.h"
#include "tests/support/support.h"

enum { COUNT = 1, ROUTE, CART, SEARCH, SIZE };

static void add_label(struct buffer *sample, uint64_t key, uint64_t text, uint64_t number)
{
    struct buffer label = { 0 };
    protobuf_add_number(&label, LABEL_KEY, key);
    protobuf_add_number(&label, LABEL_TEXT, text);
    protobuf_add_number(&label, LABEL_NUMBER, number);
    protobuf_add_message(sample, SAMPLE_LABEL, &label);
    buffer_free(&label);
}

/* The weights are powers of two, so that a total tells which samples were chosen. */
static const char *labelled_profile(void)
{
    static const char *const strings[] = { "", "count", "route", "/cart", "/search", "size" };
    static const uint64_t samples[][3] = {
        { 0, SEARCH, 0 }, { 1, CART, 16 }, { 2, CART, 64 }, { 4, SEARCH, 16 }, { 8, 0, 0 },
    };
    struct buffer file = { 0 }, message = { 0 };
    protobuf_add_number(&message, TYPE_NAME, COUNT);
    protobuf_add_number(&message, TYPE_UNIT, COUNT);
    protobuf_add_message(&file, PROFILE_SAMPLE_TYPE, &message);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        buffer_add(&message, (uint8_t[]){ SAMPLE_VALUE << 3, (uint8_t)samples[i][0] }, 2);
        if (samples[i][1]) {
            add_label(&message, ROUTE, samples[i][1], 0);
            add_label(&message, SIZE, 0, samples[i][2]);
        }
        protobuf_add_message(&file, PROFILE_SAMPLE, &message);
    }
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        buffer_add_text(&message, strings[i]);
        protobuf_add_message(&file, PROFILE_STRING, &message);
    }
    const char *path = scratch_file("labels.pb", buffer_bytes(&file));
    buffer_free(&file);
    buffer_free(&message);
    return path;
}

static const struct {
    const char *first, *second;
    double total;
} choices[] = {
    { "route=/cart", "route=*", 3 }, { "Route=*SEARCH", "route=*", 4 },
    { "route=*", "route=*", 7 },     { "size=16", "route=*", 5 },
    { "size=0x40", "size=6?", 2 },   { "route=/cart", "size=16", 1 },
};

START_TEST(a_sample_must_meet_every_condition)
{
    yajl_val top = STACKDIVE_JSON("top", labelled_profile(), "--where", choices[_i].first,
                                  "--where", choices[_i].second);
    ck_assert_double_eq(json_number(top, "total"), choices[_i].total);
}
END_TEST

START_TEST(a_miss_says_what_there_is)
{
    const char *file = labelled_profile();
    assert_contains(STACKDIVE("top", file, "--where", "user=7").err, "the labels are route, size");
    assert_contains(STACKDIVE("top", file, "--where", "route=/").err, "the values /search, /cart");
    assert_contains(STACKDIVE("info", file).out, "route, size; --where");
    ck_assert_str_eq(json_text(STACKDIVE_JSON("info", file), "labels/1"), "size");
    ck_assert_int_eq(STACKDIVE("top", file, "--where", "route").status, 2);
}
END_TEST

Suite *labels_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("labels", &tests);
    tcase_add_loop_test(tests, a_sample_must_meet_every_condition, 0, (int)COUNT_OF(choices));
    tcase_add_test(tests, a_miss_says_what_there_is);
    return suite;
}
