#include "tests/support/support.h"

static const char *const presets[][2] = {
    { "modules", "module app;module mscorlib 1\n" },
    { "module-entries",
      "module app <<app!N.A.Main()>>;module mscorlib <<mscorlib!System.Threading.Monitor.Wait()>> 1\n" },
    { "classes", "class app!N.A;class app!N.B;class mscorlib!System.Threading.Monitor 1\n" },
    { "class-entries",
      "class app!N.A <<app!N.A.Main()>>;class app!N.B <<app!N.B..ctor()>>;class " },
    { "my-code", "app!N.A.Main();app!N.B..ctor();app!N.B.Load() 1\n" },
    { "no-waits", NULL },
};

START_TEST(a_built_in_preset_does_what_it_says)
{
    const char *file = scratch_text("stacks", "app!N.A.Main();app!N.B..ctor();app!N.B.Load();"
                                              "mscorlib!System.Threading.Monitor.Wait();"
                                              "UNMANAGED_CODE_TIME 1\n");
    struct run run =
        STACKDIVE("export", file, "--to", "folded", "--tidy", "--preset", presets[_i][0]);

    ck_assert_int_eq(run.status, 0);
    if (presets[_i][1])
        assert_contains(run.out, presets[_i][1]);
    else
        ck_assert_str_eq(run.out, "");
}
END_TEST

Suite *presets_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("presets", &tests);

    tcase_add_loop_test(tests, a_built_in_preset_does_what_it_says, 0, COUNT_OF(presets));
    return suite;
}
