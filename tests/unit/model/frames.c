#include "model/frames.h"
#include "tests/support/support.h"

static const struct {
    const char *name;
    enum frame_kind kind;
    const char *module, *type, *method;
    int64_t id;
} names[] = {
    { "mscorlib!System.DateTime..ctor(int32,!0)", FRAME_CODE, "mscorlib", "System.DateTime",
      ".ctor", 0 },
    { "a!List`1[System.String].Add(!0)", FRAME_CODE, "a", "List`1[System.String]", "Add", 0 },
    { "clr!WKS::gc_heap::plan<a::b>", FRAME_CODE, "clr", "WKS::gc_heap", "plan<a::b>", 0 },
    { "net/http.(*conn).serve", FRAME_CODE, "", "net/http.(*conn)", "serve", 0 },
    { "Map.TryGet(!0)", FRAME_CODE, "", "Map", "TryGet", 0 },
    { "ntdll!?", FRAME_NATIVE, "ntdll", "", "", 0 },
    { "Process64 Process(9) (9) Args: -x (1)", FRAME_PROCESS, "", "", "Process(9)", 9 },
    { "Thread (12) CPU=3ms (.NET Server GC Thread(1))", FRAME_THREAD, "", "",
      ".NET Server GC Thread(1)", 12 },
    { "Throw(System.Exception) no (way)", FRAME_THROW, "", "System.Exception", "", 0 },
    { "CPU_TIME", FRAME_TIME_KIND, "", "", "", 0 },
    { "BROKEN", FRAME_MARKER, "", "", "", 0 },
};

START_TEST(a_name_gives_its_kind_and_parts)
{
    struct frames frames = { 0 };
    struct frame frame =
        frames_get(&frames, frames_add_name(&frames, bytes_of_text(names[_i].name), false));
    ck_assert_str_eq(frame.kind == FRAME_PROCESS ? frame.with_arguments : frame.name,
                     names[_i].name);
    assert_lacks(frame.name, "Args");
    ck_assert_int_eq(frame.kind, names[_i].kind);
    ck_assert_str_eq(frame.module, names[_i].module);
    ck_assert_str_eq(frame.type, names[_i].type);
    ck_assert_str_eq(frame.method, names[_i].method);
    ck_assert_int_eq(frame.id, names[_i].id);
    frames_free(&frames);
}
END_TEST

START_TEST(only_the_long_name_keeps_the_directory)
{
    struct frames frames = { 0 };
    struct buffer long_name = { 0 };
    const char *saved = "c:\\program files (x86)\\app!Main";
    struct frame frame = frames_get(&frames, frames_add_name(&frames, bytes_of_text(saved), true));
    frame_add_long_name(&long_name, &frame);
    ck_assert_str_eq(frame.name, "app!Main");
    ck_assert_str_eq(long_name.data, saved);
    buffer_free(&long_name);
    frames_free(&frames);
}
END_TEST

/* Each bit of `variant` changes one field. */
static struct frame variant_of(unsigned variant)
{
    bool has_line = variant & 1, has_image = variant & 2;
    return (struct frame){
        .line = has_line,
        .image = has_image,
        .file = has_line && variant & 4 ? "a.c" : "",
        .with_arguments = !has_line && variant & 4 ? "run -x" : "",
        .stem = !has_image && variant & 8 ? "run" : "",
        .is_guess = has_image && variant & 8,
        .name = variant & 16 ? "a!T.run" : "a!T.run()",
        .module = variant & 32 ? "a" : "",
        .path = variant & 64 ? "a" : "",
        .type = variant & 128 ? "T" : "",
        .method = variant & 256 ? "run" : "",
        .kind = variant & 512 ? FRAME_NATIVE : FRAME_CODE,
        .id = variant & 1024,
    };
}

enum { VARIANTS = 2048 };

static void assert_variants(struct frames *frames)
{
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        struct frame given = variant_of(variant), got = frames_get(frames, variant);
        if (frames_add(frames, &given) != variant || strcmp(got.name, given.name) != 0 ||
            strcmp(got.method, given.method) != 0 || strcmp(got.path, given.path) != 0)
            ck_abort_msg("variant %u came back as another", variant);
    }
    ck_assert_uint_eq(frames_count(frames), VARIANTS);
}

START_TEST(frames_share_an_id_only_if_every_field_is_equal)
{
    struct frames frames = { 0 };
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        struct frame frame = variant_of(variant);
        frames_add(&frames, &frame);
    }
    assert_variants(&frames);
    ck_assert_ptr_eq(frames_name(&frames, 1024), frames_name(&frames, 0));
    frames_free(&frames);
}
END_TEST

START_TEST(shared_text_outlasts_the_table_that_made_it)
{
    struct frames trace = { 0 }, tree = { 0 };
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        struct frame frame = variant_of(variant);
        frame = frames_get(&trace, frames_add(&trace, &frame));
        ck_assert_ptr_eq(frames_name(&tree, frames_append(&tree, &frame)), frame.name);
    }
    frames_free(&trace);
    struct frames copy = frames_copy(&tree);
    assert_variants(&tree);
    frames_free(&tree);
    assert_variants(&copy);
    frames_free(&copy);
}
END_TEST

START_TEST(an_appended_frame_keeps_what_was_changed_in_it)
{
    struct frames trace = { 0 }, tree = { 0 };
    struct frame frame = frames_get(&trace, frames_add_name(&trace, bytes_of_text("a!T.f"), false));
    frame.file = "a\xFF.c";
    frame.line = 7;
    frame = frames_get(&tree, frames_append(&tree, &frame));
    frames_free(&trace);
    ck_assert_str_eq(frame.name, "a!T.f");
    ck_assert_str_eq(frame.file, "a\uFFFD.c");
    ck_assert_uint_eq(frame.line, 7);
    frames_free(&tree);
}
END_TEST

Suite *frames_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("frames", &tests);
    tcase_add_loop_test(tests, a_name_gives_its_kind_and_parts, 0, COUNT_OF(names));
    tcase_add_test(tests, only_the_long_name_keeps_the_directory);
    tcase_add_test(tests, frames_share_an_id_only_if_every_field_is_equal);
    tcase_add_test(tests, shared_text_outlasts_the_table_that_made_it);
    tcase_add_test(tests, an_appended_frame_keeps_what_was_changed_in_it);
    return suite;
}
