#include "symbols/symbols.h"
#include "tests/support/http_server.h"
#include "tests/support/portable_pdb_builder.h"
#include "tests/support/symbol_files.h"

#define PORTABLE_KEY "12DC0A4FBD7D4F2AA9BE263BACAEB467FFFFFFFF"

static const struct guid no_guid;

static struct portable_pdb *try_reading(struct bytes content, struct error *error)
{
    struct file *file = file_of_bytes(content);
    struct portable_pdb *pdb = is_portable_pdb(file)
                                   ? portable_pdb_read(file, &no_guid, error)
                                   : portable_pdb_read_embedded(file, &no_guid, error);
    file_close(file);
    return pdb;
}

static struct portable_pdb *read_built(struct buffer content)
{
    struct error error = { 0 };
    struct portable_pdb *pdb = try_reading(built(content), &error);
    ck_assert_msg(pdb, "%s", error.message);
    return pdb;
}

static struct location located(struct portable_pdb *pdb, uint32_t token, uint32_t il_offset)
{
    struct location location = { 0 };
    struct error error = { 0 };
    ck_assert_msg(portable_pdb_locate(pdb, token, il_offset, &location, &error), "%s",
                  error.message);
    return location;
}

static const char *spelt(struct location location)
{
    return location.file ? test_format("%s:%u", location.file->path, location.line) : "none";
}

START_TEST(an_offset_has_the_line_of_the_last_visible_statement)
{
    struct portable_pdb *pdb = read_built(portable_pdb_build(&(struct portable_plan){
        .is_large = _i,
        .documents = { { "/src/Cart.cs" }, { "Page.razor", "<p>\n", EMBEDDED_PLAIN } },
        .points = { { 1, 0, 0 },
                    { 1, 2, 10 },
                    { 1, 4, 0 },
                    { 1, 9, 300 },
                    { 1, 20000, 299 },
                    { 3, 0, 7, 1 },
                    { 3, 200, 70000 },
                    { 3, 210, 2, 1 },
                    { 4, 0, 0 } },
    }));
    static const struct {
        uint32_t token, offset;
        const char *place;
    } cases[] = {
        { 0x06000001, 0, "/src/Cart.cs:10" },
        { 0x06000001, 8, "/src/Cart.cs:10" },
        { 0x06000001, 9, "/src/Cart.cs:300" },
        { 0x06000001, 30000, "/src/Cart.cs:299" },
        { 0x06000002, 0, "none" },
        { 0x06000003, 199, "Page.razor:7" },
        { 0x06000003, 200, "/src/Cart.cs:70000" },
        { 0x06000003, 210, "Page.razor:2" },
        { 0x06000004, 0, "none" },
        { 0x06000005, 0, "none" },
        { 0x06000000, 0, "none" },
        { 0x0A000001, 0, "none" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(spelt(located(pdb, cases[i].token, cases[i].offset)), cases[i].place);
    ck_assert_uint_eq(located(pdb, 0x06000003, 0).file->embedded.size, 8);
    ck_assert_uint_eq(located(pdb, 0x06000001, 0).file->embedded.size, 0);
    portable_pdb_free(pdb);
}
END_TEST

START_TEST(embedded_source_is_unpacked_and_checked)
{
    struct portable_pdb *pdb = read_built(portable_pdb_sample());
    const struct source_file *cart = located(pdb, 0x06000001, 0).file;
    struct buffer text = { 0 };

    ck_assert(source_file_unpack(cart, &text));
    ck_assert(source_file_unpack(located(pdb, 0x06000003, 0).file, &text));
    ck_assert_str_eq(test_keep(&text), "class Cart {}\n<p>\n");
    ck_assert(!source_file_unpack(&(struct source_file){ 0 }, &text));

    for (int change = -1; change <= 1; change += 2) {
        struct source_file wrong_size = *cart;
        char *copy = arena_copy(test_arena(), cart->embedded);
        copy[0] = (char)(copy[0] + change);
        wrong_size.embedded.data = (const uint8_t *)copy;
        ck_assert(!source_file_unpack(&wrong_size, &text));
        ck_assert_uint_eq(text.size, 0);
    }
    buffer_free(&text);
    portable_pdb_free(pdb);
}
END_TEST

START_TEST(a_checkout_with_other_line_ends_is_the_same_source)
{
    static const char *const copies[] = { "a\nb\n", "a\r\nb\r\n", "\xEF\xBB\xBF\x61\r\nb\r\n" };
    struct portable_pdb *pdb = read_built(portable_pdb_build(&(struct portable_plan){
        .documents = { { "a.cs", copies[_i] }, { "b.cs" } },
        .points = { { 1, 0, 1 }, { 2, 0, 1, 1 } },
    }));
    const struct source_file *file = located(pdb, 0x06000001, 0).file;

    for (size_t i = 0; i < COUNT_OF(copies); i++)
        ck_assert_int_eq(source_file_compare(file, bytes_of_text(copies[i])), SOURCE_SAME);
    ck_assert_int_eq(source_file_compare(file, bytes_of_text("\na\nb\n")), SOURCE_DIFFERS);
    ck_assert_int_eq(source_file_compare(file, bytes_of_text("")), SOURCE_DIFFERS);
    ck_assert_int_eq(source_file_compare(located(pdb, 0x06000002, 0).file, bytes_of_text("a")),
                     SOURCE_UNCHECKED);
    portable_pdb_free(pdb);
}
END_TEST

START_TEST(a_cut_or_damaged_file_is_refused_or_read_safely)
{
    struct bytes whole = built(portable_pdb_sample());
    uint64_t seed = 19;
    struct error error = { 0 };

    if (_i)
        whole = built(assembly_build(whole));
    for (size_t size = 0; size < whole.size; size += 3)
        ck_assert_ptr_null(try_reading(bytes_of(whole.data, size), &error));
    assert_contains(error.message, _i ? "damaged in its embedded PDB" : "truncated at byte");
    for (int round = 0; round < 500; round++) {
        struct portable_pdb *pdb = try_reading(with_damage(whole, &seed), &error);
        for (uint32_t token = 0x06000001; pdb && token < 0x06000005; token++) {
            struct location location = { 0 };
            if (!portable_pdb_locate(pdb, token, 205, &location, &error))
                assert_contains(error.message, "damaged in the lines of method 0x0600000");
            ck_assert((location.file != NULL) == (location.line != 0));
        }
        portable_pdb_free(pdb);
    }
}
END_TEST

static struct bytes app_portable_pdb(bool matches)
{
    struct portable_plan plan = { .guid = APP_GUID,
                                  .documents = { { .path = "/src/App.cs" } },
                                  .points = { { 1, 0, 12, 0 } } };
    plan.guid.bytes[15] ^= !matches;
    return built(portable_pdb_build(&plan));
}

static void put_file(const char *name, struct bytes content)
{
    ck_assert_int_eq(run_shell("mkdir -p \"$(dirname '%s')\"", name).status, 0);
    scratch_file(name, content);
}

/* Returns the line of the first method of app/App.dll, or else why it has none. */
static const char *look_up_in(const char *store, struct guid guid)
{
    struct error error = { 0 };
    struct trace trace = { 0 };
    struct location location;

    put_file("traces/a.nettrace", bytes_of_text("trace"));
    struct input *input = input_open(scratch_path("traces/a.nettrace"), NULL, &error);
    struct symbols *symbols = symbols_new(input, &trace);
    symbols_use_path(symbols, test_format("srv*%s*%s", scratch_path("cache"), store));
    uint32_t id = symbols_binary_of_assembly(
        symbols, &(struct image){ .path = scratch_path("app/App.dll"),
                                  .pdb_name = scratch_path("obj/App.pdb"),
                                  .pdb_guid = guid,
                                  .pdb_age = 1 });
    ck_assert(symbols_search(symbols, id, NULL, &error));
    const char *trouble = symbols_binary(symbols, id)->finding.file_trouble;
    if (symbols_locate_il(symbols, id, 0x06000001, 0, &location))
        ck_assert_ptr_eq(symbols_source_file(symbols, location.file->path), location.file);
    const char *outcome = trouble ? test_format("%s", trouble) : spelt(location);
    symbols_free(symbols);
    input_close(input);
    return outcome;
}

#define look_up(guid) look_up_in(scratch_path("store"), guid)

static const char *const places[] = {
    "app/App.pdb", "traces/app.PDB", "obj/App.pdb",   "store/App.pdb",
    "app/App.dll", "traces/App.dll", "store/App.dll", ("store/app.pdb/" PORTABLE_KEY "/app.pdb"),
};

static void put_pdb(const char *place, bool matches)
{
    struct bytes pdb = app_portable_pdb(matches);
    put_file(place, strstr(place, ".dll") ? built(assembly_build(pdb)) : pdb);
}

START_TEST(a_pdb_is_found_in_each_place_and_only_if_it_matches)
{
    struct guid guid = APP_GUID;

    ck_assert_str_eq(look_up(guid), "none");
    put_pdb(places[_i], false);
    assert_contains(look_up(guid), test_format("%s is for another build", places[_i]));
    ck_assert_str_eq(scratch_listing("cache"), "");
    put_pdb(places[_i], true);
    ck_assert_str_eq(look_up(guid), "/src/App.cs:12");
    bool is_cached = strstr(places[_i], "store") && strstr(places[_i], ".pdb");
    ck_assert_str_eq(scratch_listing("cache"),
                     is_cached ? "App.pdb/" PORTABLE_KEY "/App.pdb\n" : "");
}
END_TEST

START_TEST(what_does_not_serve_hides_no_pdb_that_does)
{
    struct guid guid = APP_GUID;

    put_file("app/App.dll", built(assembly_build((struct bytes){ 0 })));
    ck_assert_int_eq(run_shell("mkfifo app/App.pdb").status, 0);
    ck_assert_str_eq(look_up(guid), "none");
    put_pdb("traces/App.pdb", false);
    put_pdb("store/App.pdb", true);
    ck_assert_str_eq(look_up(guid), "/src/App.cs:12");
}
END_TEST

START_TEST(a_windows_pdb_serves_too_and_is_cached_under_its_own_key)
{
    struct guid guid = APP_GUID;

    put_file(
        "store/App.pdb",
        built(pdb_build(&(struct pdb_plan){
            .identity = { APP_GUID, 1 },
            PDB_SYMBOLS({ PDB_METHOD, 0x1000, 8, "Main", 0x06000001, .lines = { { 0, 7 } } }) })));
    ck_assert_str_eq(look_up(guid), PDB_SOURCE ":7");
    ck_assert_str_eq(scratch_listing("cache"),
                     "App.pdb/12DC0A4FBD7D4F2AA9BE263BACAEB4671/App.pdb\n");
}
END_TEST

#if defined(HAVE_LIBCURL) && HAVE_LIBCURL
START_TEST(a_server_is_asked_for_the_pdb_but_not_the_assembly)
{
    struct guid guid = APP_GUID;
    struct http_server server = HTTP_SERVER({ "/", .body = app_portable_pdb(true) });

    ck_assert_str_eq(look_up_in(server.url, guid), "/src/App.cs:12");
    ck_assert_str_eq(http_server_stop(server), "/App.pdb/" PORTABLE_KEY "/App.pdb\n");
}
END_TEST
#endif

START_TEST(a_trace_without_a_guid_gets_no_pdb)
{
    put_file("app/App.pdb", built(portable_pdb_sample()));
    ck_assert_str_eq(look_up(no_guid), "none");
}
END_TEST

Suite *portable_pdb_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("portable_pdb", &tests);

    tcase_add_loop_test(tests, an_offset_has_the_line_of_the_last_visible_statement, 0, 2);
    tcase_add_test(tests, embedded_source_is_unpacked_and_checked);
    tcase_add_loop_test(tests, a_checkout_with_other_line_ends_is_the_same_source, 0, 3);
    tcase_add_loop_test(tests, a_cut_or_damaged_file_is_refused_or_read_safely, 0, 2);
    tcase_add_loop_test(tests, a_pdb_is_found_in_each_place_and_only_if_it_matches, 0,
                        COUNT_OF(places));
    tcase_add_test(tests, what_does_not_serve_hides_no_pdb_that_does);
    tcase_add_test(tests, a_windows_pdb_serves_too_and_is_cached_under_its_own_key);
#if defined(HAVE_LIBCURL) && HAVE_LIBCURL
    tcase_add_test(tests, a_server_is_asked_for_the_pdb_but_not_the_assembly);
#endif
    tcase_add_test(tests, a_trace_without_a_guid_gets_no_pdb);
    return suite;
}
