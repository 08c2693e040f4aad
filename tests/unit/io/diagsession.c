#include "io/input.h"
#include "tests/support/compound_builder.h"
#include "tests/support/pack.h"
#include "tests/support/payload.h"
#include "tests/support/reading.h"
#include "tests/support/symbol_files.h"

static const struct compound_options VERSION_3 = { .version = 3 };

/* Where the builder puts things in a file of version 3 that has one sector of FAT. */
enum { SECTOR = 512, FAT_AT = SECTOR, DIRECTORY_AT = 2 * SECTOR, ENTRY = 128 };
enum { SIBLING = 72, CHILD = 76, FIRST_SECTOR = 116, SIZE = 120 };

/* Fewer kinds of byte compress better. */
static struct bytes noise(size_t size, uint32_t kinds)
{
    uint64_t seed = size;
    uint8_t *data = arena_allocate(test_arena(), size + 1, 1);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)('a' + random_below(&seed, kinds));
    return bytes_of(data, size);
}

/* A session of `content` as the stream E1, just as it is given. */
static struct buffer session_of(struct compound_options options, struct bytes content)
{
    const struct compound_item items[] = { { "metadata.xml", .content = bytes_of_text("<a/>") },
                                           { "E1", .content = content } };
    return compound_build(options, items, COUNT_OF(items));
}

struct outcome {
    struct bytes content;
    const char *names, *damage; /* of the file, and then of the member */
};

/* Reads member `index`, and frees `file`. */
static struct outcome read_member(struct buffer file, size_t index)
{
    struct error error = { 0 };
    struct input *input = input_of_bytes("file", built(file), &error);
    ck_assert_msg(input, "%s", error.message);
    ck_assert_uint_lt(index, input_member_count(input));
    struct buffer content = { 0 }, names = { 0 };
    struct stream *stream = input_stream(input, index);
    stream_read_all(stream, &content, SIZE_MAX);
    for (size_t i = 0; i < input_member_count(input); i++)
        buffer_format(&names, "%s\n", input_member(input, i)->name);
    struct outcome outcome = { built(content), test_keep(&names),
                               test_format("%s%s", input_damage(input) ? input_damage(input) : "",
                                           stream_damage(stream) ? stream_damage(stream) : "") };
    stream_close(stream);
    input_close(input);
    return outcome;
}

static void assert_gives(struct buffer file, size_t index, struct bytes content)
{
    struct outcome outcome = read_member(file, index);
    ck_assert_str_eq(outcome.damage, "");
    ck_assert(bytes_equal(outcome.content, content));
}

START_TEST(streams_of_every_size_are_read_from_both_versions_in_any_order)
{
    static const size_t sizes[] = { 0, 1, 64, 65, 513, 4095, 4096, 4097, 70000, 600000 };
    struct compound_options options = { .version = 3 + _i % 2, .backwards = _i / 2 };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_gives(session_of(options, noise(sizes[i], 26)), 1, noise(sizes[i], 26));
}
END_TEST

/* The header lists the FAT of 7 MB, and each sector of the DIFAT that of 8 MB more. */
enum { NEEDS_TWO_DIFAT_SECTORS = 16 << 20, FAT_COUNT_AT = 0x2C, DIFAT_AT = 0x44 };

static uint32_t number_at(const struct buffer *file, size_t offset)
{
    uint32_t number = 0;
    for (size_t i = 4; i-- > 0;)
        number = number << 8 | (uint8_t)file->data[offset + i];
    return number;
}

START_TEST(a_chain_of_difat_sectors_is_followed_but_not_in_a_loop)
{
    struct bytes content = noise(NEEDS_TWO_DIFAT_SECTORS, 26);
    assert_gives(session_of(VERSION_3, content), 1, content);

    struct buffer file = session_of(VERSION_3, content);
    uint32_t difat = number_at(&file, DIFAT_AT);
    patch_number(&file, (difat + 2) * (size_t)SECTOR - 4, difat, 4);
    patch_number(&file, FAT_COUNT_AT, UINT32_MAX, 4);
    struct outcome outcome = read_member(file, 1);
    assert_contains(outcome.damage, "its DIFAT loops");
    ck_assert_uint_gt(outcome.content.size, 15000000);
    ck_assert_mem_eq(outcome.content.data, content.data, outcome.content.size);
}
END_TEST

/* The sectors are the FAT, the directory, the mini FAT, the mini stream, and then E1 from 4 on. */
static const struct {
    size_t offset;
    uint32_t value;
    const char *damage;
    size_t kept;
} faults[] = {
    { FAT_AT + 4 * 6, 4, "its stream E1 loops", 3 * SECTOR },
    { FAT_AT + 4 * 6, 1, "its stream E1 loops, or runs into another part", 3 * SECTOR },
    { FAT_AT + 4 * 6, 0xFFFFFFFE, "its stream E1 breaks off", 3 * SECTOR },
    { FAT_AT + 4 * 6, 9999, "before the end of its stream E1", 3 * SECTOR },
    { FAT_AT + 4 * 1, 1, "its directory loops", 10 * SECTOR },
    { FAT_AT + 4 * 2, 2, "its mini FAT loops", 10 * SECTOR },
    { DIRECTORY_AT + 2 * ENTRY + SIBLING, 1, "its directory loops", 10 * SECTOR },
    { DIRECTORY_AT + CHILD, 77, "lacks an entry", 10 * SECTOR },
    { DIRECTORY_AT + ENTRY + FIRST_SECTOR, 50, "its stream metadata.xml breaks off", 10 * SECTOR },
    { DIRECTORY_AT + 2 * ENTRY + SIZE, 0xFFFFFFFF, "5,120 of its 4,294,967,295", 10 * SECTOR },
};

START_TEST(a_broken_chain_is_told_and_keeps_its_start)
{
    struct bytes content = noise(10 * (size_t)SECTOR, 26);
    struct buffer file = session_of(VERSION_3, content);
    patch_number(&file, faults[_i].offset, faults[_i].value, 4);
    struct outcome outcome = read_member(file, 1);
    assert_contains(outcome.damage, faults[_i].damage);
    ck_assert(bytes_equal(outcome.content, bytes_of(content.data, faults[_i].kept)));
}
END_TEST

START_TEST(junk_above_a_size_of_version_3_is_ignored)
{
    struct buffer file = session_of(VERSION_3, noise(5000, 26));
    patch_number(&file, DIRECTORY_AT + 2 * ENTRY + SIZE + 4, 0xDEAD, 4);
    assert_gives(file, 1, noise(5000, 26));
}
END_TEST

START_TEST(chunks_are_unpacked_whether_compressed_or_plain)
{
    struct bytes content = noise(300000, _i ? 256 : 4);
    struct buffer packed = diagsession_pack(content, 131072, 65536);
    ck_assert_int_eq(packed.size > content.size, _i);
    assert_gives(session_of(VERSION_3, buffer_bytes(&packed)), 1, content);
    put_number(&packed, 0, 8);
    assert_gives(session_of(VERSION_3, built(packed)), 1, content);
}
END_TEST

START_TEST(a_chunk_that_fails_its_checksum_costs_only_itself)
{
    struct bytes content = noise(40000, _i ? 256 : 4);
    struct buffer packed = diagsession_pack(content, 1 << 20, 10000);
    packed.data[packed.size * 5 / 8] ^= 4;
    struct outcome outcome = read_member(session_of(VERSION_3, built(packed)), 1);
    assert_contains(outcome.damage, "damaged at byte 20,000; skipped 10,000 bytes");
    memset((uint8_t *)content.data + 20000, 0, 10000);
    ck_assert(bytes_equal(outcome.content, content));
}
END_TEST

START_TEST(a_cut_session_keeps_its_whole_chunks)
{
    struct bytes content = noise(40000, 256);
    struct buffer file = session_of(VERSION_3, built(diagsession_pack(content, 1 << 20, 10000)));
    buffer_truncate(&file, 30000);
    struct outcome outcome = read_member(file, 1);
    assert_contains(outcome.damage, "truncated at byte 30,000");
    ck_assert(bytes_equal(outcome.content, bytes_of(content.data, 20000)));
}
END_TEST

START_TEST(members_have_their_real_names_so_a_pdb_is_found)
{
    struct bytes file = built(diagsession_build(VERSION_3, noise(9, 9), app_pdb(APP_AGE, "work")));
    struct search_report report = search_for_app(scratch_file("a.diagsession", file), "");
    ck_assert_str_eq(report.name, "work");
    assert_contains(report.origin, "a.diagsession: SymCache/app.pdb");

    struct buffer zip = pack_files(PACK_ZIP, &(struct packed_file){ "a.diagsession", file }, 1);
    ck_assert_str_eq(read_member(zip, 1).names, "metadata.xml\napp.etl\nSymCache/app.pdb\n");
}
END_TEST

static const char *refusal_of(struct bytes file)
{
    return read_saved(file, (struct reading_options){ 0 }).error;
}

START_TEST(a_refusal_tells_other_compound_files_from_damaged_and_empty_sessions)
{
    struct compound_item text = { "WordDocument", .content = bytes_of_text("a;b 1\n") };
    struct bytes document = built(compound_build(VERSION_3, &text, 1));
    assert_contains(refusal_of(document), "file: a compound file, such as a .doc");
    assert_contains(
        refusal_of(built(pack_files(PACK_GZ, &(struct packed_file){ "a", document }, 1))),
        "file: a compound file, such as a .doc");

    struct bytes session = built(diagsession_build(VERSION_3, noise(9, 9), (struct bytes){ 0 }));
    assert_contains(refusal_of(session), ".diagsession without an ETL trace");
    assert_contains(refusal_of(bytes_of(session.data, 100)),
                    "byte 100, before the end of its header");
    assert_contains(refusal_of(bytes_of(session.data, 1100)), "before the end of its directory");
}
END_TEST

START_TEST(a_session_has_the_limit_on_members_that_archives_have)
{
    enum { COUNT = 10002 };
    struct compound_item *items = arena_allocate(test_arena(), COUNT, sizeof *items);
    for (size_t i = 0; i < COUNT; i++)
        items[i] = (struct compound_item){ i ? "E" : "metadata.xml", .content = bytes_of_text("") };
    assert_contains(refusal_of(built(compound_build(VERSION_3, items, COUNT))),
                    "limit of 10000 members");
}
END_TEST

Suite *diagsession_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("diagsession", &tests);
    tcase_add_loop_test(tests, streams_of_every_size_are_read_from_both_versions_in_any_order, 0,
                        4);
    tcase_add_test(tests, a_chain_of_difat_sectors_is_followed_but_not_in_a_loop);
    tcase_add_loop_test(tests, a_broken_chain_is_told_and_keeps_its_start, 0,
                        (int)COUNT_OF(faults));
    tcase_add_test(tests, junk_above_a_size_of_version_3_is_ignored);
    tcase_add_loop_test(tests, chunks_are_unpacked_whether_compressed_or_plain, 0, 2);
    tcase_add_loop_test(tests, a_chunk_that_fails_its_checksum_costs_only_itself, 0, 2);
    tcase_add_test(tests, a_cut_session_keeps_its_whole_chunks);
    tcase_add_test(tests, members_have_their_real_names_so_a_pdb_is_found);
    tcase_add_test(tests, a_refusal_tells_other_compound_files_from_damaged_and_empty_sessions);
    tcase_add_test(tests, a_session_has_the_limit_on_members_that_archives_have);
    return suite;
}
