/* What leaves the viewer: the clipboard, files, and its list of keys. */
#include "tests/screen/traces.h"
#include "tests/support/screen.h"

#include <stdlib.h>
#include <unistd.h>

START_TEST(the_copied_command_gives_the_same_screen)
{
    static const char *const cases[][3] = {
        { "shop.folded", "j x 2 g . 3", "Shop.Cart.Price  self" },
        { "shop.folded", "f Store Enter 2 > g", "Program.Main" },
        { "shop.folded", "h z j j 4", "Math.Round" },
        { "shop.nettrace", "t L L L Enter 5", "BadPrice" },
    };
    write_shop_stacks();
    write_shop_events(0);
    setenv("STACKDIVE_NO_STATE", "1", 1); /* The second run would offer the first one's place. */
    screen_open(cases[_i][0]);
    screen_keys(cases[_i][1]);
    screen_wait_cursor(cases[_i][2]);
    screen_keys("Y");
    screen_wait("Copied: stackdive");
    const char *command = screen_wait_in(SCREEN_CLIPBOARD, "stackdive ");
    screen_keys("C-l");
    screen_wait_gone("Copied");
    const char *shown = screen_wait("q quit"); /* the screen is blank for a moment */
    screen_quit();
    /* The footer alone differs, since a new viewer has nothing to undo. */
    const char *footer = strstr(shown, "q quit");
    while (footer[-1] != '\n')
        footer--;
    shown = test_format("%.*s", (int)(footer - shown), shown);

    screen_open(command + strlen("stackdive "));
    screen_wait(shown);
    screen_wait_cursor(cases[_i][2]);
    screen_quit();
}
END_TEST

START_TEST(the_copied_command_has_no_password_and_no_force)
{
    write_shop_stacks();
    screen_open("shop.folded --force --symbols 'http://me:secret@127.0.0.1/s?sig=secret'");
    screen_keys("Y");
    ck_assert_str_eq(screen_wait_in(SCREEN_CLIPBOARD, "stackdive "),
                     "stackdive shop.folded --symbols http://127.0.0.1/s");
    screen_quit();
}
END_TEST

START_TEST(the_stack_is_copied_with_whole_names)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("y");
    ck_assert_str_eq(screen_wait_in(SCREEN_CLIPBOARD, "Main"),
                     "shop!Shop.Cart.Price(int32)\nshop!Shop.Cart.Total()\n"
                     "shop!Shop.Program.Main()\n");
    screen_keys("d y");
    screen_wait_in(SCREEN_CLIPBOARD, "  module: shop\n");
    screen_keys("q");
    screen_quit();
}
END_TEST

START_TEST(a_view_is_written_as_its_report_or_as_an_export)
{
    write_shop_stacks();
    screen_open("shop.folded load --view top");
    screen_keys("w j Enter Enter");
    screen_wait("Wrote shop-top.json");
    yajl_val top = json_parse((const char *)read_whole_file(scratch_path("shop-top.json")).data);
    ck_assert_str_eq(json_text(top, "rows/0/name"), "lib!Lib.File.Read()");
    ck_assert_double_eq(json_number(top, "total"), 290);

    screen_keys("w / folded Enter Enter C-u shop.f Tab Enter");
    screen_wait("never overwritten");
    screen_keys("C-u shop-top.json Enter");
    screen_wait("Press Enter again");
    screen_keys("Enter");
    screen_wait("Wrote shop-top.json");
    ck_assert_str_eq(run_shell("sort shop-top.json").out,
                     run_shell("grep Load shop.folded | sort").out);

    screen_keys("w Enter C-u no/such/folder Enter");
    screen_wait("no/such/folder: ");
    screen_quit();
}
END_TEST

START_TEST(a_write_spares_another_trace_unless_forced_and_a_profile_always)
{
    static const char profile[] = "<WpaProfileContainer><Content/></WpaProfileContainer>";
    write_shop_stacks();
    scratch_text("other", "main;work 1\n");
    scratch_text("first", profile);
    scratch_text("second", profile);
    screen_open("shop.folded");
    screen_keys("w Enter C-u other Enter Enter");
    screen_wait("That is a trace");
    screen_keys("Escape");
    screen_quit();
    ck_assert_str_eq(run_shell("cat other").out, "main;work 1\n");

    assert_lacks(screen_open("shop.folded --force --profile first --preset modules"), "force");
    screen_keys("f");
    screen_type("--profile second\r");
    screen_keys("F w Enter C-u first Enter Enter");
    screen_wait("never overwritten");
    screen_keys("C-u Enter");
    screen_wait("Give the name");
    screen_keys("second Enter Enter");
    screen_wait("never overwritten");
    screen_keys("C-u other Enter Enter");
    screen_wait("Wrote other");
    screen_quit();
}
END_TEST

/* The manual has a line ".It Ic j Down" for each row of the help screen. */
START_TEST(the_manual_has_every_key_of_the_help_screen)
{
    write_shop_stacks();
    screen_start((struct screen_setup){ .columns = 100, .rows = 160 }, "shop.folded");
    screen_keys("?");
    const char *help = strstr(screen_wait("leave the range as it was"), "Moving");
    const char *manual =
        run_shell("sed 's/\\\\&//g' '%s'", project_path("man/stackdive-viewer.7")).out;
    int rows = 0;
    for (const char *row = help; (row = strstr(row, "\n     ")); rows++) {
        row += strlen("\n     ");
        assert_contains(manual,
                        test_format("\n.It Ic %.*s\n", (int)(strstr(row, "  ") - row), row));
    }
    ck_assert_int_gt(rows, 70);
    screen_keys("q");
    screen_quit();
}
END_TEST

START_TEST(neither_a_search_nor_q_cancels_a_slow_write)
{
    static const char tags[] = "<Tag Name=''><Tag Name='Files'>"
                               "<Entrypoint Module='lib' Method='*'/></Tag></Tag>";
    write_shop_stacks();
    scratch_text("tags", tags);
    scratch_text("slow", tags);
    screen_open("shop.folded --by-tags --tags slow");
    run_shell("rm slow; mkfifo slow");
    screen_keys("w Enter Enter");
    screen_wait("Esc cancel");
    usleep(600 * 1000); /* until keys no longer wait for the work */
    screen_keys("/ L o");
    screen_wait("search: Lo");
    screen_keys("Escape");
    screen_wait_gone("search: Lo");
    screen_keys("q");
    screen_wait("not written yet");
    run_shell("cat tags >slow");
    screen_wait("Wrote shop-tree.txt");
    screen_quit();
}
END_TEST

START_TEST(no_format_is_offered_that_could_only_fail)
{
    write_shop_stacks();
    screen_open("shop.folded --view info");
    screen_keys("w");
    assert_lacks(screen_wait("speedscope"), "csv");
    assert_lacks(screen_wait("markdown"), "debugtools");
    screen_keys("q");
    screen_quit();
}
END_TEST

START_TEST(a_made_up_name_is_text_on_a_terminal)
{
    scratch_text("a\033[7m", "main;work 1\n");
    screen_start((struct screen_setup){ 0 }, "export a*7m --to svg -o .");
    screen_wait("./a\\x1B[7m.svg");
}
END_TEST

Suite *share_screen_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("share", &tests);
    tcase_add_loop_test(tests, the_copied_command_gives_the_same_screen, 0, 4);
    tcase_add_test(tests, the_copied_command_has_no_password_and_no_force);
    tcase_add_test(tests, the_stack_is_copied_with_whole_names);
    tcase_add_test(tests, a_view_is_written_as_its_report_or_as_an_export);
    tcase_add_test(tests, a_write_spares_another_trace_unless_forced_and_a_profile_always);
    tcase_add_test(tests, the_manual_has_every_key_of_the_help_screen);
    tcase_add_test(tests, neither_a_search_nor_q_cancels_a_slow_write);
    tcase_add_test(tests, no_format_is_offered_that_could_only_fail);
    tcase_add_test(tests, a_made_up_name_is_text_on_a_terminal);
    return suite;
}
