#include "symbols/itanium.h"
#include "tests/support/support.h"

#include <stdio.h>

static const char *const names[][2] = {
    { "_ZN3foo3barEi", "foo::bar" },
    { "__ZN3foo3barEi", "foo::bar" },
    { "_ZN3foo3barEi.cold.1", "foo::bar" },
    { "_ZNKSt6vectorIiSaIiEE4sizeEv", "std::vector::size" },
    { "_Z3maxIiERKT_S2_S2_", "max" },
    { "_Z4pickIiEPFviEv", "pick" },
    { "_ZN12_GLOBAL__N_13runEv", "(anonymous namespace)::run" },
    { "_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()" },
    { "_ZltIiEbRK1AIT_ES4_", "operator<" },
    { "_ZlsIiER1AS1_T_", "operator<<" },
    { "_ZeqIiEbRK1AIT_ES4_", "operator==" },
    { "_ZN1AptEv", "A::operator->" },
    { "_Znam", "operator new[]" },
    { "_ZNK1AcvjEv", "A::operator unsigned int" },
    { "_ZN1AD2Ev", "A::~A" },
    { "_ZThn8_N1A1fEv", "non-virtual thunk to A::f" },
    { "_ZN4core3ptr24drop_in_place$LT$u32$GT$17h0123456789abcdefE.llvm.77",
      "core::ptr::drop_in_place<u32>" },
};

static const char *demangled(const char *symbol)
{
    struct buffer name = { 0 };
    bool is_done = itanium_demangle(&name, symbol);
    ck_assert(is_done == (name.size > 0));
    return test_keep(&name);
}

START_TEST(a_name_loses_its_types)
{
    ck_assert_str_eq(demangled(names[_i][0]), itanium_is_available() ? names[_i][1] : "");
}
END_TEST

/* Each function type takes the one before it twice. */
static const char *doubling(const char *before)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct buffer symbol = { 0 };
    buffer_format(&symbol, "_Z1f%sFv1aFvS_S_E", before);
    for (const char *digit = digits; *digit; digit++)
        buffer_format(&symbol, "FvS%c_S%c_E", *digit, *digit);
    buffer_add_char(&symbol, 'E');
    return test_keep(&symbol);
}

START_TEST(an_invalid_or_explosive_symbol_is_left_alone)
{
    struct buffer conversion = { 0 };
    buffer_add_text(&conversion, "_ZN1Acv");
    buffer_repeat(&conversion, "T_I", 60);
    buffer_add_text(&conversion, "i");
    buffer_repeat(&conversion, "E", 61);
    ck_assert_str_eq(demangled(test_keep(&conversion)), "");
    ck_assert_str_eq(demangled(doubling("")), "");
    ck_assert_str_eq(demangled(doubling("Dp")), "");
    ck_assert_str_eq(demangled("_Z"), "");
    ck_assert_str_eq(demangled("_Z9short"), "");
    ck_assert_str_eq(demangled("i"), "");
}
END_TEST

Suite *itanium_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("itanium", &tests);
    if (!itanium_is_available())
        puts("itanium: this build has no demangler, so names are only checked to stay mangled");
    tcase_add_loop_test(tests, a_name_loses_its_types, 0, (int)COUNT_OF(names));
    tcase_add_test(tests, an_invalid_or_explosive_symbol_is_left_alone);
    return suite;
}
