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

Suite *frames_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("frames", &tests);
    tcase_add_loop_test(tests, a_name_gives_its_kind_and_parts, 0, COUNT_OF(names));
    tcase_add_test(tests, only_the_long_name_keeps_the_directory);
    return suite;
}
