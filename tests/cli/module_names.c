/* The presets that group by module keep a module's whole name. */
#include "tests/support/support.h"

START_TEST(a_module_keeps_its_whole_name)
{
    static const char *const modules[] = { "ld-linux-x86-64.so.2", "libstdc++.so.6", "Größe",
                                           "Code - Insiders" };

    scratch_text("one.folded", test_format("app!main;%s!Shop::run 5\n", modules[_i]));
    assert_contains(run_shell("\"$STACKDIVE\" top one.folded --preset modules --format csv").out,
                    test_format("\nmodule %s,5,", modules[_i]));
    assert_contains(run_shell("\"$STACKDIVE\" top one.folded --preset classes --format csv").out,
                    test_format("\nclass %s!Shop,5,", modules[_i]));
}
END_TEST

Suite *module_names_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("module_names", &tests);

    tcase_add_loop_test(tests, a_module_keeps_its_whole_name, 0, 4);
    return suite;
}
