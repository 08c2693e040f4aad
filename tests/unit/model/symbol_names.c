#include "model/symbol_names.h"
#include "tests/support/support.h"

static const char *const jit_symbols[][2] = {
    { "float64 [Shop] Shop.Pricing::Compute()[OptimizedTier1OSR]", "Shop!Shop.Pricing::Compute()" },
    { "instance int32[] [Shop] Cart::Total(int32[])", "Shop!Cart::Total(int32[])" },
    { "class [System.Collections]System.List`1<class [A]B> [app] P::Make(class [A]B)[PreJIT]",
      "app!P::Make(class [A]B)" },
    { "instance !0 [Core] Box`1+<>c[System.Int32]::<Get>b__0(!0)[QuickJitted]",
      "Core!Box`1+<>c[System.Int32]::<Get>b__0(!0)" },
    { "T /* MT: 0x7f */ [Hosted Methods] dynamicClass::f(A /* MT: 0x7e */,object)[Optimized]",
      "Hosted Methods!dynamicClass::f(A,object)" },
    { "void [Native] run(int32[])", "Native!run(int32[])" },
    { "void [Old]Type::Run()", "Old!Type::Run()" },
    { "stub<4242> GenerateResolveStub<Cart::Total>",
      "coreclr!stub GenerateResolveStub<Cart::Total>" },
    { "JS:*run [as go] /app/a.js:3:1", "" },
    { "<&mut [u8] as io::Write>::write(x)", "" },
    { "Ljava/util/Map;::get(I)", "" },
};

START_TEST(a_managed_method_has_its_own_assembly_and_no_tier)
{
    struct buffer name = { 0 };
    bool is_managed = jit_name_add(&name, bytes_of_text(jit_symbols[_i][0]));
    ck_assert_int_eq(is_managed, name.size > 0);
    ck_assert_str_eq(buffer_text(&name), jit_symbols[_i][1]);
    buffer_free(&name);
}
END_TEST

static const char *const rust_symbols[][2] = {
    { "img::Blur::apply::h0123456789abcdef", "img::Blur::apply" },
    { "img::main::h0123456789abcdef.llvm.42", "img::main" },
    { "_$LT$img..Blur$u20$as$u20$img..Filter$GT$::run::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef",
      "<img::Blur as img::Filter>::run::{{closure}}" },
    { "a$u$b$ud800::h0123456789abcdef", "a$u$b$ud800" },
    { "ns::h0123", "ns::h0123" },
    { "ns::h0123456789abcdef::f", "ns::h0123456789abcdef::f" },
    { "Map$LT$..x", "Map$LT$..x" },
};

START_TEST(a_rust_name_loses_its_hash_and_escapes)
{
    struct buffer name = { 0 };
    rust_name_add(&name, bytes_of_text(rust_symbols[_i][0]));
    ck_assert_str_eq(buffer_text(&name), rust_symbols[_i][1]);
    buffer_free(&name);
}
END_TEST

Suite *symbol_names_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("symbol_names", &tests);
    tcase_add_loop_test(tests, a_managed_method_has_its_own_assembly_and_no_tier, 0,
                        (int)COUNT_OF(jit_symbols));
    tcase_add_loop_test(tests, a_rust_name_loses_its_hash_and_escapes, 0,
                        (int)COUNT_OF(rust_symbols));
    return suite;
}
