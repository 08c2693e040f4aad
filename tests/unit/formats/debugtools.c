#include "formats/debugtools/debugtools.h"
#include "base/base64.h"
#include "query/calls/call_query.h"
#include "tests/support/call_builder.h"
#include "tests/support/support.h"

#define METHODS \
    "<Root><Methods><MethodInfoDetailed FunctionID='A' MethodName='&lt;Run&gt;b' TypeName='T' " \
    "ModulePath='C:\\x\\m.dll' Token='6000001'/></Methods>"
#define CALL(sequence) "<MethodFrame FunctionID='a' Sequence='" #sequence "'/>"

static bool parse(struct bytes xml, struct trace *trace, struct error *error)
{
    struct stream *text = stream_of_bytes(xml);
    *trace = (struct trace){ 0 };
    bool ok =
        debugtools_parse(text, &(struct read_request){ .label = "t.xml", .trace = trace }, error);
    stream_close(text);
    return ok;
}

/* A line for each call, exception and warning. */
static const char *describe(struct bytes xml)
{
    struct trace trace;
    struct error error;
    struct buffer text = { 0 };
    if (!parse(xml, &trace, &error))
        buffer_format(&text, "error: %s", error.message);
    const struct calls *calls = trace.calls;
    for (uint32_t call = 0; call < calls->count; call++)
        buffer_format(&text, "%s#%lld^%d\n", frames_name(&trace.frames, calls->frame[call]),
                      (long long)calls->sequence[call], (int)calls->parent[call]);
    for (size_t i = 0; i < trace.exceptions.count; i++) {
        const struct exception *it = &trace.exceptions.items[i];
        buffer_format(&text, "%s %d %d/%d %s\n", it->type, it->status, (int)it->thrown_call,
                      (int)it->handled_call, it->thrown_frame ? it->thrown_frame : "-");
    }
    for (size_t i = 0; i < trace.warnings.list.count; i++)
        buffer_format(&text, "%s\n", trace.warnings.list.items[i].message);
    const char *kept = test_format("%s", buffer_text(&text));
    buffer_free(&text);
    trace_free(&trace);
    return kept;
}

static const char *const readings[][2] = {
    { "<Root><Methods /><Frames /></Root>", "" },
    { METHODS "<Frames><RootFrame ThreadId='-5' ThreadName=' '>" CALL(
          -9223372036854775808) "</RootFrame></Frames></Root>e></junk>",
      "-5#0^-1\nT.<Run>b#-9223372036854775808^0\n" },
    { METHODS "<Frames>" CALL(9)
          CALL(2) "<RootFrame ThreadId='4' ThreadName='ui'/>" CALL(3) "</Frames></Root>",
      "-1#0^-1\nT.<Run>b#9^0\nT.<Run>b#2^0\nui 4#0^-1\n-1#0^-1\nT.<Run>b#3^4\n" },
    { METHODS "<Frames><MethodFrame FunctionID='BB' Sequence='1'/></Frames></Root>",
      "-1#0^-1\n0xBB#1^0\nt.xml: 1 method missing from <Methods>, so shown by id (first on line 1)\n" },
    { METHODS "<Frames>\n<New>" CALL(1) "</New>" CALL(2) "</Frames></Root>",
      "-1#0^-1\nT.<Run>b#2^0\nt.xml: 1 unknown element skipped, with everything inside (first on line 2)\n" },
    { METHODS "<Frames>" CALL(9223372036854775808) "</Frames></Root>",
      "-1#0^-1\nT.<Run>b#0^0\nt.xml: 1 element with a missing or malformed id, sequence or kind (first on line 1)\n" },
    { METHODS
      "<Frames><MethodFrameDetailed FunctionID='A' Sequence='1' Enter='!'/></Frames></Root>",
      "-1#0^-1\nT.<Run>b#1^0\nt.xml: 1 Enter or Leave value not base64, so shown as <Error> (first on line 1)\n" },
    { METHODS "<Frames><RootFrame ThreadId='4'>" CALL(1) CALL(
          5) "</RootFrame></Frames>"
             "<?exception ThreadId='4' Type='E&lt;&#x416;&#66;&x' Status='Caught' ThrownFrame='5' HandledFrame='1'?>"
             "<?exception ThreadId='5' Type='F' ThrownFrame='5'?><?exception ThreadId=4?><?other?></Root>",
      "4#0^-1\nT.<Run>b#1^0\nT.<Run>b#5^0\nE<ЖB&x 1 2/1 T.<Run>b\nF 5 -1/-1 -\n"
      "t.xml: 1 malformed exception skipped\n" },
    { "<Other/>", "error: t.xml: line 1: this XML is not a DebugTools export" },
};

START_TEST(an_export_is_read_with_its_flaws_named)
{
    ck_assert_str_eq(describe(bytes_of_text(readings[_i][0])), readings[_i][1]);
}
END_TEST

START_TEST(a_cut_export_keeps_every_call_before_the_cut)
{
    struct buffer xml = { 0 };
    calls_xml(&xml, "@1{a{>b{<c}} d=00000000/01} @2{a}");
    uint32_t most = 0;
    for (size_t size = 0; size < xml.size - 1; size++) {
        struct trace trace;
        struct error error;
        bool ok = parse(bytes_of(xml.data, size), &trace, &error);
        ck_assert(ok ? warnings_count(&trace.warnings, WARNING_DAMAGE) > 0 : most == 0);
        ck_assert_uint_ge(trace.calls->count, most);
        most = trace.calls->count;
        trace_free(&trace);
    }
    ck_assert_uint_eq(most, 7);
    buffer_free(&xml);
}
END_TEST

START_TEST(base64_reads_back_at_every_length)
{
    uint64_t seed = 3;
    struct buffer plain = { 0 }, text = { 0 }, back = { 0 };
    for (int size = 0; size < 200; size++) {
        buffer_truncate(&text, 0);
        buffer_truncate(&back, 0);
        base64_encode(&text, buffer_bytes(&plain));
        ck_assert(base64_decode(&back, buffer_bytes(&text)));
        ck_assert(bytes_equal(buffer_bytes(&back), buffer_bytes(&plain)));
        buffer_add_char(&plain, (char)random_below(&seed, 256));
    }
    buffer_truncate(&back, 0);
    ck_assert(base64_decode(&back, bytes_of_text("SG k+/w== ")));
    ck_assert_str_eq(buffer_text(&back), "Hi>\xFF");
    ck_assert(!base64_decode(&back, bytes_of_text("SG=k")));
    buffer_free(&plain);
    buffer_free(&text);
    buffer_free(&back);
}
END_TEST

/* Frees the trace. */
static const char *written(struct trace *trace, struct query query)
{
    struct result *result = allocate(1, sizeof *result);
    struct error error;
    ck_assert(call_query_run(trace, &query, NULL, result, NULL, &error));
    FILE *out = fopen(scratch_path("out.xml"), "w");
    struct write_request request = {
        .tree = &result->tree, .trace = trace, .raw = true, .out = out
    };
    ck_assert(debugtools_write(&request, &error));
    fclose(out);
    result_free(result);
    trace_free(trace);
    return (const char *)read_whole_file(scratch_path("out.xml")).data;
}

START_TEST(the_writer_keeps_to_the_form_that_debugtools_imports)
{
    struct trace trace = trace_of_calls("@1{x} @7=ui{a=00000000/{>b}}");
    static const char *const pattern = "b";
    ck_assert_str_eq(
        written(&trace,
                (struct query){ .filters.include = { &pattern, 1 }, .shape.merge_threads = true }),
        "\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n"
        "<Root>\r\n"
        "  <Methods>\r\n"
        "    <MethodInfo FunctionID=\"A1\" MethodName=\"a\" TypeName=\"Demo.App\" ModulePath=\"C:\\bin\\Demo.dll\" />\r\n"
        "    <MethodInfo FunctionID=\"A2\" MethodName=\"b\" TypeName=\"Demo.App\" ModulePath=\"C:\\bin\\Demo.dll\" />\r\n"
        "  </Methods>\r\n"
        "  <Frames>\r\n"
        "    <RootFrame ThreadId=\"7\" ThreadName=\"ui\">\r\n"
        "      <MethodFrameDetailed FunctionID=\"A1\" Sequence=\"1\" Enter=\"AAAAAA==\">\r\n"
        "        <UnmanagedTransitionFrame FunctionID=\"A2\" Sequence=\"2\" Kind=\"M2U\" />\r\n"
        "      </MethodFrameDetailed>\r\n"
        "    </RootFrame>\r\n"
        "  </Frames>\r\n"
        "</Root>");
}
END_TEST

START_TEST(an_exception_survives_an_export_that_leaves_its_call_out)
{
    struct trace trace = trace_of_calls("@7{a{b}}");
    ARRAY_PUSH(trace.exceptions, (struct exception){ .pid = 3,
                                                     .tid = 7,
                                                     .time_ms = 1.5,
                                                     .type = "E?>\"\n",
                                                     .status = EXCEPTION_SUPERSEDED,
                                                     .thrown_frame = "Demo.App.b",
                                                     .thrown_call = 2,
                                                     .handled_call = 1 });
    static const char *const pattern = "a";
    const char *xml = written(&trace, (struct query){ .filters.include = { &pattern, 1 } });
    assert_contains(xml, "</Frames>\r\n  <?exception ThreadId=\"7\"");
    ck_assert_str_eq(describe(bytes_of_text(xml)),
                     "7#0^-1\nDemo.App.a#1^0\nE?>\"\n 3 -1/1 Demo.App.b\n");
}
END_TEST

START_TEST(methods_that_share_an_id_stay_apart)
{
    struct trace trace = trace_of_calls("@7{a}");
    uint32_t twin = calls_method_frame(&trace.frames, 0xA0, "", "Other", "z");
    ARRAY_PUSH(trace.calls->methods, (struct call_method){ twin, 0x6000002, true });
    calls_add(trace.calls, 0, twin, 2, CALL_PLAIN);
    const char *xml = written(&trace, (struct query){ 0 });
    assert_contains(xml, "Token=\"6000002\"");
    ck_assert_str_eq(describe(bytes_of_text(xml)), "7#0^-1\nDemo.App.a#1^0\nOther.z#2^0\n");
}
END_TEST

Suite *debugtools_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("debugtools", &tests);
    tcase_add_loop_test(tests, an_export_is_read_with_its_flaws_named, 0, COUNT_OF(readings));
    tcase_add_test(tests, a_cut_export_keeps_every_call_before_the_cut);
    tcase_add_test(tests, base64_reads_back_at_every_length);
    tcase_add_test(tests, the_writer_keeps_to_the_form_that_debugtools_imports);
    tcase_add_test(tests, an_exception_survives_an_export_that_leaves_its_call_out);
    tcase_add_test(tests, methods_that_share_an_id_stay_apart);
    return suite;
}
