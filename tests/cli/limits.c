/* Input past a limit of the manual is refused quickly, within a cap on memory and on CPU time. */
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

/* A sanitizer reserves far more address space than any cap, and is many times slower. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define IS_SANITIZED 0
#endif

static struct run run_capped(const char *make_input, const char *arguments, int mebibytes)
{
    const char *caps =
        IS_SANITIZED ? "" : test_format("ulimit -S -v %d; ulimit -t 20;", mebibytes * 1024);
    return run_shell("repeat() { yes \"$2\" | head -n \"$1\" | tr -d '\\n'; }; "
                     "fill() { head -c \"$1\" /dev/zero | tr '\\0' \"$2\"; }; "
                     "{ %s; } >in; %s $STACKDIVE %s",
                     make_input, caps, arguments);
}

static const struct {
    const char *make_input, *arguments;
    int status;
    const char *says;
} cases[] = {
    { "echo 'main;a 1'; echo 'main;b 1'; fill 68000000 x", "top in --strict", 3,
      "limit of 64 MiB" },
    { "printf '<Root><Methods><MethodInfo TypeName=\"'; fill 18000000 x", "top in", 3,
      "limit of 16 MiB" },
    { "printf '<StackWindow><StackSource>'; repeat 2000001 '<a>'", "top in", 3,
      "limit of 2000000" },
    { "printf '<!DOCTYPE Root [<!ENTITY a \"b\">]><Root><Methods/><Frames/></Root>'", "top in", 3,
      "DOCTYPE" },
    { "printf 'main;'; fill 60 a; echo '! 1'", "top in 're:^(a|aa)+$'", 2, "too long to match" },
    { "printf 'main;'; fill 100000 a; echo ' 1'", "top in '*a*a*a*a*a*a*b'", 0, "matches no" },
};

START_TEST(input_past_a_limit_is_refused_by_name)
{
    struct run run = run_capped(cases[_i].make_input, cases[_i].arguments, 768);
    assert_contains(run.err, cases[_i].says);
    ck_assert_int_eq(run.status, cases[_i].status);
}
END_TEST

static const struct {
    struct nettrace_kind kind;
    const char *arguments, *message;
} wide_cases[] = {
    { { "Microsoft-Windows-DotNETRuntime", .id = 80 }, "top in", "its exceptions source" },
    { { "Microsoft-Windows-DotNETRuntime", .id = 80 },
      "exceptions in --follow",
      "its exceptions source" },
    /* Work that is queued for the pool has a stack, but is no sample. */
    { { "Microsoft-Windows-DotNETRuntime", .id = 61 },
      "top in --source activities --verbatim",
      "its activities source" },
};

START_TEST(a_deep_stack_on_many_threads_is_refused)
{
    enum { DEPTH = 20000, THREADS = 5000 };
    uint64_t *addresses = arena_allocate(test_arena(), DEPTH, sizeof *addresses);
    for (size_t i = 0; i < DEPTH; i++)
        addresses[i] = 0x1000 + i % 2;
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    for (uint64_t thread = 1; thread <= THREADS; thread++) {
        nettrace_as(trace, 100, thread);
        nettrace_event(trace, wide_cases[_i].kind, PAYLOAD(ZEROS(24)),
                       (struct addresses){ addresses, DEPTH });
    }
    struct buffer file = nettrace_finish(trace);
    scratch_file("wide", buffer_bytes(&file));
    buffer_free(&file);

    struct run run = run_capped("cat wide", wide_cases[_i].arguments, 768);
    assert_contains(run.err,
                    test_format("in: the stacks of %s are so deep", wide_cases[_i].message));
    ck_assert_int_eq(run.status, 3);
}
END_TEST

START_TEST(running_out_of_memory_leaves_a_message_and_no_file)
{
    struct run run = run_capped("seq 2000000 | sed 's/.*/main;f&;g& 1/'",
                                "export in --to folded -o out; echo $?; ls -A", 200);
    assert_contains(run.err, "stackdive: out of memory");
    ck_assert_str_eq(run.out, "3\nin\n");
}
END_TEST

START_TEST(an_archive_that_needs_too_much_memory_is_not_called_damaged)
{
    /* The start of an xz file with a dictionary of 4 GiB. */
    struct run run =
        run_capped("printf '\\375\\67\\172\\130\\132\\0\\0\\0\\377\\22\\331\\101\\2\\0\\41\\1\\50"
                   "\\0\\0\\0\\346\\240\\21\\263\\1\\0\\5\\141\\73\\142\\40\\61\\12\\0'",
                   "top in", 768);
    assert_contains(run.err, "in: memory ran out while unpacking");
    ck_assert_int_eq(run.status, 3);
}
END_TEST

Suite *limits_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("limits", &tests);
    tcase_add_loop_test(tests, input_past_a_limit_is_refused_by_name, 0, COUNT_OF(cases));
    if (!IS_SANITIZED) {
        tcase_add_loop_test(tests, a_deep_stack_on_many_threads_is_refused, 0,
                            COUNT_OF(wide_cases));
        tcase_add_test(tests, running_out_of_memory_leaves_a_message_and_no_file);
        tcase_add_test(tests, an_archive_that_needs_too_much_memory_is_not_called_damaged);
    }
    return suite;
}
