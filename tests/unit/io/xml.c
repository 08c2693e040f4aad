#include "io/xml.h"
#include "tests/support/support.h"

static bool note_element(void *seen, const struct xml_element *element, struct error *error)
{
    struct bytes value = xml_attribute(element, "v");
    buffer_format(seen, "%zu:%s", element->depth, element->name);
    buffer_add(seen, value.data, value.size);
    buffer_add_char(seen, ' ');
    return strcmp(element->name, "stop") != 0 || FAIL(error, ERROR_INPUT, "told to stop");
}

static const struct {
    const char *text;
    enum xml_result result;
    const char *seen, *message;
} documents[] = {
    { "\n<?xml version='1.0' encoding='utf-16'?><n:a xmlns:n='u'><b v='&lt;é'/></n:a>junk<",
      XML_WHOLE, "0:a 1:b<é ", "" },
    { "<a>\n<b/>\n<c", XML_DAMAGED, "0:a 1:b ", "line 3: the XML is truncated" },
    { "<a>\n<b></a>", XML_DAMAGED, "0:a 1:b ", "line 2: malformed XML" },
    { "\n<a>\n<stop/><b/></a>", XML_DAMAGED, "0:a 1:stop ", "line 3: told to stop" },
    { "<!DOCTYPE a [<!ENTITY e 'x'>]><a v='&e;'/>", XML_REFUSED, "", "DOCTYPE" },
};

START_TEST(everything_before_trouble_is_delivered)
{
    struct buffer seen = { 0 };
    struct error error = { 0 };
    struct stream *stream = stream_of_bytes(bytes_of_text(documents[_i].text));
    ck_assert_int_eq(
        xml_parse(stream, &(struct xml_handler){ .open = note_element }, &seen, NULL, &error),
        documents[_i].result);
    ck_assert_msg(strncmp(buffer_text(&seen), documents[_i].seen, strlen(documents[_i].seen)) == 0,
                  "%s", buffer_text(&seen));
    assert_contains(error.message, documents[_i].message);
    ck_assert(bytes_are(xml_root_name(bytes_of_text(documents[_i].text)), "a"));
    stream_close(stream);
    buffer_free(&seen);
}
END_TEST

START_TEST(escaped_text_holds_no_markup)
{
    struct buffer out = { 0 };
    xml_add_escaped(&out, "<a b=\"&\">\n\x01");
    ck_assert_str_eq(out.data, "&lt;a b=&quot;&amp;&quot;&gt;&#xA;�");
    buffer_free(&out);
}
END_TEST

static enum xml_result parse_text(const char *text, struct error *error)
{
    struct stream *stream = stream_of_bytes(bytes_of_text(text));
    enum xml_result result = xml_parse(stream, &(struct xml_handler){ 0 }, NULL, NULL, error);
    stream_close(stream);
    return result;
}

START_TEST(a_blank_file_is_called_empty)
{
    struct error error = { 0 };
    ck_assert_int_eq(parse_text(" \n", &error), XML_DAMAGED);
    assert_contains(error.message, "the file is empty");
}
END_TEST

START_TEST(text_that_is_not_xml_is_called_that)
{
    struct error error = { 0 };
    ck_assert_int_eq(parse_text("int main(void);\n", &error), XML_DAMAGED);
    ck_assert_str_eq(error.message, "line 1: this is not XML");
}
END_TEST

START_TEST(nul_bytes_are_named_as_the_cause)
{
    static const char text[] = "<a>\n<b/>\0\0\0<c/></a>";
    struct error error = { 0 };
    struct stream *stream = stream_of_bytes(bytes_of(text, sizeof text - 1));
    ck_assert_int_eq(xml_parse(stream, &(struct xml_handler){ 0 }, NULL, NULL, &error),
                     XML_DAMAGED);
    assert_contains(error.message, "line 2: NUL bytes");
    stream_close(stream);
}
END_TEST

START_TEST(a_long_run_of_end_tags_is_not_one_long_tag)
{
    enum { DEPTH = 20000 };
    const char *name = test_format("n%01000d", 0);
    struct buffer text = { 0 };
    struct error error = { 0 };
    buffer_repeat(&text, test_format("<%s>", name), DEPTH);
    buffer_repeat(&text, test_format("</%s>", name), DEPTH);
    ck_assert_msg(parse_text(text.data, &error) == XML_WHOLE, "%s", error.message);
    buffer_free(&text);
}
END_TEST

Suite *xml_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("xml", &tests);
    tcase_add_loop_test(tests, everything_before_trouble_is_delivered, 0, COUNT_OF(documents));
    tcase_add_test(tests, escaped_text_holds_no_markup);
    tcase_add_test(tests, text_that_is_not_xml_is_called_that);
    tcase_add_test(tests, nul_bytes_are_named_as_the_cause);
    tcase_add_test(tests, a_long_run_of_end_tags_is_not_one_long_tag);
    tcase_add_test(tests, a_blank_file_is_called_empty);
    return suite;
}
