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

Suite *pdb_lines_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("pdb_lines", &tests);

    tcase_add_test(tests, every_sequence_point_of_a_portable_pdb);
    return suite;
}
