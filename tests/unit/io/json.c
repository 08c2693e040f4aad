#include "io/json.h"
#include "tests/support/reading.h"

enum { LIST = 1, ITEM, NAME };

static const struct json_rule rules[] = {
    { JSON_ROOT, "list", LIST },
    { LIST, NULL, ITEM },
    { ITEM, "name", NAME },
    { ITEM, "more", LIST },
};

static bool log_item(void *context, const struct json_item *item, struct error *error)
{
    if (bytes_are(item->text, "stop"))
        return FAIL(error, ERROR_INPUT, "told to stop");
    buffer_format(context, "%d%c%.*s ", item->place, "{}[]snw"[item->kind], (int)item -> text.size,
                  (const char *)item->text.data);
    return true;
}

/* Returns the items, and then the error. */
static const char *log_of(const char *json, enum json_result wanted, struct progress *progress)
{
    struct buffer log = { 0 };
    struct error error = { 0 };
    struct json_handler handler = { rules, COUNT_OF(rules), log_item };
    struct stream *text = stream_of_bytes(bytes_of_text(with_double_quotes(json)));
    ck_assert_int_eq(json_read(text, &handler, &log, progress, &error), wanted);
    stream_close(text);
    const char *result = test_format("%s%s", buffer_text(&log), error.message);
    buffer_free(&log);
    return result;
}

START_TEST(only_values_with_a_place_are_delivered)
{
    ck_assert_str_eq(
        log_of("{'x':{'list':[1]},'list':[{'name':'a\\n','y':[[2]],'more':[1e3,null,true]}]}",
               JSON_WHOLE, NULL),
        "0{ 1[ 2{ 3sa\n 1[ 2n1e3 2wnull 2wtrue 1] 2} 1] 0} ");
}
END_TEST

START_TEST(a_cut_number_is_not_delivered)
{
    ck_assert_str_eq(log_of("{'list':[1,\n23", JSON_CUT, NULL),
                     "0{ 1[ 2n1 line 2, byte 14: the JSON is truncated");
}
END_TEST

START_TEST(errors_name_their_place)
{
    assert_contains(log_of("{\n\n'a':?}", JSON_MALFORMED, NULL),
                    "line 3, byte 8: not valid JSON (invalid char");
    assert_contains(log_of("{} {}", JSON_MALFORMED, NULL), "trailing garbage");
    assert_contains(log_of("{'list':['stop']}", JSON_MALFORMED, NULL), "byte 15: told to stop");
    log_of("{}", JSON_CANCELLED, &(struct progress){ .cancelled = true });
}
END_TEST

START_TEST(an_endless_string_is_refused)
{
    struct buffer json = { 0 };
    buffer_add_text(&json, "['");
    buffer_repeat(&json, "0123456789abcdef", (JSON_TOKEN_LIMIT + 2 * STREAM_CHUNK) / 16);
    assert_contains(log_of(json.data, JSON_MALFORMED, NULL), "limit of 16 MiB");
    buffer_free(&json);
}
END_TEST

START_TEST(strings_are_escaped_and_repaired)
{
    struct buffer out = { 0 };
    json_add_string(&out, "a\"\\\n\r\t\x1B\x7F\xC2\x9B é\xFF");
    ck_assert_str_eq(out.data, "\"a\\\"\\\\\\n\\r\\t\\u001b\\u007f\\u009b é\xEF\xBF\xBD\"");
    buffer_free(&out);
}
END_TEST

Suite *json_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("json", &tests);
    tcase_add_test(tests, only_values_with_a_place_are_delivered);
    tcase_add_test(tests, a_cut_number_is_not_delivered);
    tcase_add_test(tests, errors_name_their_place);
    tcase_add_test(tests, an_endless_string_is_refused);
    tcase_add_test(tests, strings_are_escaped_and_repaired);
    return suite;
}
