#include "events/fields.h"
#include "events/known_events.h"
#include "events/providers.h"
#include "tests/support/etl_builder.h"
#include "tests/support/event_log.h"
#include "tests/support/support.h"

#include <math.h>

static const struct guid SHOP = GUID(0x11111111, 0x2222, 0x3333, 0x4444, 0x555555555555);

static struct etl_builder *begin(void)
{
    return etl_begin((struct etl_options){ .buffer_size = 8192 });
}

START_TEST(every_built_in_layout_is_well_formed_and_in_order)
{
    const struct known_events *tables[] = {
        &kernel_events,      &image_id_events,    &system_config_events,
        &metadata_events,    &winsat_events,      &clr_events,
        &clr_rundown_events, &clr_private_events, &sample_profiler_events,
        &tpl_events,         &framework_events,   &universal_system_events,
        &universal_events,   &debugtools_events,  &powershell_events,
    };
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (size_t index = 0; index < tables[table]->count; index++) {
            const struct known_event *event = &tables[table]->items[index];
            ck_assert_msg(!event->layout || schema_of_layout(test_arena(), event->layout), "%s",
                          event->layout);
            ck_assert(
                index == 0 || event[-1].id < event->id ||
                (event[-1].id == event->id && event[-1].since_version < event->since_version));
        }
    }
    ck_assert_ptr_null(schema_of_layout(test_arena(), "A:u8[Missing]"));
    ck_assert_ptr_null(schema_of_layout(test_arena(), "A:u8=Missing"));
    ck_assert_ptr_null(schema_of_layout(test_arena(), "A:u9"));
}
END_TEST

START_TEST(an_event_source_has_the_guid_that_dotnet_gives_it)
{
    char text[GUID_TEXT_SIZE];
    struct guid guid = provider_guid_of_event_source("microsoft-BUILD");
    ck_assert_str_eq(guid_format(&guid, text), "d44a2098-821f-5808-4cea-1e24e982ca37");
    guid = provider_guid_of_name("Microsoft-Windows-DotNETRuntime");
    ck_assert_int_eq(provider_of_guid(&guid), PROVIDER_CLR);
    guid = provider_guid_of_event_source("é😀");
    struct guid upper = provider_guid_of_event_source("É😀");
    ck_assert(guid_equal(&guid, &upper));
}
END_TEST

START_TEST(older_versions_end_early_and_a_cut_field_shows_as_hex)
{
    struct etl_builder *etl = begin();
    etl_clr(etl, 1, 0, PAYLOAD(U32(3), U32(1)), NO_STACK);
    etl_clr(etl, 1, 1, PAYLOAD(U32(3), U32(2), U32(77)), NO_STACK);
    etl_clr(etl, 35, 5, PAYLOAD(U32(0), U16(1), U64(9)), NO_STACK);
    etl_clr(etl, 35, 0, PAYLOAD(U32(0), U8(1)), NO_STACK);
    etl_clr(etl, 80, 1, CLR_EXCEPTION("E", "", 0x45), NO_STACK);
    etl_clr(etl, 39, 0, PAYLOAD(WSTR("CommittedUsage"), U32(10), U16(1), U64(4096)), NO_STACK);
    etl_clr(etl, 39, 0, PAYLOAD(WSTR("Other"), U32(1), U8(0xAB)), NO_STACK);
    ck_assert_str_eq(log_of_file(etl_finish(etl), LOG_NAME | LOG_FIELDS),
                     "GC/Start Count=3 Reason=Induced\n"
                     "GC/Start Count=3 Depth=2 Reason=77\n"
                     "GC/Triggered Reason=AllocSmall ClrInstanceID=1\n"
                     "GC/Triggered Reason=AllocSmall Undecoded=0000000001\n"
                     "Exception/Start ExceptionType=E ExceptionMessage=\"\" ExceptionEIP=0x0 "
                     "ExceptionHRESULT=0x80131500 ExceptionFlags=HasInnerException|ReThrown|0x40 "
                     "ClrInstanceID=0\n"
                     "GC/CommittedUsage Version=1 TotalCommittedInUse=4096\n"
                     "GC/DynamicEvent Name=Other DataSize=1 Data=AB\n");
}
END_TEST

START_TEST(kernel_events_have_users_addresses_and_bit_fields)
{
    struct etl_builder *etl = begin();
    etl_kernel(etl, ETL_SYSTEM, 0x0301, 3,
               PAYLOAD(PTR(1), U32(2), U32(3), U32(0), U32(-1), PTR(0), PTR(9), PTR(0), U8(1),
                       U8(1), ZEROS(5), U8(5), U32(18), ASTR("a.exe"), WSTR("a b")));
    etl_kernel(
        etl, ETL_SYSTEM, 0x060B, 2,
        PAYLOAD(U32(2), U32(10), U32(0x0100007F), U32(0x0200000A), U16(0x5000), U16(0xBB01)));
    etl_kernel(etl, ETL_PERFINFO, 0x0F2E, 2,
               PAYLOAD(PTR(1), U32(2), U16(1), U8(8 << 3 | 2), U8(0)));
    etl_at(etl, 5);
    etl_stack(etl, 4, STACK(0xA, 0xB));
    const char *log = log_of_file(etl_finish(etl), LOG_FIELDS);
    assert_contains(log, "ExitStatus=-1 PageDirectoryBase=0x0 UserSID=S-1-5-18 ImageFileName=a.exe "
                         "CommandLine=\"a b\"\n");
    assert_contains(log, "daddr=127.0.0.1 saddr=10.0.0.2 dport=80 sport=443\n");
    assert_contains(log, "ExecutingDPC=false ExecutingISR=true Priority=8 Rank=0\n");
    assert_contains(log, "EventTimeStampRelativeMSec=4 ProcessID=0 ThreadID=0 Frames=[0xa,0xb]\n");
}
END_TEST

static bool add_file_name(void *context, const struct event *event)
{
    if (strcmp(event->type->name, "DiskIO/Read") == 0 ||
        strcmp(event->type->name, "FileIO/Close") == 0) {
        ck_assert(event_field_text(event, "filename", SPELL_PLAIN, context));
        buffer_add_char(context, ';');
    }
    return true;
}

START_TEST(a_file_key_has_the_name_that_it_had_then)
{
    const struct guid config = GUID(0x9b79ee91, 0xb5fd, 0x41c0, 0xa243, 0x4248e266e9d0);
    struct etl_builder *etl = begin();
    etl_classic(etl, config, 35, 0, PAYLOAD(WSTR("\\Device\\HarddiskVolume2\\"), WSTR("C:\\")));
    etl_disk_read(etl, 1, 512, 1);
    etl_kernel(etl, ETL_PERFINFO, 0x0423, 2,
               PAYLOAD(PTR(1), WSTR("\\Device\\HarddiskVolume2\\old")));
    etl_kernel(etl, ETL_PERFINFO, 0x0420, 2, PAYLOAD(PTR(1), WSTR("new")));
    etl_disk_read(etl, 1, 512, 1);
    etl_disk_read(etl, 2, 512, 1);
    etl_disk_read(etl, 3, 512, 1);
    etl_kernel(etl, ETL_SYSTEM, 0x0440, 3, PAYLOAD(PTR(0), PTR(7), ZEROS(16), WSTR("opened")));
    etl_kernel(etl, ETL_SYSTEM, 0x0442, 3, PAYLOAD(PTR(0), PTR(7), PTR(8), U32(1)));
    etl_file_name(etl, 2, "late");
    struct buffer file = etl_finish(etl), names = { 0 };
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    log_of_pass(&opened, 0);
    ck_assert(opened.stream->learnt_files_late);
    opened.stream->ops->scan_from(opened.stream, 0, (struct event_sink){ add_file_name, &names });
    ck_assert_str_eq(buffer_text(&names), "C:\\old;new;late;;opened;");
    close_events(&opened);
    buffer_free(&file);
    buffer_free(&names);
}
END_TEST

static void trace_logging(struct etl_builder *etl, struct payload schema, struct payload payload)
{
    etl_event(
        etl, &(struct etl_event){
                 .provider = SHOP, .provider_name = "Shop", .schema = schema, .payload = payload });
}

START_TEST(tracelogging_events_describe_themselves)
{
    struct etl_builder *etl = begin();
    trace_logging(etl,
                  PAYLOAD(ASTR("Order"), ASTR("Items"), U8(24 | 0x40 | 0x80), U8(2), ASTR("Name"),
                          U8(1), ASTR("Sizes"), U8(4 | 0x20), U16(2), ASTR("Paid"), U8(4 | 0x80),
                          U8(0x83), U8(0x81), U8(1)),
                  PAYLOAD(U16(2), WSTR("a"), U8(1), U8(2), WSTR("b"), U8(3), U8(4), U8(1)));
    trace_logging(etl,
                  PAYLOAD(ASTR("Other"), ASTR("g"), U8(15), ASTR("t"), U8(17), ASTR("s"), U8(18),
                          ASTR("b"), U8(14), ASTR("r"), U8(11), ASTR("n"), U8(12), ASTR("c"),
                          U8(0x60), U16(1), U8(0), ASTR("z"), U8(2)),
                  PAYLOAD(RAW(&SHOP, 16), U64(116444736000000001), U16(2020), U16(2), U16(0),
                          U16(3), ZEROS(8), U16(1), U8(0xFE), U32(0x3FC00000), F64(NAN), U16(1),
                          U8(7), RAW("no end\xFF", 7)));
    trace_logging(etl, PAYLOAD(ASTR("Short"), ASTR("a"), U8(7), ASTR("b"), U8(7)), PAYLOAD(U32(1)));
    ck_assert_str_eq(
        log_of_file(etl_finish(etl), LOG_PROVIDER | LOG_NAME | LOG_JSON),
        "Shop Order {\"Items\":[{\"Name\":\"a\",\"Sizes\":[1,2]},{\"Name\":\"b\",\"Sizes\":[3,4]}],"
        "\"Paid\":true}\n"
        "Shop Other {\"g\":\"11111111-2222-3333-4444-555555555555\","
        "\"t\":\"1970-01-01T00:00:00.0000001Z\",\"s\":\"2020-02-03T00:00:00.000\",\"b\":\"FE\","
        "\"r\":1.5,\"n\":\"NaN\",\"c\":\"07\",\"z\":\"no end\xEF\xBF\xBD\"}\n"
        "Shop Short {\"a\":1,\"Undecoded\":\"01000000\"}\n");
}
END_TEST

START_TEST(nested_empty_arrays_and_deep_structs_cost_nothing)
{
    struct buffer nested = { 0 };
    struct etl_builder *etl = begin();
    for (int depth = 1; depth <= 100; depth++) {
        put_payload(&nested, PAYLOAD(ASTR("s"), U8(24 | 0x20 | 0x80), U8(1), U16(65535)), 0);
        if (depth == 8 || depth == 100)
            trace_logging(etl, PAYLOAD(ASTR("E"), RAW(nested.data, nested.size), ASTR("e"), U8(24)),
                          PAYLOAD(U8(1)));
    }
    ck_assert_str_eq(log_of_file(etl_finish(etl), LOG_FIELDS), "s=[]\nUndecoded=01\n");
    buffer_free(&nested);
}
END_TEST

static bool check_spellings(void *context, const struct event *event)
{
    struct field_reader reader = field_reader_of(event);
    for (struct field field; field_next(&reader, &field);) {
        field_add_text(&field, SPELL_PERFVIEW, context);
        buffer_add_char(context, ' ');
    }
    double number;
    uint64_t integer;
    ck_assert(event_field_number(event, "I", &number) && number == -1234567);
    ck_assert(event_field_number(event, "d", &number) && number == 1234.5);
    ck_assert(event_field_integer(event, "l", &integer) && integer == INT64_MAX);
    ck_assert(!event_field_number(event, "a", &number) &&
              !event_field_integer(event, "d", &integer));
    ck_assert(event_type_has_field(event->type, "U") && !event_type_has_field(event->type, "x"));
    return false;
}

START_TEST(fields_have_numbers_and_perfviews_spelling)
{
    struct etl_builder *etl = begin();
    trace_logging(etl,
                  PAYLOAD(ASTR("E"), ASTR("i"), U8(7), ASTR("l"), U8(9), ASTR("u"), U8(10),
                          ASTR("d"), U8(12), ASTR("b"), U8(13), ASTR("a"), U8(7 | 0x40)),
                  PAYLOAD(U32(-1234567), U64(INT64_MAX), U64(1234), F64(1234.5), U32(1), U16(2),
                          U32(1000), U32(2)));
    struct buffer file = etl_finish(etl), text = { 0 };
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    opened.stream->ops->scan_from(opened.stream, 1, (struct event_sink){ check_spellings, &text });
    ck_assert_str_eq(buffer_text(&text),
                     "-1,234,567 9,223,372,036,854,775,807 0x000004d2 1,234.500 True [1000,2] ");
    close_events(&opened);
    buffer_free(&file);
    buffer_free(&text);
}
END_TEST

static const char manifest[] =
    "<instrumentationManifest><provider name='Shop'>"
    "<maps><valueMap name='Size'><map value='0x1' message='$(string.large)'/></valueMap></maps>"
    "<events><event value='1' version='0' task='Order' opcode='win:Start' template='T'/>"
    "<event value='2' symbol='Ping'/><event value='3' task='Lost' template='None'/></events>"
    "<templates><template tid='T'><data name='size' inType='win:UInt32' map='Size'/>"
    "<data name='n' inType='win:UInt16'/><data name='blob' inType='win:Binary' length='n'/>"
    "<struct name='s' count='2'><data name='x' inType='win:UInt8'/></struct></template></templates>"
    "</provider><stringTable><string id='large' value='Large'/></stringTable>"
    "</instrumentationManifest>";

START_TEST(a_late_manifest_serves_the_next_pass_from_its_start)
{
    struct etl_builder *etl = begin();
    etl_event(etl,
              &(struct etl_event){ .provider = SHOP,
                                   .id = 1,
                                   .version = 1,
                                   .payload = PAYLOAD(U32(1), U16(1), U8(0xAB), U8(5), U8(6)) });
    etl_event(etl, &(struct etl_event){ .provider = SHOP, .id = 2 });
    etl_event(etl, &(struct etl_event){ .provider = SHOP, .id = 3, .payload = PAYLOAD(U8(1)) });
    etl_manifest(etl, SHOP, "<cut", 100);
    etl_manifest(etl, SHOP, manifest, 100);
    struct buffer file = etl_finish(etl);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    assert_contains(log_of_pass(&opened, LOG_PROVIDER | LOG_NAME | LOG_FIELDS),
                    "Provider(11111111-2222-3333-4444-555555555555) EventID(1) Undecoded=01");
    ck_assert(opened.stream->learnt_schemas_late);
    assert_contains(log_of_pass(&opened, LOG_PROVIDER | LOG_NAME | LOG_FIELDS),
                    "Shop Order/Start size=Large n=1 blob=AB s=[{x=5},{x=6}]\nShop Ping\n"
                    "Shop Lost Undecoded=01\nShop ManifestData ");
    ck_assert(!opened.stream->learnt_schemas_late);
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

#define PROPERTY(flags, name, in, out, map, count, length) \
    U32(flags), U32(name), U16(in), U16(out), U32(map), U16(count), U16(length), U32(0)

START_TEST(merged_metadata_describes_an_installed_provider)
{
    const struct guid merged = GUID(0xbbccf6c1, 0x6cd1, 0x48c4, 0x80ff, 0x839482e37671);
    enum {
        TEXTS = 112 + 5 * 24,
        A = TEXTS,
        B = A + 4,
        C = B + 4,
        TASK = C + 4,
        OPCODE = TASK + 14
    };
    struct etl_builder *etl = begin();
    etl_classic(etl, merged, 32, 0,
                PAYLOAD(RAW(&SHOP, 16), ZEROS(16), U16(4), U8(0), U16(0), U8(2), ZEROS(14), U32(A),
                        ZEROS(12), U32(TASK), U32(OPCODE), ZEROS(24), U32(5), U32(4), U32(0),
                        PROPERTY(0, A, 4, 0, C, 1, 1), PROPERTY(2, B, 1, 0, 0, 1, 0),
                        PROPERTY(1 | 4, C, 4, 1, 0, 0, 0), PROPERTY(0, TASK, 8, 18, 0, 1, 4),
                        PROPERTY(0, A, 307, 0, 0, 2, 1), WSTR("a"), WSTR("b"), WSTR("c"),
                        WSTR("My Op "), WSTR("win:Stop")));
    etl_classic(etl, merged, 33, 0,
                PAYLOAD(RAW(&SHOP, 16), U32(24), U32(2), U32(1), U32(0), U32(28), U32(1), WSTR("c"),
                        WSTR("One ")));
    etl_event(etl,
              &(struct etl_event){ .provider = SHOP,
                                   .id = 4,
                                   .payload = PAYLOAD(U8(1), U16('x'), RAW("hi", 2), U32(255)) });
    assert_contains(log_of_file(etl_finish(etl), LOG_PROVIDER | LOG_NAME | LOG_FIELDS),
                    "\na MyOp/Stop a=One b=x c=[{a=hi}] My Op=0xff\n");
}
END_TEST

Suite *payloads_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("payloads", &tests);

    tcase_add_test(tests, every_built_in_layout_is_well_formed_and_in_order);
    tcase_add_test(tests, an_event_source_has_the_guid_that_dotnet_gives_it);
    tcase_add_test(tests, older_versions_end_early_and_a_cut_field_shows_as_hex);
    tcase_add_test(tests, kernel_events_have_users_addresses_and_bit_fields);
    tcase_add_test(tests, a_file_key_has_the_name_that_it_had_then);
    tcase_add_test(tests, tracelogging_events_describe_themselves);
    tcase_add_test(tests, nested_empty_arrays_and_deep_structs_cost_nothing);
    tcase_add_test(tests, fields_have_numbers_and_perfviews_spelling);
    tcase_add_test(tests, a_late_manifest_serves_the_next_pass_from_its_start);
    tcase_add_test(tests, merged_metadata_describes_an_installed_provider);
    return suite;
}
