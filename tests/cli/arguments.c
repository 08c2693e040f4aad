/* The arguments of a traced process are written only on request. */
#include "tests/support/source_text.h"

#define LINE "/usr/bin/dotnet /srv/app.dll --password=S3CRET"

static const char *file_of(const char *name, struct buffer content)
{
    const char *path = scratch_file(name, buffer_bytes(&content));

    buffer_free(&content);
    return path;
}

static void write_traces(void)
{
    struct nettrace_builder *trace = nettrace_of_app();
    nettrace_process_info(trace, LINE);
    for (unsigned ms = 1; ms < 5; ms++) {
        nettrace_at(trace, ms);
        nettrace_sample(trace, true, STACK(IN_LOAD, IN_MAIN));
    }
    file_of("nettrace", nettrace_finish(trace));

    struct etl_builder *etl = etl_of_app();
    etl_process(etl, ETL_RUNDOWN_START, 100, "dotnet.exe", LINE);
    etl_thread(etl, ETL_RUNDOWN_START, 100, 1);
    etl_sample(etl, 1, IN_KERNEL);
    file_of("etl", etl_finish(etl));

    scratch_text("folded", "Process64 dotnet (100) Args: /srv/app.dll --password=S3CRET;"
                           "Thread (1);app!Shop.Main() 3\n");
}

static const char *const inputs[] = { "nettrace", "etl", "folded" };

static const char *const commands[] = {
    "export --to folded",
    "export --to perfview",
    "export --to speedscope",
    "export --to pprof --raw",
    "export --to svg",
    "export --to folded --group '{*}->$1'",
    "tree --verbatim",
    "tree --verbatim --names full",
    "tree --verbatim --format json",
    "tree --verbatim --format csv",
    "tree --verbatim --format markdown",
    "tree --verbatim --fail-if 'total > 0' -o /dev/null",
};

static bool tells_secret(const char *command)
{
    struct run run = run_shell("$STACKDIVE %s 2>&1 | tr -d '\\0'", command);

    assert_contains(run.out, "dotnet");
    return strstr(run.out, "S3CRET") != NULL;
}

START_TEST(arguments_are_written_only_on_request)
{
    write_traces();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *command = test_format("%s %s", commands[i], inputs[_i]);
        ck_assert_msg(!tells_secret(command), "%s", command);
        ck_assert_msg(tells_secret(test_format("%s --arguments", command)), "%s", command);
    }
    ck_assert(!tells_secret(test_format("summary %s --format json", inputs[_i])));
    ck_assert(!tells_secret(test_format("info %s --format json", inputs[_i])));
    ck_assert(!tells_secret(test_format("top %s --process dotnot", inputs[_i])));
}
END_TEST

START_TEST(the_command_line_field_holds_the_program)
{
    write_traces();
    yajl_val process = json_at(STACKDIVE_JSON("info", scratch_path("nettrace")), "processes/0");
    ck_assert_str_eq(json_text(process, "command_line"), "/usr/bin/dotnet");
    ck_assert_str_eq(json_text(process, "name"), "dotnet");
    ck_assert_str_eq(json_text(process, "entry_assembly"), "app.dll");
    ck_assert_str_eq(json_text(STACKDIVE_JSON("info", scratch_path("nettrace"), "--arguments"),
                               "processes/0/command_line"),
                     LINE);
    assert_contains(STACKDIVE("events", scratch_path("nettrace")).out, "S3CRET");
}
END_TEST

START_TEST(a_dotnet_process_goes_by_either_name_in_an_export_too)
{
    static const char *const names[] = { "dotnet",  "dotnet.exe",     "dotnet (100)",        "app",
                                         "app.dll", "dotnet app.dll", "dotnet app.dll (100)" };

    write_traces();
    run_shell("$STACKDIVE export %s --to folded -o export", inputs[_i]);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct run run = STACKDIVE("tree", scratch_path(i % 2 ? inputs[_i] : "export"),
                                   "--verbatim", "--process", names[i]);
        assert_contains(run.out, "dotnet app.dll (100)");
        assert_lacks(run.err, "matches no");
    }
}
END_TEST

START_TEST(a_pattern_for_code_does_not_match_the_assembly_of_the_process)
{
    const char *file = scratch_text("a", "Process64 dotnet (1) Args: Shop.dll -x;a!Shop.Run() 1\n"
                                         "Process64 dotnet (1) Args: Shop.dll -x;a!Other() 2\n");

    ck_assert_str_eq(STACKDIVE("export", file, "--to", "folded", "--drop", "*Shop*").out,
                     "Process64 dotnet (1) Args: Shop.dll;a!Other() 2\n");
    ck_assert_str_eq(STACKDIVE("export", file, "--to", "folded", "--drop", "Process*-x").out, "");
}
END_TEST

START_TEST(a_diff_pairs_dotnet_processes_by_assembly_unless_it_was_renamed)
{
    const char *before = scratch_text("a", "Process64 dotnet (1) Args: web.dll;f 1\n"
                                           "Process64 dotnet (2) Args: job-1.dll;f 10\n");
    const char *after = scratch_text("b", "Process64 dotnet (3) Args: web.dll;f 2\n"
                                          "Process64 dotnet (4) Args: job-2.dll;f 30\n");
    const char *out = STACKDIVE("diff", before, after, "--tree", "--verbatim").out;

    assert_contains(out, "Process dotnet web.dll");
    assert_lacks(out, "job-");
    assert_lacks(out, "gone");
}
END_TEST

START_TEST(the_process_frames_of_py_spy_keep_only_the_program)
{
    const char *file = scratch_text("a", "process 7:\"/bin/python a.py -p S3CRET\";f (a.py:1) 2\n");

    ck_assert_str_eq(STACKDIVE("export", file, "--to", "folded", "--process", "python").out,
                     "process 7:\"/bin/python\";f (a.py:1) 2\n");
    assert_contains(STACKDIVE("export", file, "--to", "folded", "--arguments").out, "S3CRET");
}
END_TEST

Suite *arguments_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("arguments", &tests);

    tcase_add_loop_test(tests, arguments_are_written_only_on_request, 0, COUNT_OF(inputs));
    tcase_add_test(tests, the_command_line_field_holds_the_program);
    tcase_add_loop_test(tests, a_dotnet_process_goes_by_either_name_in_an_export_too, 0,
                        COUNT_OF(inputs));
    tcase_add_test(tests, a_pattern_for_code_does_not_match_the_assembly_of_the_process);
    tcase_add_test(tests, a_diff_pairs_dotnet_processes_by_assembly_unless_it_was_renamed);
    tcase_add_test(tests, the_process_frames_of_py_spy_keep_only_the_program);
    return suite;
}
