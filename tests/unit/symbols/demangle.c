#include "symbols/msvc/demangle.h"

#include "tests/support/symbol_files.h"

/* Nearly all of these were written by clang for the x86_64-pc-windows-msvc target. */
static const struct {
    const char *decorated, *readable;
} cpp_names[] = {
    { "?w@D@@UEAAXXZ", "D::w" },
    { "??0B1@@QEAA@XZ", "B1::B1" },
    { "??1?$W@H@@QEAA@XZ", "W<int>::~W<int>" },
    { "??$?0H@D@@QEAA@H@Z", "D::D<int>" },
    { "??0?$W@U?$W@H@@@@QEAA@XZ", "W<struct W<int>>::W<struct W<int>>" },
    { "??MD@@QEAA_NAEAU0@@Z", "D::operator<" },
    { "??_UD@@SAPEAX_K@Z", "D::operator new[]" },
    { "??BD@@QEBAPEBDXZ", "D::operator char const *" },
    { "??BD@@$4PPPPPPPM@A@EAAHXZ", "D::operator int" },
    { "??__K_km@@YAH_K@Z", "operator \"\"_km" },
    { "??_ED@@WBA@EAAPEAXI@Z", "D::`vector deleting dtor'" },
    { "??__Eglob@ns@@YAXXZ", "`dynamic initializer for 'ns::glob''" },
    { "??__F?inst@D@@2U1@A@@YAXXZ", "`dynamic atexit destructor for 'D::inst''" },
    { "?f@A@?A0x1478EA84@@QEAAXXZ", "`anonymous namespace'::A::f" },
    { "?m@L@?1??use@@YAHXZ@SAXXZ", "`use'::`2'::L::m" },
    { "?m@L@?BA@??main@@9@SAXXZ", "`main'::`16'::L::m" },
    { "??$?RH@<lambda_0>@?0??use@@YAHXZ@QEBA?A?<auto>@@H@Z",
      "`use'::`1'::<lambda_0>::operator()<int>" },
    { "??$pack@$$V@@YAXXZ", "pack<>" },
    { "??$pack@HDN@@YAXHDN@Z", "pack<int, char, double>" },
    { "??$pack@$$CBD$$QEAH@@YAXXZ", "pack<char const, int &&>" },
    { "??$num@$0?BB@$00@@YAXXZ", "num<-17, 1>" },
    { "??$au@$MH04@@YAXXZ", "au<5>" },
    { "??$fp@$1?g@@YAXXZ@@YAXXZ", "fp<&g>" },
    { "??$fp@$1??_9B1@@$BA@AA@@YAXXZ", "fp<&B1::`vcall'>" },
    { "??$rf@$E?gi@@3HA@@YAXXZ", "rf<gi>" },
    { "??$dp@$F7A@@@YAXXZ", "dp<{8, 0}>" },
    { "??$mp@$H?df@D@@QEAAXXZA@@@YAXXZ", "mp<{D::df, 0}>" },
    { "??$pack@PEAY112H@@YAXPEAY112H@Z", "pack<int (*)[2][3]>" },
    { "??$pack@P6AHPEBDZZ@@YAXP6AHPEBDZZ@Z", "pack<int (__cdecl *)(char const *, ...)>" },
    { "??$pack@P6AXW4E@ns@@PEATU@2@1@_E@@YAXP6AXW4E@ns@@PEATU@1@1@_E@Z",
      "pack<void (__cdecl *)(enum ns::E, union ns::U *, union ns::U *) noexcept>" },
    { "??$pack@P8B1@@EBAXH@ZPEQ1@H@@YAXP8B1@@EBAXH@ZPEQ0@H@Z",
      "pack<void (__cdecl B1::*)(int) const, int B1::*>" },
    { "??$pack@U?$W@$$A6AXH@Z@@@@YAXU?$W@$$A6AXH@Z@@@Z", "pack<struct W<void __cdecl(int)>>" },
};

static const char *readable(const char *name, enum decoration decoration)
{
    struct buffer out = { 0 };
    demangle(&out, name, decoration);
    return (const char *)built(out).data;
}

static void assert_unchanged(const char *name)
{
    ck_assert_msg(strcmp(readable(name, DECORATION_LINKER), name) == 0, "%.200s changed", name);
}

START_TEST(cpp_names_come_out_qualified_and_without_parameters)
{
    for (size_t i = 0; i < COUNT_OF(cpp_names); i++)
        ck_assert_str_eq(readable(cpp_names[i].decorated, DECORATION_LINKER),
                         cpp_names[i].readable);
}
END_TEST

START_TEST(c_names_lose_their_calling_convention)
{
    ck_assert_str_eq(readable("_Sleep@4", DECORATION_LINKER), "Sleep");
    ck_assert_str_eq(readable("@KfRaiseIrql@12", DECORATION_LINKER_X86), "KfRaiseIrql");
    ck_assert_str_eq(readable("_sum@@16", DECORATION_LINKER), "_sum");
    ck_assert_str_eq(readable("__initterm", DECORATION_LINKER_X86), "_initterm");
    ck_assert_str_eq(readable("_initterm", DECORATION_LINKER), "_initterm");
    ck_assert_str_eq(readable("_Sleep@4", DECORATION_NONE), "_Sleep@4");
}
END_TEST

START_TEST(what_is_not_understood_stays_as_it_is)
{
    static const char *const names[] = {
        "",
        "?",
        "?f@",
        "?f@@",
        "??0@QAE@XZ",
        "?f@5@YAXXZ",
        "??@a1b2c3@",
        "??_C@_03A@",
        "??$f@_Z@@YAX",
        "?f@?$?0H@@Y",
        "??BD@@QEAAH5Z",
        "_@",
        "@4",
        "System.IO.Path.Combine(System.String)",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_unchanged(names[i]);
}
END_TEST

START_TEST(endless_nesting_is_refused)
{
    static const char *const levels[] = { "PEA", "V?$a@", "$1??$a@", "P6A", "V?0???$a@", "$$CB" };
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        struct buffer name = { 0 };
        buffer_add_text(&name, "??$f@");
        buffer_repeat(&name, levels[i], 100000);
        buffer_add_text(&name, "H@@YAXXZ");
        assert_unchanged((const char *)built(name).data);
    }
}
END_TEST

START_TEST(back_references_cannot_blow_a_name_up)
{
    /* Each level is a template that repeats its first argument four times. */
    struct buffer name = { 0 };
    buffer_add_text(&name, "??$f@");
    buffer_repeat(&name, "V?$a@", 30);
    buffer_add_text(&name, "Vb@@");
    buffer_repeat(&name, "V1@V1@V1@V1@@@", 30);
    buffer_add_text(&name, "@@YAXXZ");
    assert_unchanged((const char *)built(name).data);
    ck_assert_str_eq(readable("??$f@V?$a@Vb@@V1@@@@@YAXXZ", DECORATION_LINKER),
                     "f<class a<class b, class b>>");
}
END_TEST

START_TEST(a_cut_name_is_left_alone_or_comes_out_whole)
{
    for (size_t i = 0; i < COUNT_OF(cpp_names); i++) {
        for (int length = 1; cpp_names[i].decorated[length]; length++) {
            const char *cut = test_format("%.*s", length, cpp_names[i].decorated);
            const char *name = readable(cut, DECORATION_LINKER);
            ck_assert_msg(!strcmp(name, cut) || !strcmp(name, cpp_names[i].readable), "%s", cut);
        }
    }
}
END_TEST

Suite *demangle_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("demangle", &tests);
    tcase_add_test(tests, cpp_names_come_out_qualified_and_without_parameters);
    tcase_add_test(tests, c_names_lose_their_calling_convention);
    tcase_add_test(tests, what_is_not_understood_stays_as_it_is);
    tcase_add_test(tests, endless_nesting_is_refused);
    tcase_add_test(tests, back_references_cannot_blow_a_name_up);
    tcase_add_test(tests, a_cut_name_is_left_alone_or_comes_out_whole);
    return suite;
}
