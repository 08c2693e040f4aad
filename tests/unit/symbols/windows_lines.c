#include "base/text.h"
#include "tests/support/symbol_files.h"

#define SITE_END \
    { \
        .kind = PDB_SITE_END \
    }

static bool try_reading(struct bytes content, enum pdb_code code, struct found_symbols *found)
{
    struct error error = { 0 };
    struct file *file = file_of_bytes(content);
    bool ok = pdb_read(file, &(struct pdb_identity){ 0 }, code, &found->functions, &found->lines,
                       NULL, &error);
    file_close(file);
    return ok;
}

static struct found_symbols read_built(struct buffer content, enum pdb_code code)
{
    struct found_symbols found = { 0 };
    ck_assert(try_reading(built(content), code, &found));
    return found;
}

#define READ(...) read_built(pdb_build(&(struct pdb_plan){ __VA_ARGS__ }), PDB_NATIVE)

/* Returns a chain as "inner cart.h:3 < outer cart.cpp:10", or the error. */
static const char *chain_at(struct found_symbols *found, uint32_t address, uint32_t il_offset,
                            enum location_detail detail)
{
    struct location innermost = { .function = functions_find(&found->functions, address) };
    struct error error = { 0 };
    struct buffer text = { 0 };

    if (!innermost.function || !found->lines)
        return "none";
    uint32_t offset = functions_offset(&found->functions, innermost.function, address) + il_offset;
    if (!pdb_lines_locate(found->lines, offset, detail, &innermost, &error))
        return test_format("%s", error.message);
    for (const struct location *link = &innermost; link; link = link->inlined_into) {
        buffer_format(&text, "%s%s", text.size ? " < " : "", link->function->name);
        if (link->file)
            buffer_format(&text, " %s:%u", path_base_name(link->file->path), link->line);
    }
    return test_keep(&text);
}

#define assert_chain(address, text) \
    ck_assert_str_eq(chain_at(&found, address, 0, LOCATE_LINES), text)

START_TEST(an_address_has_the_last_visible_line_before_it)
{
    struct found_symbols found = READ(PDB_SYMBOLS(
        { PDB_PROCEDURE, 0x1000, 0x40, "f",
          .lines = { { 4, 10 }, { 0x20, 13 }, { 8, 11 }, { 8, 3, true }, { 0x30, 0xF00F00 } } },
        { PDB_PROCEDURE, 0x1040, 0x10, .name = "bare" },
        { PDB_COLD_PART, 0x80000, 0x10, .parent = 0x1000, .lines = { { 0, 15 } } }));

    assert_chain(0x1000, "f cart.cpp:10");
    assert_chain(0x1008, "f cart.h:3");
    assert_chain(0x101F, "f cart.h:3");
    assert_chain(0x103F, "f cart.cpp:13");
    assert_chain(0x1040, "bare");
    assert_chain(0x80004, "f cart.cpp:15");
    found_symbols_free(&found);
}
END_TEST

START_TEST(inline_sites_nest_and_are_named_like_procedures)
{
    struct found_symbols found = read_built(pdb_sample(), PDB_NATIVE);

    assert_chain(0x1003, "shop::total cart.cpp:10");
    assert_chain(0x1004, "Cart::Cart cart.h:21 < shop::total cart.cpp:10");
    assert_chain(0x100F, "std::min cart.h:30 < Cart::Cart cart.cpp:21 < shop::total cart.h:3");
    assert_chain(0x1010, "Cart::Cart cart.cpp:21 < shop::total cart.h:3");
    assert_chain(0x1018, "shop::total cart.h:3");
    ck_assert_str_eq(chain_at(&found, 0x1008, 0, LOCATE_INLINED),
                     "std::min < Cart::Cart < shop::total");
    ck_assert_str_eq(chain_at(&found, 0x1008, 0, LOCATE_FUNCTION), "shop::total");
    found_symbols_free(&found);
}
END_TEST

START_TEST(a_site_may_have_gaps_go_back_in_lines_and_lie_in_cold_code)
{
    struct found_symbols found = READ(PDB_SYMBOLS(
        { PDB_PROCEDURE, 0x1000, 0x400, "f", .lines = { { 0, 1 } } },
        { PDB_SITE, .name = "{dtor}", .class_name = "a::B<c::D>", .lines = { { 0, 50 } },
          .annotations = "\x03\x02\x04\x02\x06\x07\x0C\x02\x81\x01\x02\x01\x01\x10\x0C\x04\x01" },
        SITE_END, { PDB_SITE, .name = "", .annotations = "\x0C\x02\x20" }, SITE_END,
        { PDB_PROCEDURE, 0x1400, 0x10, .name = "g" },
        { PDB_SITE, .name = "h", .annotations = "\x0C\x02\x08" }, SITE_END));

    assert_chain(0x1003, "a::B<c::D>::~B<c::D> cart.h:50 < f cart.cpp:1");
    assert_chain(0x1004, "f cart.cpp:1");
    assert_chain(0x1105, "a::B<c::D>::~B<c::D> cart.h:47 < f cart.cpp:1");
    assert_chain(0x1107, "f cart.cpp:1");
    assert_chain(0x1011, "f cart.cpp:1");
    assert_chain(0x1020, "f cart.cpp:1");
    assert_chain(0x1008, "f cart.cpp:1");
    assert_chain(0x1408, "h < g");
    found_symbols_free(&found);
}
END_TEST

START_TEST(a_folded_function_keeps_the_lines_of_its_name)
{
    struct found_symbols found =
        READ(PDB_SYMBOLS({ PDB_PROCEDURE, 0x1000, 8, "first", .lines = { { 0, 10 } } },
                         { PDB_PROCEDURE, 0x1000, 8, "mid", .lines = { { 0, 20 } } },
                         { PDB_PROCEDURE, 0x1000, 8, "last", .lines = { { 0, 30 } } }));

    assert_chain(0x1004, "mid cart.cpp:20");
    found_symbols_free(&found);
}
END_TEST

START_TEST(moved_code_has_the_lines_of_where_it_was_linked)
{
    static const struct moved_code moves[] = { { 0x5000, 0x1010 }, { 0x5010, 0x1000 } };
    struct found_symbols found =
        READ(PDB_SYMBOLS({ PDB_PROCEDURE, 0x1000, 0x20, "f", .lines = { { 0, 1 }, { 0x10, 2 } } }),
             .moves = moves, .move_count = COUNT_OF(moves));

    assert_chain(0x5000, "f cart.cpp:2");
    assert_chain(0x5010, "f cart.cpp:1");
    found_symbols_free(&found);
}
END_TEST

START_TEST(inlining_past_the_limit_counts_as_its_caller)
{
    struct pdb_symbol *symbols = arena_allocate(test_arena(), 300, sizeof *symbols);
    symbols[0] = (struct pdb_symbol){ PDB_PROCEDURE, 0x1000, 8, "f", .lines = { { 0, 1 } } };
    for (size_t i = 1; i < 300; i++)
        symbols[i] = (struct pdb_symbol){ PDB_SITE, .name = "g", .annotations = "\x0C\x02\x01" };
    struct found_symbols found = READ(.symbols = symbols, .symbol_count = 300);

    ck_assert_uint_eq(strlen(chain_at(&found, 0x1001, 0, LOCATE_INLINED)),
                      INLINE_DEPTH_LIMIT * strlen("g < ") + 1);
    found_symbols_free(&found);
}
END_TEST

START_TEST(a_managed_method_is_found_by_its_token)
{
    struct found_symbols found =
        read_built(pdb_build(&(struct pdb_plan){ PDB_SYMBOLS(
                       { PDB_METHOD, 0x1000, 0x10, "A", 0x06000002, .lines = { { 0, 5 } } },
                       { PDB_METHOD, 0x1010, 0x10, "B", 0x06000001,
                         .lines = { { 0, 0xFEEFEE }, { 2, 8 }, { 6, 9 }, { 8, 0xFEEFEE } } }) }),
                   PDB_MANAGED);

    assert_contains(chain_at(&found, 0x06000001, 0, LOCATE_LINES), "cart.cpp:8");
    assert_contains(chain_at(&found, 0x06000001, 9, LOCATE_LINES), "cart.cpp:9");
    assert_contains(chain_at(&found, 0x06000002, 15, LOCATE_LINES), "cart.cpp:5");
    assert_lacks(chain_at(&found, 0x06000002, 16, LOCATE_LINES), "cart.cpp");
    ck_assert_str_eq(chain_at(&found, 0x06000003, 0, LOCATE_LINES), "none");
    found_symbols_free(&found);
}
END_TEST

START_TEST(damaged_lines_are_told_of_once)
{
    struct bytes whole = built(pdb_sample());
    uint64_t seed = 19;
    size_t told = 0;

    for (int round = 0; round < 1000; round++) {
        struct found_symbols found = { 0 };
        try_reading(with_damage(whole, &seed), PDB_NATIVE, &found);
        told += text_starts_with(chain_at(&found, 0x1008, 0, LOCATE_LINES), "damaged");
        ck_assert(!text_starts_with(chain_at(&found, 0x1008, 0, LOCATE_LINES), "damaged"));
        found_symbols_free(&found);
    }
    ck_assert_uint_gt(told, 0);
}
END_TEST

Suite *windows_lines_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("windows_lines", &tests);

    tcase_add_test(tests, an_address_has_the_last_visible_line_before_it);
    tcase_add_test(tests, inline_sites_nest_and_are_named_like_procedures);
    tcase_add_test(tests, a_site_may_have_gaps_go_back_in_lines_and_lie_in_cold_code);
    tcase_add_test(tests, a_folded_function_keeps_the_lines_of_its_name);
    tcase_add_test(tests, moved_code_has_the_lines_of_where_it_was_linked);
    tcase_add_test(tests, inlining_past_the_limit_counts_as_its_caller);
    tcase_add_test(tests, a_managed_method_is_found_by_its_token);
    tcase_add_test(tests, damaged_lines_are_told_of_once);
    return suite;
}
