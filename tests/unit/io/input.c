#include "io/input.h"
#include "io/filters.h"
#include "tests/support/pack.h"
#include "tests/support/support.h"

/* Larger than a chunk, and only half compressible. */
static struct bytes noise(uint64_t seed)
{
    size_t size = STREAM_CHUNK + 50000;
    uint8_t *data = arena_allocate(test_arena(), size, 1);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)('a' + random_below(&seed, 16));
    return bytes_of(data, size);
}

static struct bytes packed(enum packing packing, const struct packed_file *files, size_t count)
{
    struct buffer out = pack_files(packing, files, count);
    struct bytes copy = bytes_of(arena_copy(test_arena(), buffer_bytes(&out)), out.size);
    buffer_free(&out);
    return copy;
}

static struct input *open_bytes(struct bytes bytes)
{
    struct error error;
    struct input *input = input_open(scratch_file("in", bytes), NULL, &error);
    ck_assert_msg(input, "%s", error.message);
    return input;
}

/* Closes the stream. */
static struct bytes drain(struct stream *stream, bool *damaged)
{
    struct buffer all = { 0 };
    stream_read_all(stream, &all, SIZE_MAX);
    struct bytes copy = bytes_of(arena_copy(test_arena(), buffer_bytes(&all)), all.size);
    *damaged = stream_damage(stream) != NULL;
    buffer_free(&all);
    stream_close(stream);
    return copy;
}

START_TEST(every_packing_gives_its_members_back)
{
    struct packed_file files[] = { { "a folder/größe.etl", noise(1) },
                                   { "log.txt", bytes_of_text("log") } };
    size_t count = _i < PACK_GZ ? 2 : 1;
    struct input *input = open_bytes(packed(_i, files, count));
    ck_assert_uint_eq(input_member_count(input), count);
    for (size_t i = count; i-- > 0;) {
        bool damaged;
        ck_assert_str_eq(input_member(input, i)->name, count == 2 ? files[i].name : "");
        ck_assert(bytes_equal(drain(stream_read_ahead(input_stream(input, i)), &damaged),
                              files[i].content));
        ck_assert(!damaged);
    }
    input_close(input);
}
END_TEST

START_TEST(a_cut_archive_never_passes_as_whole)
{
    struct packed_file file = { "trace", noise(2) };
    struct bytes bytes = packed(_i, &file, 1);
    bytes.size = bytes.size * 3 / 4;
    struct error error;
    struct input *input = input_of_bytes("cut", bytes, &error);
    if (!input) {
        assert_contains(error.message, "truncated");
        return;
    }

    struct warnings warnings = { 0 };
    struct file *unpacked = input_file(input, 0, &warnings, NULL, &error);
    ck_assert(file_size(unpacked) > 0 && file_size(unpacked) < file.content.size);
    ck_assert_uint_eq(warnings_count(&warnings, WARNING_DAMAGE), 1);
    assert_contains(warnings.list.items[0].message, "byte");
    warnings_free(&warnings);
    file_close(unpacked);
    input_close(input);
}
END_TEST

START_TEST(an_archive_that_holds_only_an_archive_is_opened)
{
    struct packed_file inner = { "trace.etl", bytes_of_text("content") };
    struct packed_file outer = { "trace.etl.zip", packed(PACK_ZIP, &inner, 1) };
    struct input *input = open_bytes(packed(PACK_ZIP, &outer, 1));
    assert_contains(input_member(input, 0)->label, "in: trace.etl.zip: trace.etl");
    ck_assert(bytes_are(input_member(input, 0)->head, "content"));
    input_close(input);

    struct error error;
    for (int i = 0; i < 5; i++)
        outer.content = packed(PACK_ZIP, &outer, 1);
    ck_assert(!input_of_bytes("deep", outer.content, &error));
    assert_contains(error.message, "limit");
}
END_TEST

START_TEST(gzip_joins_members_ignores_junk_and_checks_its_sum)
{
    struct bytes member = packed(PACK_GZ, &(struct packed_file){ "x", bytes_of_text("twice") }, 1);
    struct buffer file = { 0 };
    buffer_add(&file, member.data, member.size);
    buffer_add(&file, member.data, member.size);
    buffer_add_text(&file, "junk");

    bool damaged;
    ck_assert(bytes_are(drain(stream_gunzip(stream_of_bytes(buffer_bytes(&file))), &damaged),
                        "twicetwice") &&
              !damaged);
    file.data[member.size - 6] ^= 1;
    ck_assert(
        bytes_are(drain(stream_gunzip(stream_of_bytes(buffer_bytes(&file))), &damaged), "twice") &&
        damaged);
    buffer_free(&file);
}
END_TEST

START_TEST(text_in_any_unicode_encoding_becomes_utf8)
{
    const struct bytes spellings[] = {
        { (const uint8_t *)"\xEF\xBB\xBFxyé", 7 },
        { (const uint8_t *)"\xFF\xFEx\0y\0\xE9\0", 8 },
        { (const uint8_t *)"\xFE\xFF\0x\0y\0\xE9", 8 },
        { (const uint8_t *)"\xFF\xFE\0\0x\0\0\0y\0\0\0\xE9\0\0\0", 16 },
        { (const uint8_t *)"\0\0\xFE\xFF\0\0\0x\0\0\0y\0\0\0\xE9", 16 },
    };
    bool damaged;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        ck_assert(
            bytes_are(drain(stream_as_text(stream_of_bytes(spellings[i])), &damaged), "xyé") &&
            !damaged);
    ck_assert(bytes_are(drain(stream_as_text(stream_of_bytes(bytes_of("\xFF\xFE\x00\xDCy\0z", 7))),
                              &damaged),
                        "�y") &&
              damaged);
}
END_TEST

/* The converter takes 16 KiB at a time. A NUL must stay one, since readers take it for damage. */
START_TEST(a_pair_of_surrogates_may_straddle_two_batches)
{
    struct buffer text = { 0 };
    size_t letters = 8 * 1024 - 2 + (size_t)_i;
    bool damaged;
    buffer_add_text(&text, "\xFE\xFF");
    for (size_t i = 0; i < letters; i++)
        buffer_add(&text, "\0x", 2);
    buffer_add(&text, "\xD8\x3D\xDE\x00\xD8\x3D\0\0", 8);
    struct bytes got = drain(stream_as_text(stream_of_bytes(buffer_bytes(&text))), &damaged);
    ck_assert_uint_eq(got.size, letters + 8);
    ck_assert_mem_eq(got.data + letters, "\U0001F600\uFFFD", 8);
    ck_assert(!damaged);
    buffer_free(&text);
}
END_TEST

START_TEST(a_line_end_may_straddle_two_chunks)
{
    struct buffer text = { 0 };
    size_t first = STREAM_CHUNK - 2 + (size_t)_i;
    buffer_repeat(&text, "x", first);
    buffer_add_text(&text, "\r\n\nmac\rlast");
    struct stream *stream = stream_of_bytes(buffer_bytes(&text));
    struct bytes line;
    ck_assert(stream_line(stream, &line) && line.size == first);
    ck_assert(stream_line(stream, &line) && line.size == 0);
    ck_assert(stream_line(stream, &line) && bytes_are(line, "mac"));
    ck_assert(stream_line(stream, &line) && bytes_are(line, "last"));
    ck_assert(!stream_line(stream, &line));
    stream_close(stream);
    buffer_free(&text);
}
END_TEST

START_TEST(a_file_that_shrinks_while_open_is_damaged)
{
    struct input *input = open_bytes(noise(3));
    scratch_text("in", "short");
    bool damaged;
    ck_assert(bytes_are(drain(input_stream(input, 0), &damaged), "short") && damaged);
    input_close(input);
}
END_TEST

START_TEST(too_many_members_are_refused)
{
    enum { COUNT = 10001 };
    struct packed_file *files = arena_allocate(test_arena(), COUNT, sizeof *files);
    for (size_t i = 0; i < COUNT; i++)
        files[i] = (struct packed_file){ "x", bytes_of_text("x") };
    struct error error;
    ck_assert(!input_of_bytes("many", packed(PACK_TAR, files, COUNT), &error));
    assert_contains(error.message, "limit of 10000 members");
}
END_TEST

Suite *input_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("input", &tests);
    tcase_add_loop_test(tests, every_packing_gives_its_members_back, 0, PACKING_COUNT);
    tcase_add_loop_test(tests, a_cut_archive_never_passes_as_whole, 0, PACKING_COUNT);
    tcase_add_test(tests, an_archive_that_holds_only_an_archive_is_opened);
    tcase_add_test(tests, gzip_joins_members_ignores_junk_and_checks_its_sum);
    tcase_add_test(tests, text_in_any_unicode_encoding_becomes_utf8);
    tcase_add_loop_test(tests, a_pair_of_surrogates_may_straddle_two_batches, 0, 3);
    tcase_add_loop_test(tests, a_line_end_may_straddle_two_chunks, 0, 4);
    tcase_add_test(tests, a_file_that_shrinks_while_open_is_damaged);
    tcase_add_test(tests, too_many_members_are_refused);
    return suite;
}
