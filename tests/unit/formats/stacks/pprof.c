#include "formats/stacks/pprof.h"
#include "base/clock.h"
#include "formats/stacks/protobuf.h"
#include "tests/support/reading.h"

/* Adds a message whose fields 1, 2, 3 and so on are these numbers. */
#define ADD_NUMBERS(out, field, ...) \
    add_numbers(out, field, (const uint64_t[]){ __VA_ARGS__ }, \
                COUNT_OF(((const uint64_t[]){ __VA_ARGS__ })))

static void add_numbers(struct buffer *out, unsigned field, const uint64_t *numbers, size_t count)
{
    struct buffer message = { 0 };
    for (unsigned i = 0; i < count; i++)
        protobuf_add_number(&message, i + 1, numbers[i]);
    protobuf_add_message(out, field, &message);
    buffer_free(&message);
}

static void add_string(struct buffer *out, const char *text)
{
    struct buffer message = { 0 };
    buffer_add_text(&message, text);
    protobuf_add_message(out, PROFILE_STRING, &message);
    buffer_free(&message);
}

/* Each location is a digit, leaf first. The locations are packed and the values are not. */
static void add_sample(struct buffer *out, const char *locations, int64_t count, int64_t time)
{
    struct buffer message = { 0 }, packed = { 0 };
    for (; *locations; locations++)
        protobuf_add_varint(&packed, (uint64_t)(*locations - '0'));
    protobuf_add_message(&message, SAMPLE_LOCATION, &packed);
    protobuf_add_number(&message, SAMPLE_VALUE, (uint64_t)count);
    protobuf_add_number(&message, SAMPLE_VALUE, (uint64_t)time);
    protobuf_add_message(out, PROFILE_SAMPLE, &message);
    buffer_free(&message);
    buffer_free(&packed);
}

static void add_location(struct buffer *out, uint64_t id, const char *functions)
{
    struct buffer message = { 0 };
    protobuf_add_number(&message, LOCATION_ID, id);
    protobuf_add_number(&message, LOCATION_MAPPING, 1);
    for (; *functions; functions++)
        ADD_NUMBERS(&message, LOCATION_LINE, (uint64_t)(*functions - '0'));
    protobuf_add_message(out, PROFILE_LOCATION, &message);
    buffer_free(&message);
}

/* Location 1 is main, 2 is `inlined` within `work`, and 3 has no function. */
static struct buffer profile_without_samples(void)
{
    static const char *const strings[] = { "",     "samples", "count",   "cpu",     "nanoseconds",
                                           "main", "work",    "inlined", "/bin/app" };
    struct buffer file = { 0 };
    ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 1, 2);
    ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 3, 4);
    ADD_NUMBERS(&file, PROFILE_MAPPING, 1, 0, 0, 0, 8);
    add_location(&file, 1, "1");
    add_location(&file, 2, "32");
    add_location(&file, 3, "");
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 1, 5);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 2, 0, 6);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 3, 7);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        add_string(&file, strings[i]);
    return file;
}

static struct reading read_and_free(struct buffer *file)
{
    struct reading reading = read_saved(buffer_bytes(file), (struct reading_options){ 0 });
    buffer_free(file);
    return reading;
}

START_TEST(the_last_type_is_the_default_and_time_is_in_ms)
{
    struct buffer file = profile_without_samples();
    add_sample(&file, "21", 3, 1500000);
    add_sample(&file, "1", -1, -2000000);
    protobuf_add_number(&file, PROFILE_DURATION, 7000000);
    struct reading reading = read_and_free(&file);
    assert_whole(reading, "main -2\nmain;work;inlined 1.5\n");
    ck_assert_str_eq(reading.sources, "cpu:ms samples:samples");
    ck_assert_double_eq(reading.duration_ms, 7);
}
END_TEST

START_TEST(a_profile_can_name_its_default)
{
    struct buffer file = profile_without_samples();
    add_sample(&file, "31", 3, 1500000);
    protobuf_add_number(&file, PROFILE_DEFAULT_TYPE, 1);
    struct reading reading = read_and_free(&file);
    ck_assert_str_eq(reading.stacks, "main;app!? 3\n");
    assert_contains(reading.warnings, "no function name");
}
END_TEST

START_TEST(bad_samples_are_left_out)
{
    struct buffer file = profile_without_samples();
    add_sample(&file, "1", 1, 1000000);
    add_sample(&file, "19", 1, 1000000);
    add_sample(&file, "1", 1, 0);
    assert_damaged(read_and_free(&file), "main 1\n", "sample 2 refers to what the profile lacks");
}
END_TEST

static const struct {
    const char *tail, *cause;
} bad_ends[] = {
    { "\x12\x05\x0A", "byte 144: the profile is truncated" },
    { "\x10\x05", "byte 144: a record is malformed" },
    { "\x12\x01\x0F", "byte 144: a record is malformed" },
    { "\x12\xFF\xFF\xFF\xFF\x7F", "limit of 64 MiB" },
};

START_TEST(damage_is_named_by_its_offset)
{
    struct buffer file = profile_without_samples();
    add_sample(&file, "1", 1, 1000000);
    buffer_add_text(&file, bad_ends[_i].tail);
    assert_damaged(read_and_free(&file), "main 1\n", bad_ends[_i].cause);
}
END_TEST

START_TEST(input_past_a_limit_is_refused)
{
    struct buffer file = profile_without_samples(), many = { 0 };
    buffer_repeat(&many, "1", 2000);
    add_location(&file, 1, many.data);
    add_sample(&file, many.data, 1, 1);
    assert_contains(read_and_free(&file).error, "inline more than the limit");
    buffer_free(&many);

    for (int i = 0; i <= PPROF_MOST_TYPES; i++)
        ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 1, 2);
    assert_contains(read_and_free(&file).error, "limit of 64 sample types");
}
END_TEST

START_TEST(a_long_name_costs_its_length_once)
{
    enum { LONG_STRING = 9 };
    struct buffer file = profile_without_samples(), text = { 0 };
    buffer_repeat(&text, "x", 4 << 20);
    protobuf_add_message(&file, PROFILE_STRING, &text);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 3, LONG_STRING);
    ADD_NUMBERS(&file, PROFILE_MAPPING, 1, 0, 0, 0, LONG_STRING);
    buffer_repeat(&text, "23", 50000);
    add_sample(&file, text.data, 1, 0);
    add_sample(&file, "1", 1, 1000000);
    buffer_free(&text);

    double start = steady_clock_ms();
    ck_assert_str_eq(read_and_free(&file).stacks, "main 1\n");
    ck_assert_double_lt(steady_clock_ms() - start, 20000);
}
END_TEST

START_TEST(a_divisor_beyond_64_bits_is_part_of_the_unit)
{
    struct buffer file = { 0 };
    ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 1, 1);
    ADD_NUMBERS(&file, PROFILE_SAMPLE, 0, 5);
    add_string(&file, "");
    add_string(&file, "x/100000000000000000000");
    assert_whole(read_and_free(&file), " 5\n");
}
END_TEST

Suite *pprof_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("pprof", &tests);
    tcase_add_test(tests, the_last_type_is_the_default_and_time_is_in_ms);
    tcase_add_test(tests, a_profile_can_name_its_default);
    tcase_add_test(tests, bad_samples_are_left_out);
    tcase_add_loop_test(tests, damage_is_named_by_its_offset, 0, (int)COUNT_OF(bad_ends));
    tcase_add_test(tests, input_past_a_limit_is_refused);
    tcase_add_test(tests, a_long_name_costs_its_length_once);
    tcase_add_test(tests, a_divisor_beyond_64_bits_is_part_of_the_unit);
    return suite;
}
