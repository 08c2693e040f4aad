/* Real PDBs against what llvm-pdbutil, llvm-undname and Breakpad make of them. */
#include "base/text.h"
#include "tests/support/symbol_files.h"

enum { COLUMN_LIMIT = 9 };
enum { ADDRESS, SIZE, KIND, NAME, DEMANGLED }; /* of a .symbols.tsv */

struct row {
    const char *cells[COLUMN_LIMIT];
};

struct rows {
    struct row *items;
    size_t count;
};

static const struct {
    const char *name, *table;
} pdbs[] = {
    { "tiny", "tiny.symbols.tsv" },
    { "CppCon", "CppCon.symbols.tsv" },
    { "dump_syms_regtest64", "dump_syms_regtest64.symbols.tsv" },
    { "basic32-min", "basic32-min.symbols.tsv.gz" },
    { "basic32", "basic32.symbols.tsv.gz" },
    { "omap_reorder_bbs", "omap_reorder_bbs.symbols.tsv" },
    { "omap_reorder_funcs", "omap_reorder_funcs.symbols.tsv" },
};

static struct rows read_table(const char *name)
{
    struct bytes file = read_whole_file(corpus_path(test_format("symbols/expected/%s", name)));
    char *rest = arena_copy(test_arena(), file);
    size_t lines = 0;
    for (const char *at = rest; *at; at++)
        lines += *at == '\n';
    struct rows rows = { arena_allocate(test_arena(), lines, sizeof(struct row)), 0 };
    strsep(&rest, "\n");
    for (char *line; (line = strsep(&rest, "\n")) && *line; rows.count++)
        for (size_t i = 0; i < COLUMN_LIMIT; i++)
            rows.items[rows.count].cells[i] = line ? strsep(&line, "\t") : "";
    ck_assert_uint_gt(rows.count, 0);
    return rows;
}

static uint32_t number_in(const struct row *row, size_t column)
{
    return (uint32_t)strtoul(row->cells[column], NULL, 0);
}

/* Finds a PDB in the store by its line in identities.tsv. */
static struct found_symbols find_pdb(const char *name)
{
    struct wanted_symbols wanted = { .pdb_name = test_format("%s.pdb", name) };
    struct rows identities = read_table("identities.tsv");
    for (const struct row *row = identities.items; row < identities.items + identities.count;
         row++) {
        if (strcmp(row->cells[0], wanted.pdb_name) != 0)
            continue;
        ck_assert(guid_parse(row->cells[1], &wanted.pdb.guid));
        wanted.pdb.age = *row->cells[2] ? number_in(row, 2) : UINT32_MAX;
        char key[PDB_KEY_SIZE];
        ck_assert_str_eq(pdb_key(&wanted.pdb, key), row->cells[3]);
    }
    struct error error = { 0 };
    struct input *input = input_of_bytes("trace", bytes_of_text("trace"), &error);
    struct search *search = search_new(input, corpus_path("symbols/store"));
    struct found_symbols finding = { 0 };
    ck_assert(search_run(search, &wanted, &finding, NULL, &error));
    search_free(search);
    input_close(input);
    return finding;
}

/* One address may have several names. A procedure's comes before a public's. */
static bool is_listed_at(struct rows rows, size_t index, const char *name)
{
    uint32_t address = number_in(&rows.items[index], ADDRESS);
    while (index > 0 && number_in(&rows.items[index - 1], ADDRESS) == address)
        index--;
    bool has_procedure = false, is_procedure = false, is_public = false;
    for (; index < rows.count && number_in(&rows.items[index], ADDRESS) == address; index++) {
        bool has_size = number_in(&rows.items[index], SIZE) > 0;
        has_procedure |= has_size;
        if (strcmp(rows.items[index].cells[NAME], name) == 0)
            *(has_size ? &is_procedure : &is_public) = true;
    }
    return has_procedure ? is_procedure : is_public;
}

START_TEST(every_listed_function_is_found_at_its_first_and_last_byte)
{
    struct found_symbols finding = find_pdb(pdbs[_i].name);
    ck_assert_msg(finding.kind == FOUND_PDB, "%s", finding.file_trouble);
    finding.functions.moves.count = 0; /* the tables have the addresses from before any move */
    struct rows rows = read_table(pdbs[_i].table);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t start = number_in(&rows.items[i], ADDRESS), size = number_in(&rows.items[i], SIZE);
        const struct function *first = functions_find(&finding.functions, start);
        const struct function *last = functions_find(&finding.functions, start + MAX(size, 1) - 1);
        /* A public may be a label inside a procedure. */
        bool is_label = first && size == 0 && first->start < start;
        ck_assert_msg(first && first == last && (is_label || is_listed_at(rows, i, first->name)),
                      "%s: %s is named %s", pdbs[_i].name, rows.items[i].cells[NAME],
                      first ? first->name : "?");
    }
    found_symbols_free(&finding);
}
END_TEST

START_TEST(every_decorated_name_reads_as_llvm_undname_has_it)
{
    struct rows rows = read_table(pdbs[_i].table);
    size_t compared = 0;
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++) {
        if (!*row->cells[DEMANGLED])
            continue;
        struct buffer buffer = { 0 };
        demangle(&buffer, row->cells[NAME], DECORATION_LINKER);
        const char *name = (const char *)built(buffer).data;
        /* The tables drop result types, even of a function type that is a template argument. */
        const char *expected_start = strstr(row->cells[NAME], "$$A6")
                                         ? test_format("%.*s<", (int)strcspn(name, "<"), name)
                                         : test_format("%s(", name);
        ck_assert_msg(text_starts_with(row->cells[DEMANGLED], expected_start), "%s is not %s", name,
                      row->cells[DEMANGLED]);
        compared++;
    }
    ck_assert_uint_gt(compared, 0);
}
END_TEST

START_TEST(rearranged_images_agree_with_breakpad)
{
    const char *name = _i ? "omap_reorder_bbs" : "omap_reorder_funcs";
    struct found_symbols finding = find_pdb(name);
    struct rows rows = read_table(test_format("%s.lookups.tsv", name));
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++)
        ck_assert_str_eq(function_name_at(&finding.functions, number_in(row, 0)), row->cells[2]);
    found_symbols_free(&finding);
}
END_TEST

START_TEST(the_pdbs_of_managed_code_are_declined_by_kind)
{
    struct found_symbols finding = find_pdb(_i ? "CsPortablePdb1" : "CsDesktopProj");
    assert_contains(finding.file_trouble, _i ? "portable" : "without names of native functions");
    found_symbols_free(&finding);
}
END_TEST

START_TEST(exports_agree_with_llvm_readobj)
{
    struct error error = { 0 };
    struct functions functions = { 0 };
    struct file *file =
        file_open(corpus_path("symbols/store/tiny.dll/4FFCE29F5000/tiny.dll"), &error);
    ck_assert(
        exports_read(file, &(struct image_identity){ 0x4FFCE29F, 0x5000 }, &functions, &error));
    struct rows rows = read_table("tiny.exports.tsv");
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++) {
        const struct function *function = functions_find(&functions, number_in(row, 1));
        const char *name = *row->cells[3] ? row->cells[3] : test_format("Ordinal%s", row->cells[0]);
        ck_assert_str_eq(function ? function->name : "", strcmp(row->cells[2], "code") ? "" : name);
    }
    functions_free(&functions);
    file_close(file);
}
END_TEST

/* -1 when there is no such row. */
static double weight_of(yajl_val top, const char *name, const char *field)
{
    for (size_t i = 0; i < json_length(top, "rows"); i++) {
        yajl_val row = json_at(top, test_format("rows/%zu", i));
        if (strcmp(json_text(row, "name"), name) == 0)
            return json_number(row, field);
    }
    return -1;
}

static yajl_val json_file(const char *relative)
{
    return json_parse((const char *)read_whole_file(corpus_path(relative)).data);
}

#define STUB "mscorlib.ni!DomainNeutralILStubClass.IL_STUB_PInvoke"

/*
 * The expected file was made from the PDB's table by name, which has 44,312 of its 45,534 publics:
 * one of each name. It therefore charges two stubs that share their names with others to the stub
 * before them. The heavier is the one behind GC.Collect, and 100 collections start under it.
 */
static void assert_stubs_are_told_apart(yajl_val top, const char *stub_before, double samples)
{
    ck_assert_double_eq(weight_of(top, stub_before, "total"), -1);
    ck_assert_double_eq(weight_of(top, STUB "()", "total"), 1);
    ck_assert_double_eq(weight_of(top, STUB "(Int32, Int32)", "total"), samples - 1);
}

/* A sample of this trace is 1 ms. */
START_TEST(ngen_code_is_named_by_the_pdbs_in_its_archive)
{
    yajl_val expected = json_file("etl/expected/net.4.5.x86.symbols.json");
    yajl_val top = STACKDIVE_JSON("top", corpus_path("etl/net.4.5.x86.etl.zip"), "--verbatim",
                                  "--unlimited", "--rows", "*.ni!*");
    ck_assert_double_eq(json_number(top, "total"), json_number(expected, "total_samples"));
    ck_assert_uint_eq(json_length(expected, "inclusive_samples"), 30);
    for (size_t i = 0; i < 30; i++) {
        yajl_val row = json_at(expected, test_format("inclusive_samples/%zu", i));
        const char *name = test_format("%s!%s", json_text(row, "module"), json_text(row, "name"));
        if (text_starts_with(name, STUB "(System.String, System.Reflection.RuntimeModule,"))
            assert_stubs_are_told_apart(top, name, json_number(row, "samples"));
        else
            ck_assert_double_eq(weight_of(top, name, "total"), json_number(row, "samples"));
    }
}
END_TEST

START_TEST(a_store_names_what_matches_it_and_nothing_else)
{
    yajl_val expected = json_at(json_file("etl/made/startup.truth.json"), "symbols");
    yajl_val top = STACKDIVE_JSON("top", corpus_path("etl/made/startup.etl"), "--verbatim",
                                  "--unlimited", "--symbols", corpus_path("symbols/store"));
    ck_assert_uint_eq(expected->u.object.len, 8);
    for (size_t i = 0; i < expected->u.object.len; i++)
        ck_assert_double_eq(weight_of(top, expected->u.object.keys[i], "self"),
                            YAJL_GET_DOUBLE(expected->u.object.values[i]));
    ck_assert_double_gt(weight_of(top, "stale!?", "self"), 0);
    ck_assert_double_eq(weight_of(top, "tiny!?", "self"), -1);
}
END_TEST

Suite *symbols_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("symbols", &tests);
    tcase_add_loop_test(tests, every_listed_function_is_found_at_its_first_and_last_byte, 0,
                        COUNT_OF(pdbs));
    tcase_add_loop_test(tests, every_decorated_name_reads_as_llvm_undname_has_it, 0,
                        COUNT_OF(pdbs));
    tcase_add_loop_test(tests, rearranged_images_agree_with_breakpad, 0, 2);
    tcase_add_loop_test(tests, the_pdbs_of_managed_code_are_declined_by_kind, 0, 2);
    tcase_add_test(tests, exports_agree_with_llvm_readobj);
    tcase_add_test(tests, ngen_code_is_named_by_the_pdbs_in_its_archive);
    tcase_add_test(tests, a_store_names_what_matches_it_and_nothing_else);
    return suite;
}
