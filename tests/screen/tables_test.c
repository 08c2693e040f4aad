/* Every table shows in its view the rows that its command prints. */
#include "base/text.h"
#include "options/options.h"
#include "tables/table.h"
#include "tests/screen/traces.h"
#include "tests/support/etl_builder.h"
#include "tests/support/screen.h"
#include "tests/support/service_trace.h"
#include "tests/support/thread_script.h"
#include "tests/support/wpa_samples.h"

#include <math.h>

enum { SCREEN_ROWS = 50, FOOTER_ROWS = 2 };

/* Each table is asked under each of these options. One that does not take it must not heed it. */
static const struct {
    const char *option, *value;
} queries[] = {
    { NULL, NULL },       { "region", "Loading" }, { "start", "200" },     { "include", "*Load*" },
    { "rows", "*Load*" }, { "rows", "*Price*" },   { "type", "BadPrice" }, { "event", "Order" },
};

/* A table that is not listed here is tried on shop.nettrace, with no more options. */
static const struct setting {
    const char *table, *file;
    const char *for_both, *for_command;
    bool is_reordered, is_unfolded;
} settings[] = {
    { "callers", .for_both = "--frame Program.Main", .is_reordered = true },
    { "exceptions", .for_command = "--count" },
    { "events", .for_both = "--count --by name" },
    { "events", .for_both = "" },
    { "frames", .file = "calls.xml" },
    { "methods", .file = "calls.xml" },
    { "methods", .for_both = "--by name" },
    { "top", .for_both = "--by total" },
    { "tags", .for_both = "--tags shop.stacktags", .is_unfolded = true },
    { "operations", .file = "service.nettrace" },
    { "waits", .file = "app.nettrace" },
    { "regions", .is_unfolded = true },
    { "wprp", .for_both = "--wprp app.wprp" },
};

static struct setting setting_at(size_t index)
{
    if (index < COUNT_OF(settings))
        return settings[index];
    const struct table_type *type;
    for (size_t i = 0; (type = table_type_at(i)); i++) {
        /* The Timeline draws lanes, and not the rows of its table. */
        bool is_listed = strcmp(type->name, "timeline") == 0;
        for (size_t k = 0; k < COUNT_OF(settings); k++)
            is_listed |= strcmp(settings[k].table, type->name) == 0;
        if (!is_listed && index-- == COUNT_OF(settings))
            return (struct setting){ .table = type->name };
    }
    return (struct setting){ 0 };
}

static struct texts split(const char *text, const char *separator)
{
    struct texts parts = { 0 };
    for (const char *end; (end = strstr(text, separator)); text = end + strlen(separator))
        parts = texts_with(test_arena(), parts, test_format("%.*s", (int)(end - text), text));
    return parts;
}

/* Returns the cells of a line of Markdown, without their escapes and indents. */
static struct texts cells_of(const char *line)
{
    struct buffer plain = { 0 };
    for (const char *at = line + strlen("| "); *at; at++)
        if (text_starts_with(at, "&nbsp;"))
            at += strlen("&nbsp;") - 1;
        else
            buffer_add_char(&plain, *(at += *at == '\\'));
    return split(test_format("%s ", test_keep(&plain)), " | ");
}

/* Returns NAN unless all of the word is a number. */
static double number_of(const char *word)
{
    struct buffer digits = { 0 };
    for (; *word; word++)
        buffer_add(&digits, word, *word != ',');
    char *end;
    const char *text = test_keep(&digits);
    double number = strtod(text, &end);
    return *text && !*end && !strchr(text, 'x') ? number : NAN;
}

/* A view rounds differently, leaves zeros and nulls blank, and drops namespaces and providers. */
static bool line_has_cell(const char *line, const char *cell)
{
    double number = number_of(cell);
    if (number == 0 || strcmp(cell, "-") == 0 || strcmp(cell, "(several)") == 0)
        return true;
    struct texts words = split(test_format("%s ", line), " ");
    for (size_t i = 0; i < words.count; i++)
        if (fabs(number_of(words.items[i]) - number) < 0.051)
            return true;
    const char *rest = strpbrk(cell, "./");
    return isnan(number) && (strstr(line, test_format("%.60s", cell)) ||
                             (rest && strstr(line, test_format(" %s", rest + 1))));
}

struct comparison {
    struct texts titles; /* printed */
    const char *shown_titles;
};

/* Only the columns that both have are compared. */
static bool line_has_row(struct comparison comparison, const char *line, const char *row)
{
    struct texts cells = cells_of(row);
    for (size_t i = 0; i < cells.count; i++)
        if (strstr(comparison.shown_titles, test_format(" %s", comparison.titles.items[i])) &&
            !line_has_cell(line, cells.items[i]))
            return false;
    return true;
}

static struct texts printed_lines(const char *arguments)
{
    struct run run = run_shell("$STACKDIVE %s --format markdown --unlimited", arguments);
    struct texts lines = split(run.out, "\n"), kept = { 0 };
    /* A call trace has no times or regions, which its view refuses too. */
    if (run.status == 2 && strstr(arguments, "calls.xml"))
        return kept;
    ck_assert_msg(run.status == 0, "%s: %s", arguments, run.err);
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i][0] == '|' && !text_starts_with(lines.items[i], "| ---"))
            kept = texts_with(test_arena(), kept, lines.items[i]);
    return kept;
}

/* Returns the titles and the rows, less the part of a region and the time outside all regions. */
static struct texts shown_lines(const char *screen)
{
    struct texts lines = split(screen, "\n"), kept = { 0 };
    for (size_t i = 2; i < SCREEN_ROWS - FOOTER_ROWS; i++) {
        const char *line = lines.items[i];
        bool is_strip = i < 4 && (text_ends_with(line, " ms")
                                      ? !strstr(line, "Count")
                                      : text_starts_with(line + strspn(line, " "), "here"));
        is_strip |= i < 4 && strstr(line, " to 400 ms ");
        if (*line && !is_strip && !strstr(line, "(in no region)") && !strstr(line, "(rundown)") &&
            !strstr(line, "  catalog  ") && !strstr(line, "(not in this trace)"))
            kept = texts_with(test_arena(), kept, line);
    }
    return kept;
}

static void assert_same_rows(struct texts printed, const char *screen, bool is_reordered)
{
    struct texts shown = shown_lines(screen);
    if (printed.count == 1) {
        ck_assert_msg(strstr(screen, "the filters") || strstr(screen, "not in these stacks") ||
                          strstr(screen, "There are no "),
                      "no row was printed, but the view is\n%s", screen);
        return;
    }
    bool is_full = *split(screen, "\n").items[SCREEN_ROWS - FOOTER_ROWS - 1] != '\0';
    ck_assert_msg(is_full ? shown.count <= printed.count : shown.count == printed.count,
                  "%zu rows were printed, but the view is\n%s", printed.count - 1, screen);
    struct comparison comparison = { cells_of(printed.items[0]), shown.items[0] };
    for (size_t row = 1; row < shown.count; row++) {
        bool found = line_has_row(comparison, shown.items[row], printed.items[row]);
        for (size_t other = 1; is_reordered && !found && other < shown.count; other++)
            found = line_has_row(comparison, shown.items[other], printed.items[row]);
        ck_assert_msg(found, "row %zu is printed as\n%s\nbut the view is\n%s", row,
                      printed.items[row], screen);
    }
}

static void write_inputs(void)
{
    write_shop_events(3);
    write_calls();
    service_with_an_await(true);
    scripted_trace((const struct act[]){ { 1, .stack = "Shop.Prices.Load" ON_LOCK },
                                         { 2, .stack = "Shop.Prices.Load Shop.Disk.Read" ASLEEP },
                                         { 0 } },
                   400, true);
    scratch_text("app.wprp", wpa_sample(SAMPLE_WPRP));
    scratch_text("shop.stacktags",
                 "<Tag Name=''><Tag Name='Shop'>"
                 "<Tag Name='Loading'><Entrypoint Module='shop*' Method='*Load*'/></Tag>"
                 "<Tag Name='Prices'><Entrypoint Module='shop*' Method='*Price*'/></Tag>"
                 "</Tag></Tag>");
}

/*
 * Turns the side pane off. The help opens only once the keys before it have had their screen, and
 * so has the view.
 */
static const char *whole_view(const char *arguments, bool is_unfolded)
{
    screen_start((struct screen_setup){ .columns = 200, .rows = SCREEN_ROWS }, arguments);
    screen_wait("? help");
    for (const char *keys = is_unfolded ? "E ?" : "?";; keys = "= ?") {
        screen_keys(keys);
        screen_wait("Esc close");
        screen_keys("q");
        const char *screen = screen_wait_gone("Esc close");
        if (!strstr(screen, "= next"))
            return screen;
    }
}

static void compare(struct setting setting, const char *option, const char *value)
{
    const struct table_type *type = table_type_named(setting.table);
    unsigned groups = type->options | OPTIONS_ROWS;
    bool is_taken = !option || option_serves(option_named(option), groups);
    const char *query = option ? test_format("--%s '%s'", option, value) : "";
    const char *common = test_format("%s %s", setting.file ? setting.file : "shop.nettrace",
                                     setting.for_both ? setting.for_both : "");
    const char *regions = setting.file ? "" : "--regions regions.xml";
    /* The Callers view draws itself, around a frame that --rows must not take away. */
    if (type->words == WORDS_FRAME && option && strcmp(option, "rows") == 0)
        return;

    struct texts printed = printed_lines(
        test_format("%s %s %s %s %s", type->name,
                    type->words == WORDS_FRAME ? "shop.nettrace Program.Main" : common,
                    groups & OPTIONS_SELECTION ? regions : "",
                    setting.for_command ? setting.for_command : "", is_taken ? query : ""));
    if (printed.count == 0)
        return;
    const char *screen = whole_view(
        test_format("%s %s --view %s %s", common, regions, type->name, query), setting.is_unfolded);
    assert_same_rows(printed, screen, setting.is_reordered);
    if (option)
        assert_contains_at(split(screen, "\n").items[0], test_format("  %s %s", option, value),
                           is_taken, __FILE__, __LINE__);
    screen_quit();
}

START_TEST(a_view_has_the_rows_that_its_command_prints)
{
    write_inputs();
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        compare(setting_at((size_t)_i), queries[i].option, queries[i].value);
}
END_TEST

START_TEST(the_picker_tells_which_tables_have_data_and_opens_them)
{
    write_calls();
    screen_open("calls.xml");
    screen_keys("0");
    const char *shown = screen_wait("Not in this trace");
    ck_assert(strstr(shown, " frames ") < strstr(shown, "Not in this trace"));
    ck_assert(strstr(shown, "7 events") > strstr(shown, "Not in this trace"));
    screen_keys("Enter");
    screen_wait("[0 Frames]");
    screen_keys("/ 1+1 Enter");
    screen_wait_cursor("App.Evaluate(\"1+1\"");
    screen_keys("Escape Y");
    screen_wait_in(SCREEN_CLIPBOARD, "--view frames");
    screen_keys("Enter");
    screen_wait("[1 Tree]");
    screen_wait_cursor("App.Evaluate");
    screen_quit();
}
END_TEST

START_TEST(a_tag_leads_to_its_stacks_and_is_written_as_its_report)
{
    write_inputs();
    screen_open("shop.nettrace --tags shop.stacktags --view tags");
    screen_wait("Loading");
    screen_keys("w j j Enter Enter");
    screen_wait("Wrote shop-tags.csv");
    assert_contains(run_shell("cat shop-tags.csv").out, "Loading,Shop/Loading,1");
    screen_keys("G Enter");
    screen_wait_cursor("[Loading]");
    screen_quit();
}
END_TEST

START_TEST(a_search_of_the_events_goes_backwards_and_wraps)
{
    write_shop_events(5000);
    screen_open("shop.nettrace --view events --rows Order");
    screen_wait("events: 5,000");
    screen_keys("/ re:Id=(7|4000)$ Enter");
    screen_wait_cursor("Id=7");
    screen_keys("N");
    screen_wait_cursor("Id=4000");
    screen_keys("N");
    screen_wait_cursor("Id=7");
    screen_quit();
}
END_TEST

START_TEST(the_header_leaves_out_events_that_do_not_choose_the_stacks)
{
    write_shop_events(3);
    assert_lacks(screen_open("shop.nettrace --source thread-time --event Order"), "event Order");
    screen_keys("7");
    screen_wait("event Order");
    screen_quit();
}
END_TEST

START_TEST(an_access_violation_is_shown_and_does_not_blind_a_gate_on_the_status)
{
    enum { ACCESS_VIOLATION = 0x020F };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_process(etl, ETL_RUNDOWN_START, 10, "host.exe", "host");
    etl_thread(etl, ETL_RUNDOWN_START, 10, 11);
    etl_at(etl, 1);
    etl_as(etl, 10, 11);
    etl_kernel(etl, ETL_SYSTEM, ACCESS_VIOLATION, 2, PAYLOAD(PTR(0x2a), PTR(0x401000)));
    struct buffer file = etl_finish(etl);
    scratch_file("fault.etl", buffer_bytes(&file));
    buffer_free(&file);

    screen_open("fault.etl --view exceptions");
    assert_contains(screen_wait_cursor("1 AccessViolation"), "ADDR=2a");
    screen_quit();
    struct run gate = run_shell("$STACKDIVE exceptions fault.etl --fail-if 'status == unhandled'");
    assert_contains(gate.out, "AccessViolation");
    assert_lacks(gate.err, "could not judge");
}
END_TEST

START_TEST(a_q_typed_ahead_closes_the_list_of_tables_and_not_the_viewer)
{
    write_shop_stacks();
    screen_start((struct screen_setup){ .input = "(until [ -e go ]; do sleep 0.05; done; "
                                                 "cat shop.folded)" },
                 "-");
    screen_wait("Esc cancel");
    screen_keys("0 q 2");
    scratch_text("go", "");
    screen_wait("Self%");
    screen_quit();
}
END_TEST

Suite *tables_screen_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("tables", &tests);
    int count = 0;
    while (setting_at((size_t)count).table)
        count++;
    tcase_add_loop_test(tests, a_view_has_the_rows_that_its_command_prints, 0, count);
    tcase_add_test(tests, the_picker_tells_which_tables_have_data_and_opens_them);
    tcase_add_test(tests, a_tag_leads_to_its_stacks_and_is_written_as_its_report);
    tcase_add_test(tests, a_search_of_the_events_goes_backwards_and_wraps);
    tcase_add_test(tests, the_header_leaves_out_events_that_do_not_choose_the_stacks);
    tcase_add_test(tests, an_access_violation_is_shown_and_does_not_blind_a_gate_on_the_status);
    tcase_add_test(tests, a_q_typed_ahead_closes_the_list_of_tables_and_not_the_viewer);
    return suite;
}
