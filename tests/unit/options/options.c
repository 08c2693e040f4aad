#include "options/options.h"
#include "options/words.h"
#include "tests/support/support.h"

/* The options that the line comes to, then " | " and its other words; or the error. */
static const char *parsed(const char *line)
{
    struct arena *arena = test_arena();
    struct texts arguments, words = { 0 };
    struct options options = { 0 };
    struct error error;
    if (!words_split(arena, line, &arguments, &error) ||
        !options_parse(arena, arguments, &options, &words, &error))
        return test_format("%s", error.message);
    return test_format("%s | %s", words_join(arena, options_as_arguments(arena, &options, 0)),
                       words_join(arena, words));
}

static const char *const spellings[][2] = {
    { "a --include -x --depth=3 b -- --c", "--include -x --depth 3 | a b --c" },
    { "--include a,b", "--include a,b | " },
    { "-unmanaged -CalledFrom a,b, c -Simple w",
      "--called-from a --called-from b --called-from c --unmanaged --unique=first --exclude-namespace | w" },
    { "-Int32Value:-1 -Unique:$false -CharValue , -o f",
      "--char-value , --int32-value -1 --output f | " },
    { "--unique sibling --simple", "--unique=sibling --exclude-namespace | " },
    { "--unique word --start 0.25", "--start 0.25 --unique=first | word" },
    { "--inclde x", "unknown option '--inclde'; did you mean '--include'?" },
    { "--verb", "unknown option '--verb'; did you mean '--verbatim'?" },
    { "--limit 1.5", "--limit: '1.5' is not a whole number of 0 or more" },
    { "--format xml", "--format: 'xml' is not one of text, json, csv or markdown" },
    { "--invert=1", "--invert takes no value" },
    { "--source", "--source needs a value: --source NAME" },
    { "'open", "a quote is not closed" },
};

START_TEST(each_spelling_means_what_it_should)
{
    ck_assert_str_eq(parsed(spellings[_i][0]), spellings[_i][1]);
}
END_TEST

START_TEST(every_option_survives_being_written_out)
{
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (option->traits & OPTION_ALIAS)
            continue;
        const char *value = option->kind == OPTION_CHOICE ? strrchr(option->choices, '|') + 1 : "7";
        const char *joint = option->traits & OPTION_VALUE_OPTIONAL ? "=" : " ";
        const char *line = option->value ? test_format("--%s%s%s", option->name, joint, value)
                                         : test_format("--%s", option->name);
        ck_assert_str_eq(parsed(line), test_format("%s | ", line));
    }
}
END_TEST

START_TEST(a_shell_reads_joined_words_back)
{
    static const char *const pieces[] = { "a",  " ",    "'",  "\"",   "\\", "$(x)", "`", "*",
                                          "\n", "\x1B", "値", "\xFF", "!",  "~",    "#" };
    uint64_t seed = (uint64_t)_i;
    struct texts words = { 0 }, again;
    const char *expected = "";
    for (int i = 0; i < 20; i++) {
        const char *word = "";
        for (uint32_t n = random_below(&seed, 5); n > 0; n--)
            word = test_format("%s%s", word, pieces[random_below(&seed, COUNT_OF(pieces))]);
        words = texts_with(test_arena(), words, word);
        expected = test_format("%s<%s>", expected, word);
    }

    struct error error;
    const char *line = words_join(test_arena(), words);
    ck_assert(words_split(test_arena(), line, &again, &error) && texts_equal(words, again));
    ck_assert_str_eq(run_program((const char *const[]){
                                     "bash", "-c", test_format("printf '<%%s>' %s", line), NULL })
                         .out,
                     expected);
}
END_TEST

Suite *options_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("options", &tests);
    tcase_add_loop_test(tests, each_spelling_means_what_it_should, 0, COUNT_OF(spellings));
    tcase_add_test(tests, every_option_survives_being_written_out);
    tcase_add_loop_test(tests, a_shell_reads_joined_words_back, 0, 5);
    return suite;
}
