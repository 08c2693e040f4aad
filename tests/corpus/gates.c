/* Gates on real recordings: each fails, passes or says what it could not see. */
#include "tests/support/support.h"

#define DEMO "\"$STACKDIVE_SOURCE/data/demo.nettrace\""
#define REQUESTS "--regions request.regions.xml"

/* The commands run in corpus/gates. */
static const struct {
    const char *command;
    int status;
    const char *message;
} cases[] = {
    { "exceptions " DEMO " --fail-if 'type == FormatException'", 1, "System.FormatException" },
    { "exceptions " DEMO " --fail-if 'thrown_frame == Catalog.ParsePrice'", 1, "ParsePrice" },
    { "top " DEMO " --fail-if 'name == Thread.Sleep'", 1, "Thread.Sleep" },
    { "exceptions " DEMO " --process nope --fail-if 'rows > 0'", 3, "matches no process" },
    { "tags " DEMO " JIT --fail-if 'total > 1'", 3, "needs native frames" },

    { "exceptions lost.nettrace.gz --count --fail-if 'count > 90000'", 3, "280,564 events" },
    { "exceptions lost.nettrace.gz --count --fail-if 'count > 90000' --allow-incomplete", 0,
      "280,564" },
    { "exceptions lost.nettrace.gz --count --fail-if 'count > 9'", 1, "gate failed" },
    { "diff lost.nettrace.gz th10.nettrace.gz --by exceptions --fail-if 'delta > 0'", 3, "lost" },
    { "exceptions two.zip --fail-if 'rows > 0'", 3, "th10.nettrace" },
    { "top zeroed-block.folded --fail-if 'self > 1e9'", 3, "damaged" },

    { "top ../nettrace/filtrace-jit.nettrace --fail-if 'total > 1e9'", 3, "has no samples" },
    { "exceptions noexc.nettrace.gz --fail-if 'rows > 0'", 3, "0x8000" },
    { "exceptions db50.nettrace.gz --fail-if 'rows > 0' --strict", 0, "" },
    { "exceptions ../incidents/healthy-idle.nettrace.gz --fail-if 'rows > 0'", 0, "" },
    { "exceptions ../incidents/gcc.nettrace.gz --fail-if 'rows > 0'", 3, "0x8000" },
    { "exceptions ../etl/net.4.5.x86.etl.zip --fail-if 'rows > 0'", 0, "" },
    { "exceptions ../etl/GCAnalysisExamples.etl.zip --fail-if 'rows > 0'", 3, "keyword was off" },
    { "regions db50.nettrace.gz --fail-if 'wall_ms > 9999'", 0, "" },
    { "regions noexc.nettrace.gz JIT --fail-if 'sum_ms > 250'", 3, "region JIT" },

    { "top ../etl/made/startup.etl --rows '*shop::*' --fail-if 'total > 1'", 3, "without names" },
    { "top ../etl/made/startup.etl --rows '*shop::*' --fail-if 'total > 1' --symbols ../symbols/store",
      1, "shop::" },
    { "top ../etl/made/startup.etl --rows '*shop::*' --fail-if 'total > 50%' --symbols ../symbols/store",
      0, "" },
    { "top ../etl/made/startup.etl --rows '*shop::*' --fail-if 'total > 99%'", 0, "" },
    /* Two fifths of this one end in a stub that has no name. */
    { "top ../incidents/ci1.nettrace.gz --rows '*NoSuchMethod*' --fail-if 'total > 1'", 0, "" },

    { "regions stuck2000.nettrace.gz " REQUESTS " Request --fail-if 'wall_ms > 250'", 1,
      "unmatched=1" },
    { "regions stuck100.nettrace.gz " REQUESTS " Request --fail-if 'wall_ms > 250'", 0, "" },
    { "regions db50.nettrace.gz " REQUESTS " Request --fail-if 'wall_ms > 250'", 3,
      "not in the trace" },
    { "diff stuck100.nettrace.gz stuck2000.nettrace.gz " REQUESTS
      " --by regions --fail-if 'delta > 10%'",
      1, "Request" },
    { "top stuck2000.nettrace.gz " REQUESTS
      " --region Request --rows P.Work --fail-if 'total > 1900'",
      1, "P.Work" },
};

START_TEST(a_gate_gives_the_right_status)
{
    struct run run = run_shell("STACKDIVE_SOURCE='%s'; cd '%s' && \"$STACKDIVE\" %s",
                               project_path("."), corpus_path("gates"), cases[_i].command);
    ck_assert_msg(run.status == cases[_i].status, "%s gave %d: %s", cases[_i].command, run.status,
                  run.err);
    assert_contains(run.err, cases[_i].message);
}
END_TEST

/* The five runs did the same work. Each side leaves one out, and `b` may have a method grow. */
static int gate_on_runs(int left_out_before, int left_out_after, const char *growth)
{
    return run_shell("rm -rf a b; mkdir a b; cp *.folded a; rm a/%d.folded; for f in *.folded; do "
                     "awk '/Pricing.Compute/ { $NF *= %s } 1' $f >b/$f; done; rm b/%d.folded; "
                     "\"$STACKDIVE\" diff a b --fail-if 'delta > 10%%'",
                     left_out_before, growth, left_out_after)
        .status;
}

START_TEST(four_runs_a_side_tell_growth_by_half_from_noise)
{
    for (int i = 1; i <= 5; i++)
        STACKDIVE("export", corpus_path(test_format("incidents/ci%d.nettrace.gz", i)), "--tidy",
                  "--to", "folded", "-o", scratch_path(test_format("%d.folded", i)));
    for (int i = 0; i < 25; i += 2) {
        ck_assert_int_eq(gate_on_runs(1 + i / 5, 1 + i % 5, "1"), 0);
        ck_assert_int_eq(gate_on_runs(1 + i / 5, 1 + i % 5, "1.5"), 1);
    }
}
END_TEST

Suite *corpus_gates_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("corpus_gates", &tests);
    tcase_add_loop_test(tests, a_gate_gives_the_right_status, 0, COUNT_OF(cases));
    tcase_add_test(tests, four_runs_a_side_tell_growth_by_half_from_noise);
    return suite;
}
