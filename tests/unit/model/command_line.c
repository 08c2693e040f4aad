#include "model/command_line.h"
#include "tests/support/support.h"

static const struct {
    const char *line, *image, *program;
} lines[] = {
    { "", "", "" },
    { "/srv/shop --key=/a/b c/d", "", "/srv/shop" },
    { "/srv/shop secret/word", "", "/srv/shop" },
    { "/srv/shop secret /srv/shop.json", "", "/srv/shop" },
    { "shop\tsecret", "", "shop" },
    { "\"/my app/My Shop\" secret", "", "/my app/My Shop" },
    { "/my app/My Shop /my app/My Shop.dll secret", "", "/my app/My Shop" },
    { "/my sdk/dotnet /srv/a.dll", "", "/my sdk/dotnet" },
    { "C:\\Program Files (x86)\\A B\\a.exe /p:secret", "", "C:\\Program Files (x86)\\A B\\a.exe" },
    { "C:\\tools\\run secret.exe", "", "C:\\tools\\run" },
    { "C:\\tools\\run secret C:\\b.exe", "", "C:\\tools\\run" },
    { "C:\\A B\\My App.EXE secret", "my app.exe", "C:\\A B\\My App.EXE" },
    { "cmd /c C:\\cmd.exe secret", "cmd.exe", "cmd" },
    { "/token:secret", "a.exe", "a.exe" },
    { "\"secret\" C:\\a.exe", "a.exe", "a.exe" },
};

START_TEST(the_program_holds_no_argument)
{
    struct bytes program = command_line_split(lines[_i].line, lines[_i].image).program;

    ck_assert_str_eq(arena_copy(test_arena(), program), lines[_i].program);
}
END_TEST

static const char *const dotnet_names[][2] = {
    { "/srv/app.dll --plugin b.dll", "dotnet app.dll" },
    { "  App.exe", "dotnet App.exe" },
    { "/my app/My Shop.dll secret.dll", "dotnet My Shop.dll" },
    { "\"C:\\my app\\a.dll\" b", "dotnet a.dll" },
    { "exec --depsfile \"a b.json\" --runtimeconfig c.json app.dll x", "dotnet app.dll" },
    { "exec --flag app.dll x.dll", "dotnet app.dll" },
    { "--roll-forward Major app.dll", "dotnet app.dll" },
    { "test secret.dll", "dotnet" },
    { "/srv/tool --key secret.dll", "dotnet" },
    { "--info", "dotnet" },
    { "", "dotnet" },
};

START_TEST(dotnet_is_named_by_its_entry_assembly)
{
    struct buffer name = { 0 };

    process_name_add(&name, bytes_of_text("dotnet"), dotnet_names[_i][0]);
    ck_assert_str_eq(process_name_program(buffer_text(&name)), "dotnet");
    ck_assert_str_eq(test_keep(&name), dotnet_names[_i][1]);
    process_name_add(&name, bytes_of_text("regsvr32"), dotnet_names[_i][0]);
    ck_assert_str_eq(test_keep(&name), "regsvr32");
}
END_TEST

Suite *command_line_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("command_line", &tests);

    tcase_add_loop_test(tests, the_program_holds_no_argument, 0, COUNT_OF(lines));
    tcase_add_loop_test(tests, dotnet_is_named_by_its_entry_assembly, 0, COUNT_OF(dotnet_names));
    return suite;
}
