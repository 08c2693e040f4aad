#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"

/* The rows as "path self/total; ...". */
static const char *tags_of(const char *folded, const char *options)
{
    const char *text = "";
    scratch_text("stacks", folded);
    scratch_text("app.stacktags", wpa_sample(SAMPLE_STACKTAGS));
    yajl_val json = json_of(run_shell("\"$STACKDIVE\" tags stacks --format json %s", options));
    for (size_t i = 0; i < json_length(json, "rows"); i++) {
        yajl_val row = json_at(json, test_format("rows/%zu", i));
        text = test_format("%s%s%s %g/%g", text, i ? "; " : "", json_text(row, "path"),
                           json_number(row, "self"), json_number(row, "total"));
    }
    return text;
}

static const struct {
    const char *folded, *rows;
} cases[] = {
    /* The frame nearest the leaf decides. */
    { "app!App.Parser.Run();app!App.Parser.ReadNumber(int32) 3\napp!App.Parser.Run() 2\nmain 1\n",
      "Parse 2/5; Parse/Numbers 3/3; (untagged) 1/1" },
    { "app!App.Parser.Run();app!App.Host.Call();CPU_TIME 3\n", "Plug-in 3/3" },
    /* A priority beats nearness, both ways. */
    { "app!App.Gate.Enter();app!App.Parser.Run() 4\n", "Gate 4/4" },
    { "app!App.Parser.Run();libc!memcpy 2\nlibc!memcpy 1\n", "Parse 2/2; Library 1/1" },
    /* Hints. */
    { "app!App.Main(string[]);lib!Lib.Sleep(int32) 2\nlib!Lib.Sleep(int32) 1\n",
      "Sleep 1/3; Sleep/app 0/2; Sleep/app/App.Main 2/2" },
    { "app!App.Host.Call(int32);zip!Inflate;zip!Fill 1\napp!App.Host.Call(int32);png!Draw 2\n",
      "Plug-in 0/3; Plug-in/png 2/2; Plug-in/zip 1/1" },
    /* However the module was compiled. */
    { "app.ni!App.Gate.Enter() 1\napp.il!App.Gate.Enter() 1\napps!App.Gate.Enter() 1\n",
      "Gate 2/2; (untagged) 1/1" },
};

START_TEST(each_stack_gets_one_tag)
{
    ck_assert_str_eq(tags_of(cases[_i].folded, "--tags app.stacktags"), cases[_i].rows);
}
END_TEST

START_TEST(the_last_file_takes_precedence)
{
    const char *folded = "app!App.Parser.Run() 1\n";
    scratch_text("mine", "<Tag Name='Mine'><Entrypoint Module='app.dll'/></Tag>");
    ck_assert_str_eq(tags_of(folded, "--tags app.stacktags --tags mine"), "Mine 1/1");
    ck_assert_str_eq(tags_of(folded, "--tags mine --tags app.stacktags"), "Parse 1/1");
}
END_TEST

START_TEST(built_in_tags_need_no_file)
{
    const char *folded = "main;clrjit!? 6\n"
                         "main;coreclr!WKS::gc_heap::plan_phase;ntdll!RtlEnterCriticalSection 5\n"
                         "main;ntdll!LdrLoadDll;ntdll!NtOpenFile 4\n"
                         "main;System.Private.CoreLib!System.Runtime.EH.DispatchEx() 3\n"
                         "main;System.Private.CoreLib!System.Threading.Monitor.Enter(object) 2\n"
                         "main;mscorlib.ni!System.IO.FileStream.Read() 1\n";
    const char *rows = "JIT 6/6; GC 5/5; Loader 4/4; Exceptions 3/3; Locks 2/2; I/O 1/1";
    ck_assert_str_eq(tags_of(folded, ""), rows);
    ck_assert_str_eq(tags_of(folded, "--tags builtin --tags app.stacktags"), rows);
}
END_TEST

START_TEST(a_semaphore_is_a_lock)
{
    ck_assert_str_eq(tags_of("main;System.Private.CoreLib!System.Threading.SemaphoreSlim.Wait();"
                             "System.Private.CoreLib!System.Threading.Monitor.Wait() 2\n",
                             ""),
                     "Locks 2/2");
}
END_TEST

START_TEST(the_sampler_of_a_nettrace_cannot_pass_a_gate_on_the_collector)
{
    const char *demo = project_path("data/demo.nettrace");
    struct run run = STACKDIVE("tags", demo, "GC", "--fail-if", "total > 99%");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "gate on `regions` instead");
    ck_assert_int_eq(STACKDIVE("tags", demo, "Locks", "--fail-if", "total > 99%").status, 0);
}
END_TEST

START_TEST(weight_that_could_not_be_judged_is_reported)
{
    struct run run = STACKDIVE("tags", scratch_text("stacks", "main;app!? 1\nmain;other!? 3\n"),
                               "--tags", scratch_text("tags", wpa_sample(SAMPLE_STACKTAGS)));
    assert_contains(run.err, "25.0% of the weight may have the wrong tag");
}
END_TEST

START_TEST(tags_group_the_tree)
{
    scratch_text("stacks", "main;app!App.Parser.Run() 3\nmain;app!App.Gate.Enter() 2\nmain 1\n");
    scratch_text("tags", wpa_sample(SAMPLE_STACKTAGS));
    ck_assert_str_eq(
        run_shell("\"$STACKDIVE\" export stacks --by-tags --tags tags --to folded | LC_ALL=C sort")
            .out,
        "[Gate];main;app!App.Gate.Enter() 2\n"
        "[Parse];main;app!App.Parser.Run() 3\n"
        "[untagged];main 1\n");
}
END_TEST

START_TEST(a_bad_file_gets_its_name_line_and_cause)
{
    struct run run = STACKDIVE(
        "tags", scratch_text("stacks", "main 1\n"), "--tags",
        scratch_text("bad.stacktags", "<Tag Name=''>\n<Tag Name='a' Priority='high'/></Tag>"));
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "bad.stacktags: line 2: <Tag> has Priority=\"high\"");
}
END_TEST

Suite *tags_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("tags", &tests);
    tcase_add_loop_test(tests, each_stack_gets_one_tag, 0, COUNT_OF(cases));
    tcase_add_test(tests, the_last_file_takes_precedence);
    tcase_add_test(tests, built_in_tags_need_no_file);
    tcase_add_test(tests, weight_that_could_not_be_judged_is_reported);
    tcase_add_test(tests, tags_group_the_tree);
    tcase_add_test(tests, a_bad_file_gets_its_name_line_and_cause);
    tcase_add_test(tests, a_semaphore_is_a_lock);
    tcase_add_test(tests, the_sampler_of_a_nettrace_cannot_pass_a_gate_on_the_collector);
    return suite;
}
