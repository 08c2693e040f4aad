/* The viewer on a file that grows. */
#include "tests/support/nettrace_builder.h"
#include "tests/support/screen.h"

enum { MAIN = 0x1000, PRICE = 0x2000, LOAD = 0x3000, READ = 0x4000, LATE = 0x5000, SIZE = 0x100 };
enum { THROW = 80, METHOD_LOAD = 143, METHOD_RUNDOWN = 144 };

/* A program that streams its trace to the scratch file "live". */
struct program {
    FILE *out;
    struct nettrace_builder *trace;
    int now_ms;
};

static struct program start_program(void)
{
    static const char *const names[] = { "Main", "Price", "Load", "Read" };
    struct program program = { .out = fopen(scratch_path("live"), "wb") };
    program.trace = nettrace_begin((struct nettrace_options){ .out = program.out });
    for (uint64_t i = 0; i < COUNT_OF(names); i++)
        nettrace_clr(program.trace, METHOD_LOAD, 1,
                     CLR_METHOD(i + 1, 8, MAIN * (i + 1), SIZE, "Shop", names[i], "void  ()"),
                     NO_STACK);
    return program;
}

static void run_in(struct program *program, int samples, struct addresses stack)
{
    for (int i = 0; i < samples; i++) {
        nettrace_at(program->trace, program->now_ms++);
        nettrace_sample(program->trace, true, stack);
    }
    nettrace_flush(program->trace);
}

static void throw_in_load(struct program *program, const char *type, const char *message)
{
    nettrace_at(program->trace, program->now_ms);
    nettrace_clr(program->trace, THROW, 1, CLR_EXCEPTION(type, message, 0),
                 STACK(LOAD + 4, MAIN + 4));
    nettrace_flush(program->trace);
}

static void end_program(struct program *program)
{
    nettrace_rundown(program->trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(9, 8, LATE, SIZE, "Shop", "Late", "void  ()"));
    nettrace_process_info(program->trace, "/opt/shop");
    nettrace_finish(program->trace);
    fclose(program->out);
}

START_TEST(the_tree_grows_under_a_steady_cursor_and_ends_with_its_names)
{
    screen_start((struct screen_setup){ 0 }, "live --follow --source cpu");
    screen_wait("waiting for the file");
    struct program program = start_program();
    run_in(&program, 60, STACK(PRICE + 4, MAIN + 4));
    screen_wait_cursor("Shop.Price");
    run_in(&program, 40, STACK(READ + 4, LOAD + 4, MAIN + 4));
    screen_wait("cpu 100 samples");
    screen_wait("following");
    screen_keys("j e");
    screen_wait("· Shop.Read");
    screen_wait_cursor("Shop.Load");

    run_in(&program, 100, STACK(READ + 4, LOAD + 4, MAIN + 4));
    run_in(&program, 100, STACK(LATE + 4, MAIN + 4));
    screen_wait("cpu 300 samples");
    screen_wait("· Shop.Read");
    screen_wait_cursor("Shop.Load");

    end_program(&program);
    const char *screen = screen_wait("ended");
    assert_contains(screen, "Shop.Late");
    assert_contains(screen, "· Shop.Read");
    screen_wait_cursor("Shop.Load");
    screen_keys("P");
    screen_wait("the recording has ended");
    screen_quit();
}
END_TEST

START_TEST(a_paused_viewer_takes_keys_and_catches_up_later)
{
    struct program program = start_program();
    run_in(&program, 60, STACK(PRICE + 4, MAIN + 4));
    screen_open("live --follow --source cpu");
    screen_keys("P");
    screen_wait("paused");
    screen_wait("P resume");
    run_in(&program, 40, STACK(LOAD + 4, MAIN + 4));
    /* Only time can show that nothing happens. It is that of three updates. */
    run_shell("sleep 1");
    screen_keys("2");
    screen_wait("[2 Top]");
    screen_wait("cpu 60 samples");
    screen_keys("P");
    screen_wait("Shop.Load");
    screen_wait("following");
    screen_quit();
    end_program(&program);
}
END_TEST

START_TEST(top_and_callers_keep_their_cursor_when_the_order_changes)
{
    struct program program = start_program();
    run_in(&program, 60, STACK(PRICE + 4, MAIN + 4));
    run_in(&program, 40, STACK(LOAD + 4, MAIN + 4));
    screen_open(_i ? "live --follow --source cpu --view callers --frame Shop.Main"
                   : "live --follow --source cpu --view top");
    screen_wait_cursor(_i ? "Shop.Main" : "Shop.Price");
    screen_keys(_i ? "j j" : "j");
    screen_wait_cursor("Shop.Load");
    run_in(&program, 100, STACK(LOAD + 4, MAIN + 4));
    screen_wait_cursor("140");
    screen_wait_cursor("Shop.Load");
    screen_quit();
    end_program(&program);
}
END_TEST

START_TEST(exceptions_come_from_a_pipe_into_a_group_that_stays_open)
{
    struct program program = start_program();
    throw_in_load(&program, "Shop.Empty", "first");
    throw_in_load(&program, "Shop.Empty", "second");
    screen_start((struct screen_setup){ .input = "tail -c +1 -s 0.05 -f live" },
                 "- --follow --view exceptions");
    screen_wait_cursor("Empty");
    screen_keys("Space j j");
    screen_wait_cursor("second");
    throw_in_load(&program, "Shop.Empty", "third");
    screen_wait("third");
    screen_wait_cursor("second");
    end_program(&program);
    screen_wait("ended");
    screen_keys("q");
}
END_TEST

START_TEST(the_details_of_a_frame_stay_open_and_a_pool_stays_shut)
{
    struct program program = start_program();
    run_in(&program, 998, STACK(PRICE + 4, MAIN + 4));
    run_in(&program, 1, STACK(LOAD + 4, MAIN + 4));
    run_in(&program, 1, STACK(READ + 4, MAIN + 4));
    screen_open("live --follow --source cpu");
    screen_keys("d");
    screen_wait("Esc close");
    run_in(&program, 100, STACK(PRICE + 4, MAIN + 4));
    run_shell("sleep 1");
    screen_wait("Esc close");
    screen_keys("Escape");
    screen_wait("cpu 1,100 samples");

    screen_keys("j");
    screen_wait_cursor("2 more");
    run_in(&program, 100, STACK(PRICE + 4, MAIN + 4));
    screen_wait("cpu 1,200 samples");
    screen_wait_cursor("2 more");
    screen_quit();
    end_program(&program);
}
END_TEST

Suite *follow_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("follow", &tests);

    tcase_add_test(tests, the_tree_grows_under_a_steady_cursor_and_ends_with_its_names);
    tcase_add_test(tests, a_paused_viewer_takes_keys_and_catches_up_later);
    tcase_add_loop_test(tests, top_and_callers_keep_their_cursor_when_the_order_changes, 0, 2);
    tcase_add_test(tests, exceptions_come_from_a_pipe_into_a_group_that_stays_open);
    tcase_add_test(tests, the_details_of_a_frame_stay_open_and_a_pool_stays_shut);
    return suite;
}
