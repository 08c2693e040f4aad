/* The lines of real PDBs against what System.Reflection.Metadata and llvm-symbolizer read. */
#include "base/cursor.h"
#include "tests/support/symbol_files.h"

static yajl_val json_in(const char *name)
{
    return json_parse((const char *)read_whole_file(corpus_path(name)).data);
}

/* Reads the identity that an image asks for. */
static struct pdb_identity identity_in(const char *image)
{
    struct cursor c = cursor_over(read_whole_file(corpus_path(image)));
    while (!bytes_start_with(bytes_of(c.data + c.position, cursor_left(&c)), "RSDS")) {
        cursor_skip(&c, 1);
        ck_assert(cursor_ok(&c));
    }
    cursor_skip(&c, 4);
    struct pdb_identity identity = { .guid = cursor_guid(&c) };
    identity.age = cursor_u32(&c);
    return identity;
}

START_TEST(every_sequence_point_of_a_portable_pdb)
{
    struct error error = { 0 };
    struct pdb_identity identity = identity_in("lines/Ledger.dll");
    struct file *file = file_open(corpus_path("lines/Ledger.pdb"), &error);
    struct portable_pdb *pdb = portable_pdb_read(file, &identity.guid, &error);
    yajl_val points = json_in("lines/expected/Ledger.points.json");
    size_t checked = 0;

    ck_assert_msg(pdb, "%s", error.message);
    for (size_t i = 0; i < json_length(points, ""); i++) {
        yajl_val point = json_at(points, test_format("%zu", i));
        uint32_t token = (uint32_t)strtoul(json_text(point, "token"), NULL, 0);
        struct location location = { 0 };
        if (json_number(point, "line") == 0)
            continue;
        ck_assert(
            portable_pdb_locate(pdb, token, (uint32_t)json_number(point, "il"), &location, &error));
        ck_assert_uint_eq(location.line, (uint32_t)json_number(point, "line"));
        ck_assert_str_eq(location.file->path, json_text(point, "file"));
        const char *source = test_format("lines%s", strrchr(location.file->path, '/'));
        ck_assert_int_eq(source_file_compare(location.file, read_whole_file(corpus_path(source))),
                         SOURCE_SAME);
        checked++;
    }
    ck_assert_uint_gt(checked, 100);
    portable_pdb_free(pdb);
    file_close(file);
}
END_TEST

static struct found_symbols read_windows_pdb(const char *path, struct pdb_identity identity,
                                             enum pdb_code code)
{
    struct found_symbols found = { 0 };
    struct error error = { 0 };
    struct file *file = file_open(corpus_path(path), &error);
    ck_assert_msg(file &&
                      pdb_read(file, &identity, code, &found.functions, &found.lines, NULL, &error),
                  "%s", error.message);
    file_close(file);
    return found;
}

static struct location locate(struct found_symbols *found, uint32_t address, uint32_t il_offset)
{
    struct location location = { .function = functions_find(&found->functions, address) };
    struct error error = { 0 };
    ck_assert_ptr_nonnull(location.function);
    uint32_t offset = functions_offset(&found->functions, location.function, address) + il_offset;
    ck_assert_msg(pdb_lines_locate(found->lines, offset, LOCATE_LINES, &location, &error), "%s",
                  error.message);
    return location;
}

START_TEST(every_instruction_of_a_program_built_by_clang)
{
    struct found_symbols found =
        read_windows_pdb("lines/native/hash.pdb", identity_in("lines/native/hash.dll"), PDB_NATIVE);
    yajl_val rows = json_in("lines/native/hash.lines.json");

    ck_assert_uint_eq(json_length(rows, ""), 37);
    for (size_t i = 0; i < json_length(rows, ""); i++) {
        yajl_val row = json_at(rows, test_format("%zu", i));
        struct location innermost = locate(&found, (uint32_t)json_number(row, "rva"), 0);
        size_t depth = 0;
        for (const struct location *link = &innermost; link; link = link->inlined_into) {
            yajl_val frame = json_at(row, test_format("frames/%zu", depth++));
            ck_assert_str_eq(link->function->name, json_text(frame, "function"));
            ck_assert_uint_eq(link->line, (uint32_t)json_number(frame, "line"));
            ck_assert_str_eq(link->file->path, json_text(frame, "file"));
            const char *source = test_format("lines/native%s", strrchr(link->file->path, '/'));
            ck_assert_int_eq(source_file_compare(link->file, read_whole_file(corpus_path(source))),
                             SOURCE_SAME);
        }
        ck_assert_uint_eq(depth, json_length(row, "frames"));
    }
    found_symbols_free(&found);
}
END_TEST

START_TEST(a_managed_method_in_a_windows_pdb)
{
    struct found_symbols found = read_windows_pdb(
        "symbols/store/CsDesktopProj.pdb/CB95DFEE56C94BC5B548EFA50F7902CC1/CsDesktopProj.pdb",
        (struct pdb_identity){ GUID(0xcb95dfee, 0x56c9, 0x4bc5, 0xb548, 0xefa50f7902cc), 1 },
        PDB_MANAGED);

    ck_assert_uint_eq(locate(&found, 0x06000001, 9).line, 9);
    ck_assert_uint_eq(locate(&found, 0x06000001, 10).line, 10);
    ck_assert_str_eq(locate(&found, 0x06000001, 0).file->path,
                     "C:\\PerfViewTestData\\CsDesktopProj\\Program.cs");
    found_symbols_free(&found);
}
END_TEST

static const char *sorted_lines(const char *file, const char *source)
{
    return run_shell("$STACKDIVE lines '%s' %s --unlimited --format csv | sort", file, source).out;
}

static const struct {
    const char *file, *source, *line;
} exported[] = {
    { "lines/ledger.nettrace.gz", "", "/src/Ledger/Ledger.cs,47," },
    { "lines/ledger.nettrace.gz", "--source alloc", "/src/Ledger/Faults.cs,78," },
    { "lines/ledger-optimised.nettrace.gz", "--source exceptions", "/src/Ledger/Faults.cs,29," },
    { "other/go-inline.pprof", "", ".go," },
    { "readers/same-name.cpuprofile", "", ".js," },
};

START_TEST(an_export_has_the_same_lines_as_its_trace)
{
    const char *file = corpus_path(exported[_i].file), *source = exported[_i].source;
    const char *lines = sorted_lines(file, source);

    assert_contains(lines, exported[_i].line);
    run_shell("for to in t.pb.gz t.speedscope.json; do $STACKDIVE export '%s' %s -o $to; done",
              file, source);
    ck_assert_str_eq(sorted_lines("t.pb.gz", ""), lines);
    ck_assert_str_eq(sorted_lines("t.speedscope.json", ""), lines);
}
END_TEST

Suite *pdb_lines_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("pdb_lines", &tests);

    tcase_add_test(tests, every_sequence_point_of_a_portable_pdb);
    tcase_add_test(tests, every_instruction_of_a_program_built_by_clang);
    tcase_add_test(tests, a_managed_method_in_a_windows_pdb);
    tcase_add_loop_test(tests, an_export_has_the_same_lines_as_its_trace, 0, COUNT_OF(exported));
    return suite;
}
