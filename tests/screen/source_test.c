/* The source of a frame, and the editor. */
#include "tests/support/lined_trace.h"
#include "tests/support/screen.h"

#include <stdlib.h>

#define CART "cart.nettrace --source cpu "

static void open_source(const char *arguments)
{
    screen_open(arguments);
    screen_keys("a");
}

START_TEST(the_source_opens_on_its_heaviest_line)
{
    lined_trace((struct lined_plan){ .embeds_source = true });
    open_source(CART "--frame Cart.Total");
    screen_wait_cursor("6     6   10 \xE2\x94\x82         sum += price;");
    const char *text = screen_wait("Cart.Total  /build/shop/Cart.cs (from the PDB)");
    assert_contains(text, "Of this function, 1 (8.3%) has no line");
    assert_contains(text, "trust the loop");
    assert_contains(text, "// \\x1B]0;owned");
    assert_lacks(screen_read(SCREEN_SENT), "\x1B]0;owned");

    screen_keys("]");
    screen_wait_cursor("tax += r\xC3\xA4te;");
    screen_keys("]");
    screen_wait_cursor("text += item;");
    screen_keys("[ [");
    screen_wait_cursor("sum += price;");
    screen_keys("/ F u l l Enter");
    screen_wait_cursor("throw new FullException");
    screen_keys("a");
    screen_wait_gone("from the PDB");
    screen_quit();
}
END_TEST

START_TEST(enter_follows_a_call_and_backspace_returns)
{
    lined_trace((struct lined_plan){ .embeds_source = true });
    open_source(CART "--frame Cart.Main");
    screen_wait_cursor("Total();");
    screen_keys("j Enter");
    screen_wait_cursor("text += item;");
    screen_keys("Enter");
    screen_wait("No lines for String.Concat: precompiled code");
    screen_keys("BSpace");
    screen_wait_cursor("Save();");
    screen_keys("q");
    screen_quit();
}
END_TEST

static const struct {
    const char *command, *notice, *cursor;
} copies[] = {
    { "true", "the file is not on this machine", "Cart.cs:10  Cart.Total" },
    { "mkfifo Cart.cs", "Cart.cs is not a regular file", "Cart.cs:10" },
    { "truncate -s 17M Cart.cs", "larger than the limit of 16 MiB", "Cart.cs:10" },
    { "yes | head -n 1000001 >Cart.cs", "limit of a million lines", "Cart.cs:10" },
    { "(echo; cat plain) >Cart.cs", "differs from the one that was compiled", "{" },
    { "head -n 3 plain >Cart.cs", "differs from the one that was compiled", "Cart.cs:10" },
    { "iconv -f UTF-8 -t UTF-16 plain >Cart.cs", "tax += r\xC3\xA4te;", "sum += price;" },
};

START_TEST(the_pane_says_what_text_it_has)
{
    lined_trace((struct lined_plan){ 0 });
    scratch_text("plain", lined_source);
    ck_assert_int_eq(run_shell("%s", copies[_i].command).status, 0);
    open_source(CART "--frame Cart.Total");
    screen_wait(copies[_i].notice);
    screen_wait_cursor(copies[_i].cursor);
    screen_keys("q");
    screen_quit();
}
END_TEST

START_TEST(the_prompt_takes_the_folder_of_the_source)
{
    lined_trace((struct lined_plan){ 0 });
    scratch_text("plain", lined_source);
    run_shell("mkdir -p work/shop; mv plain work/shop/Cart.cs");
    open_source(CART "--frame Cart.Total");
    screen_wait("Press f");
    screen_keys("f");
    screen_type("--sources work");
    screen_keys("Enter a");
    screen_wait("work/shop/Cart.cs");
    screen_wait_cursor("sum += price;");

    /* The folder is no filter, so it stays when those are cleared. */
    screen_keys("q F");
    screen_wait_gone("work/shop/Cart.cs");
    screen_keys("a");
    screen_wait("work/shop/Cart.cs");
    screen_keys("q");
    screen_quit();
}
END_TEST

START_TEST(rows_of_tables_lead_to_their_lines)
{
    lined_trace((struct lined_plan){ .embeds_source = true });
    screen_open(CART "--view lines");
    screen_wait_cursor("Cart.cs:10");
    screen_keys("j Enter");
    screen_wait_cursor("tax +=");
    screen_keys("5");
    screen_wait_cursor("Cart.cs:16");
    screen_keys("Space j a");
    screen_wait_cursor("throw new FullException");
    screen_keys("q");
    screen_quit();
}
END_TEST

START_TEST(details_tell_lines)
{
    lined_trace((struct lined_plan){ .embeds_source = true });
    screen_open(CART "--frame Cart.Total");
    screen_keys("d");
    screen_wait("/build/shop/Cart.cs:10; a shows them all");
    screen_keys("5 Enter");
    screen_wait("Cart.Main  Cart.cs:6");
    screen_wait("Cart.Save  Cart.cs:16");
    screen_keys("/ Main Enter a");
    screen_wait_cursor("Save();");
    screen_keys("q");
    screen_quit();
}
END_TEST

/* The editor leaves the terminal raw, and the file's name looks like an option. */
START_TEST(the_editor_gets_its_arguments_and_gives_the_terminal_back)
{
    lined_trace((struct lined_plan){ .source_path = "-c $(touch ran);.cs" });
    scratch_text("-c $(touch ran);.cs", lined_source);
    scratch_text(
        "my editor",
        "#!/bin/sh\nprintf '<%s>' \"$@\" >arguments\necho editing\nread -r line\nstty raw\nexit 4\n");
    run_shell("chmod +x 'my editor'");
    setenv("EDITOR", "'./my editor' --wait", 1);
    screen_open(CART "--frame Cart.Total");
    screen_keys("v");
    screen_wait("editing");
    screen_keys("Enter");
    screen_wait("my editor ended with status 4");
    const char *arguments = run_shell("cat arguments; ls").out;
    assert_contains(arguments, "<--wait><+10></");
    assert_contains(arguments, "/-c $(touch ran);.cs>");
    assert_lacks(arguments, "\nran\n");

    screen_keys("a ] v");
    screen_wait_gone("Cart.Total");
    screen_keys("C-c");
    screen_wait("my editor was ended");
    screen_wait_cursor("tax +=");
    screen_keys("q");
    screen_quit();
    unsetenv("EDITOR");
}
END_TEST

Suite *source_pane_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("source_pane", &tests);
    tcase_add_test(tests, the_source_opens_on_its_heaviest_line);
    tcase_add_test(tests, enter_follows_a_call_and_backspace_returns);
    tcase_add_loop_test(tests, the_pane_says_what_text_it_has, 0, COUNT_OF(copies));
    tcase_add_test(tests, the_prompt_takes_the_folder_of_the_source);
    tcase_add_test(tests, rows_of_tables_lead_to_their_lines);
    tcase_add_test(tests, details_tell_lines);
    tcase_add_test(tests, the_editor_gets_its_arguments_and_gives_the_terminal_back);
    return suite;
}
