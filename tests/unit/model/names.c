#include "model/names.h"
#include "base/text.h"
#include "tests/support/support.h"

/* With 0 columns the name is left whole. */
static const char *shown(const char *name, enum name_style style, size_t columns)
{
    struct frames frames = { 0 };
    struct frame frame = frames_get(&frames, frames_add_name(&frames, bytes_of_text(name), false));
    struct buffer out = { 0 };

    if (columns > 0)
        name_add_fitted(&out, &frame, style, columns, false);
    else
        name_add(&out, &frame, style);
    const char *text = test_format("%s", buffer_text(&out));
    buffer_free(&out);
    frames_free(&frames);
    return text;
}

static const char *const short_names[][2] = {
    { "mscorlib!System.DateTime.GetDatePart(int32)", "DateTime.GetDatePart" },
    { "mscorlib!System.DateTime..ctor(int32)", "DateTime..ctor" },
    { "a!N.Dictionary`2[System.Int32,N.X+<F>d__1].Add(!0,!1)", "Dictionary.Add" },
    { "a!N.Enumerable+Iterator`1[System.Double].ToList()", "Enumerable+Iterator.ToList" },
    { "a!N.Shop+<Pay>d__12.MoveNext()", "Shop.Pay (async)" },
    { "a!N.Shop`1+<Pay>d__12`1[System.__Canon].MoveNext()", "Shop.Pay (async)" },
    { "a!N.Builder`1+Box`1[N.Shop+<Pay>d__12].MoveNext()", "Builder+Box.MoveNext" },
    { "a!N.Shop+<>c__DisplayClass7_0.<Pay>b__0(int32)", "Shop.Pay (lambda)" },
    { "a!N.Shop+<>c.<.ctor>b__8_0()", "Shop..ctor (lambda)" },
    { "a!N.Shop+<>c+<<Pay>b__0_0>d.MoveNext()", "Shop.Pay (async lambda)" },
    { "a!N.Shop.<Pay>g__Retry|26_0()", "Shop.Retry (local)" },
    { "a!N.Shop+<>c..ctor()", "Shop+<>c..ctor" },
    { "a!Program.<Main>$(class System.String[])", "Program.<Main>$" },
    { "clr!WKS::gc_heap::mark_phase", "gc_heap::mark_phase" },
    { "app!std::vector<a::b>::push_back", "vector::push_back" },
    { "img!img::main", "img::main" },
    { "img::Blur::apply::h0123456789abcdef", "Blur::apply" },
    { "img!<img::Blur<T> as img::Filter>::apply", "Blur::apply" },
    { "img!<img::Blur as core::Fn<fn() -> a::B>>::call", "Blur::call" },
    { "img!<img::Blur>::new", "Blur::new" },
    { "img!core::iter::<impl core::Iterator for core::ops::Range<A>>::next", "Range::next" },
    { "img!core::slice::<impl [T]>::sort", "[T]::sort" },
    { "img!<img::Blur as img::Filter>::apply::{{closure}}", "Blur::apply::{{closure}}" },
    { "img!img::Blur::apply::{{closure}}::{{closure}}", "Blur::apply::{{closure}}::{{closure}}" },
    { "a!<PrivateImplementationDetails>.Hash()", "<PrivateImplementationDetails>.Hash" },
    { "ntdll!NtReadFile", "ntdll!NtReadFile" },
    { "libc.so.6!parse.part.0", "libc.so.6!parse.part.0" },
    { "ntfs.sys!?", "ntfs.sys!?" },
    { "net/http.(*conn).serve", "net/http.(*conn).serve" },
    { "io/netty/Loop:.run_[j]", "Loop.run_[j]" },
    { "Ljava/util/HashMap;::get", "HashMap::get" },
    { "java/util/HashMap$Node.<init>", "HashMap$Node.<init>" },
    { "Process Process(17) (17)", "Process (17)" },
    { "Process Process(-1) (-1)", "Unknown process" },
    { "Thread (-1) CPU=0ms", "Unknown thread" },
    { "run (lib/app.py:12)", "run (lib/app.py:12)" },
    { "a!N.Gate.Open() (READIED_BY)", "Gate.Open (READIED_BY)" },
    { "Process64 pwsh (4412)", "pwsh (4412)" },
    { "Thread (7720) CPU=3ms", "Thread 7720" },
    { "Thread (7720) CPU=3ms (Startup Thread)", "Thread 7720 (Startup Thread)" },
};

START_TEST(a_short_name_is_what_a_person_would_say)
{
    ck_assert_str_eq(shown(short_names[_i][0], NAME_SHORT, 0), short_names[_i][1]);
    ck_assert_str_eq(shown(short_names[_i][0], NAME_FULL, 0), short_names[_i][0]);
}
END_TEST

START_TEST(longer_styles_add_the_namespace_and_the_module)
{
    ck_assert_str_eq(shown("app!N.T.Run(int32)", NAME_QUALIFIED, 0), "N.T.Run");
    ck_assert_str_eq(shown("app!N.T.Run(int32)", NAME_MODULE, 0), "app!N.T.Run");
}
END_TEST

START_TEST(the_method_is_the_last_to_be_cut)
{
    const char *name = "app!Shop.Cart.Price(int32)";

    ck_assert_str_eq(shown(name, NAME_FULL, 26), name);
    ck_assert_str_eq(shown(name, NAME_FULL, 23), "app!Shop.Cart.Price(in…");
    ck_assert_str_eq(shown(name, NAME_FULL, 11), "…Cart.Price");
    ck_assert_str_eq(shown(name, NAME_FULL, 5), "Price");
    ck_assert_str_eq(shown(name, NAME_FULL, 4), "Pri…");
    ck_assert_str_eq(shown("example.org/shop/cart.(*Cart).Price", NAME_SHORT, 14),
                     "…(*Cart).Price");
}
END_TEST

START_TEST(a_fitted_name_is_printable_and_never_too_wide)
{
    for (size_t columns = 1; columns < 40; columns++) {
        const char *text = shown("模块!名前.購入\x1B[2J車.価格(整数)", NAME_FULL, columns);

        ck_assert_uint_le(text_width(text), columns);
        ck_assert(utf8_is_valid(bytes_of_text(text)));
        assert_lacks(text, "\x1B");
    }
}
END_TEST

Suite *names_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("names", &tests);

    tcase_add_loop_test(tests, a_short_name_is_what_a_person_would_say, 0, COUNT_OF(short_names));
    tcase_add_test(tests, longer_styles_add_the_namespace_and_the_module);
    tcase_add_test(tests, the_method_is_the_last_to_be_cut);
    tcase_add_test(tests, a_fitted_name_is_printable_and_never_too_wide);
    return suite;
}
