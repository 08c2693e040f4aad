#include "tests/support/symbol_files.h"

static struct functions read_plan(const struct pdb_plan *plan)
{
    struct functions functions = { 0 };
    struct error error = { 0 };
    struct file *file = file_of_bytes(built(pdb_build(plan)));
    struct pdb_lines *lines;
    ck_assert_msg(pdb_read(file, &plan->identity, PDB_NATIVE, &functions, &lines, NULL, &error),
                  "%s", error.message);
    ck_assert_ptr_null(lines);
    file_close(file);
    return functions;
}

/* The error, or "" for a PDB that was read. */
static const char *refusal_of(struct bytes content, struct pdb_identity wanted)
{
    struct functions functions = { 0 };
    struct error error = { 0 };
    struct file *file = file_of_bytes(content);
    struct pdb_lines *lines;
    bool ok = pdb_read(file, &wanted, PDB_NATIVE, &functions, &lines, NULL, &error);
    pdb_lines_free(lines);
    ck_assert(ok || (functions.procedures.count + functions.labels.count == 0 && *error.message));
    for (uint32_t address = 0xFF0; address < 0x1080; address += 8)
        function_name_at(&functions, address);
    functions_free(&functions);
    file_close(file);
    return test_format("%s", error.message);
}

#define assert_name(functions, address, name) \
    ck_assert_str_eq(function_name_at(&(functions), address), name)

START_TEST(a_procedure_names_its_own_bytes_and_no_others)
{
    struct functions functions =
        read_plan(&(struct pdb_plan){ PDB_SYMBOLS({ PDB_PROCEDURE, 0x1010, 0x10, .name = "_first" },
                                                  { PDB_PUBLIC, 0x1010, .name = "public_twin" },
                                                  { PDB_THUNK, 0x1030, 6, .name = "Sleep" }) });
    assert_name(functions, 0x100F, "?");
    assert_name(functions, 0x1010, "_first");
    assert_name(functions, 0x101F, "_first");
    assert_name(functions, 0x1020, "?");
    assert_name(functions, 0x1035, "Sleep");
    assert_name(functions, 0x1036, "?");
    functions_free(&functions);
}
END_TEST

START_TEST(a_public_reaches_to_the_next_one_or_the_end_of_its_section)
{
    struct functions functions = read_plan(&(struct pdb_plan){
        .lacks_section_headers = _i == 1,
        PDB_SYMBOLS({ PDB_PUBLIC, 0x2000, .name = "?add@Cart@shop@@QEAAHH@Z" },
                    { PDB_PUBLIC, 0x1000, .name = "first" },
                    { PDB_PUBLIC_DATA, 0x3000, .name = "counter" },
                    { PDB_PUBLIC, PDB_SECOND_SECTION + 16, .name = "paged" }) });
    assert_name(functions, 0x1FFF, "first");
    assert_name(functions, PDB_FIRST_SECTION_END - 1, "shop::Cart::add");
    assert_name(functions, PDB_FIRST_SECTION_END, "?");
    assert_name(functions, PDB_SECOND_SECTION + 15, "?");
    assert_name(functions, PDB_SECOND_SECTION + 16, "paged");
    assert_name(functions, PDB_SECOND_SECTION_END, "?");
    functions_free(&functions);
}
END_TEST

START_TEST(only_x86_publics_lose_an_underscore)
{
    struct functions functions = read_plan(&(struct pdb_plan){
        .is_x86 = _i == 1, PDB_SYMBOLS({ PDB_PUBLIC, 0x1000, .name = "_main" }) });
    assert_name(functions, 0x1000, _i == 1 ? "main" : "_main");
    functions_free(&functions);
}
END_TEST

START_TEST(folded_functions_take_the_shortest_name_and_nested_ones_their_own)
{
    struct functions functions = read_plan(
        &(struct pdb_plan){ PDB_SYMBOLS({ PDB_PROCEDURE, 0x1000, 0x100, .name = "a_long_name" },
                                        { PDB_PROCEDURE, 0x1000, 0x100, .name = "zeta" },
                                        { PDB_PROCEDURE, 0x1000, 0x100, .name = "beta" },
                                        { PDB_PROCEDURE, 0x1010, 0x10, .name = "inner" }) });
    assert_name(functions, 0x1000, "beta");
    assert_name(functions, 0x1010, "inner");
    assert_name(functions, 0x1020, "beta");
    functions_free(&functions);
}
END_TEST

START_TEST(a_cold_part_is_named_after_its_parent)
{
    struct functions functions = read_plan(
        &(struct pdb_plan){ PDB_SYMBOLS({ PDB_COLD_PART, 0x80010, 0x10, .parent = 0x1008 },
                                        { PDB_COLD_PART, 0x80020, 0x10, .parent = 0x5000 },
                                        { PDB_PROCEDURE, 0x1000, 0x20, .name = "parse" },
                                        { PDB_PUBLIC, 0x80000, .name = "neighbour" }) });
    assert_name(functions, 0x8001F, "parse");
    assert_name(functions, 0x80020, "?");
    functions_free(&functions);
}
END_TEST

START_TEST(rearranged_code_is_traced_back_to_where_it_was_linked)
{
    static const struct moved_code moves[] = { { 0x1000, 0x1100 },
                                               { 0x1010, 0 },
                                               { 0x1020, 0x1008 } };
    struct functions functions = read_plan(
        &(struct pdb_plan){ .moves = moves,
                            .move_count = COUNT_OF(moves),
                            PDB_SYMBOLS({ PDB_PROCEDURE, 0x1000, 0x10, .name = "early" },
                                        { PDB_PROCEDURE, 0x1100, 0x100, .name = "late" }) });
    assert_name(functions, 0xFFF, "?");
    assert_name(functions, 0x100F, "late");
    assert_name(functions, 0x1010, "?");
    assert_name(functions, 0x1027, "early");
    assert_name(functions, 0x1028, "?");
    functions_free(&functions);
}
END_TEST

/* At the smallest block size, these need a directory whose own list spans several blocks. */
START_TEST(a_large_pdb_is_read_at_any_block_size)
{
    enum { COUNT = 40000 };
    struct pdb_symbol *symbols = arena_allocate(test_arena(), COUNT, sizeof *symbols);
    uint64_t seed = 7;
    for (uint32_t i = 0; i < COUNT; i++)
        symbols[i] =
            (struct pdb_symbol){ i % 2 ? PDB_PUBLIC : PDB_PROCEDURE, 0x1000 + 8 * i, 8,
                                 .name = test_format("f%0*u", (int)random_below(&seed, 450), i) };
    struct functions functions = read_plan(&(struct pdb_plan){
        .block_size = 512U << (_i * 3), .symbols = symbols, .symbol_count = COUNT });
    size_t right = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        right += !strcmp(function_name_at(&functions, 0x1007 + 8 * i), symbols[i].name);
    ck_assert_uint_eq(right, COUNT);
    functions_free(&functions);
}
END_TEST

START_TEST(only_the_same_guid_and_age_match)
{
    struct bytes pdb =
        built(pdb_build(&(struct pdb_plan){ .identity = { APP_GUID, 2 }, .edits = 3 }));
    ck_assert_str_eq(refusal_of(pdb, (struct pdb_identity){ APP_GUID, 2 }), "");
    assert_contains(refusal_of(pdb, (struct pdb_identity){ APP_GUID, 5 }), "another build");
    assert_contains(refusal_of(pdb, (struct pdb_identity){ .age = 2 }), "another build");
    assert_contains(refusal_of(pdb, (struct pdb_identity){ APP_GUID, APP_AGE }), APP_KEY);
}
END_TEST

START_TEST(other_kinds_of_file_are_named)
{
    static const char *const kinds[][2] = {
        { "BSJB....", "portable" },
        { "Microsoft MSFZ Container", "MSFZ" },
        { "Microsoft C/C++ program database 2.00", "obsolete" },
        { "<html>", "not a PDB" },
        { "", "empty" },
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_contains(refusal_of(bytes_of_text(kinds[i][0]), (struct pdb_identity){ 0 }),
                        kinds[i][1]);
}
END_TEST

START_TEST(a_cut_pdb_is_never_used)
{
    struct bytes whole = built(pdb_sample());
    for (size_t size = 32; size < whole.size; size += 37)
        assert_contains(refusal_of(bytes_of(whole.data, size), (struct pdb_identity){ 0 }),
                        "damaged");
}
END_TEST

START_TEST(a_damaged_pdb_is_read_whole_or_not_at_all)
{
    struct bytes whole = built(pdb_sample());
    uint64_t seed = 1;
    unsigned refused = 0;
    for (unsigned round = 0; round < 2000; round++)
        refused += *refusal_of(with_damage(whole, &seed), (struct pdb_identity){ 0 }) != '\0';
    ck_assert_uint_gt(refused, 500);
}
END_TEST

Suite *pdb_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("pdb", &tests);
    tcase_add_test(tests, a_procedure_names_its_own_bytes_and_no_others);
    tcase_add_loop_test(tests, a_public_reaches_to_the_next_one_or_the_end_of_its_section, 0, 2);
    tcase_add_loop_test(tests, only_x86_publics_lose_an_underscore, 0, 2);
    tcase_add_test(tests, folded_functions_take_the_shortest_name_and_nested_ones_their_own);
    tcase_add_test(tests, a_cold_part_is_named_after_its_parent);
    tcase_add_test(tests, rearranged_code_is_traced_back_to_where_it_was_linked);
    tcase_add_loop_test(tests, a_large_pdb_is_read_at_any_block_size, 0, 2);
    tcase_add_test(tests, only_the_same_guid_and_age_match);
    tcase_add_test(tests, other_kinds_of_file_are_named);
    tcase_add_test(tests, a_cut_pdb_is_never_used);
    tcase_add_test(tests, a_damaged_pdb_is_read_whole_or_not_at_all);
    return suite;
}
