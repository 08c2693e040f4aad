#include "formats/format.h"
#include "io/xml.h"
#include "tests/support/reading.h"

struct node {
    uint32_t parent;
    const char *name;
    double self;
};

/* Node 0 is ROOT. */
static struct tree tree_of(const struct node *nodes, size_t count)
{
    struct tree tree = { .count = (uint32_t)count,
                         .parent = allocate(count, sizeof *tree.parent),
                         .end = allocate(count, sizeof *tree.end),
                         .frame = allocate(count, sizeof *tree.frame),
                         .self = allocate(count, sizeof *tree.self),
                         .total = allocate(count, sizeof *tree.total),
                         .flags = allocate(count, sizeof *tree.flags) };
    for (size_t i = 0; i < count; i++) {
        tree.parent[i] = i ? nodes[i].parent : NONE;
        tree.frame[i] = frames_add_name(&tree.frames, bytes_of_text(nodes[i].name), false);
        struct frame frame = frames_get(&tree.frames, tree.frame[i]);
        if (*frame.with_arguments) {
            frame.name = frame.with_arguments;
            tree.frame[i] = frames_add(&tree.frames, &frame);
        }
        tree.self[i] = nodes[i].self;
    }
    tree_link(&tree);
    tree_sum_totals(&tree);
    return tree;
}

static struct bytes written(const char *format, const struct tree *tree, const char *unit, bool raw)
{
    char *data;
    size_t size;
    struct error error = { 0 };
    struct write_request request = {
        .tree = tree, .title = "<title> & \"more\"", .source = "cpu", .unit = unit, .raw = raw
    };
    request.out = open_memstream(&data, &size);
    ck_assert_msg(format_named(format)->write(&request, &error), "%s", error.message);
    fclose(request.out);
    struct bytes copy = bytes_of(arena_copy(test_arena(), bytes_of(data, size)), size);
    free(data);
    return copy;
}

static const char *written_text(const char *format, const struct node *nodes, size_t count)
{
    struct tree tree = tree_of(nodes, count);
    const char *text = (const char *)written(format, &tree, "ms", false).data;
    tree_free(&tree);
    return text;
}

static const char *const awkward_names[] = {
    "main",
    "a",
    "a 1",
    "a:",
    "Args: ",
    "m!f(a/b)",
    "dir/m!f",
    "c:\\d\\m!?",
    "<b>&\"'\\",
    "]]>",
    "注文.保存",
    "ROOT",
    "BROKEN",
    "Thread (5)",
    "Process64 a (1) Args: /x/y!z",
    "=1+1",
    /* Folded stacks cannot hold the last four. */
    "&amp;colon",
    "tab\tcr\r",
    "new\nline",
    " lead",
};

static double random_weight(uint64_t *seed, bool is_folded)
{
    double whole = random_below(seed, 1000);
    switch (random_below(seed, 7)) {
    case 0:
        return 0;
    case 1:
        return whole / 8;
    case 2:
        return -whole;
    case 3:
        return whole * 1000003;
    case 4:
        return whole / (is_folded ? 1e7 : 3e9);
    default:
        return whole;
    }
}

/* Adds the tree's stacks to `lines`, sorted. */
static struct tree random_tree(uint64_t *seed, bool is_folded, struct buffer *lines)
{
    struct node nodes[40] = { { NONE, "ROOT", random_below(seed, 2) } };
    const char *paths[COUNT_OF(nodes)] = { "" };
    struct intern seen = { 0 };
    uint32_t count = 1;
    for (size_t tries = 1; tries < COUNT_OF(nodes); tries++) {
        uint32_t parent = count - 1;
        while (parent > 0 && random_below(seed, 3) == 0)
            parent = nodes[parent].parent;
        const char *name =
            awkward_names[random_below(seed, COUNT_OF(awkward_names) - (is_folded ? 4 : 0))];
        paths[count] = test_format("%s%s%s", paths[parent], parent ? ";" : "", name);
        if (intern_add(&seen, bytes_of_text(paths[count])) == count - 1)
            nodes[count++] = (struct node){ parent, name, random_weight(seed, is_folded) };
    }
    intern_free(&seen);
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i].self != 0)
            buffer_format(lines, "%s %.17g\n", paths[i], nodes[i].self);
    }
    return tree_of(nodes, count);
}

/* Whether two texts are made of the same lines, in any order. */
static bool same_lines(const char *a, const char *b)
{
    uint64_t difference = 0;
    for (int side = 0; side < 2; side++) {
        for (const char *line = side ? a : b; *line; line = strchr(line, '\n') + 1) {
            uint64_t hash = bytes_hash(bytes_of(line, strcspn(line, "\n")));
            difference += side ? hash : -hash;
        }
    }
    return difference == 0;
}

static const char *const two_way_formats[] = { "folded", "perfview", "speedscope", "pprof" };

START_TEST(a_round_trip_changes_no_name_weight_or_unit)
{
    static const char *const units[] = { "ms", "samples", "count", "bytes", "metric", "B/s" };
    const char *format = two_way_formats[_i];
    bool is_folded = strcmp(format, "folded") == 0;
    for (uint64_t round = 0, seed = 3; round < 120; round++) {
        const char *unit = is_folded ? "samples" : units[round % COUNT_OF(units)];
        struct buffer lines = { 0 };
        struct tree tree = random_tree(&seed, is_folded, &lines);
        struct reading reading = read_saved(written(format, &tree, unit, round % 5 == 0),
                                            (struct reading_options){ .exact = true });
        ck_assert_str_eq(reading.format, format);
        ck_assert_str_eq(reading.warnings, "");
        ck_assert_str_eq(strchr(reading.sources, ':') + 1, unit);
        ck_assert_msg(same_lines(reading.stacks, lines.data), "%s differs in round %d", format,
                      (int)round);
        buffer_free(&lines);
        tree_free(&tree);
    }
}
END_TEST

START_TEST(folded_lines_are_sorted_bytewise)
{
    for (uint64_t round = 0, seed = 4; round < 100; round++) {
        struct buffer lines = { 0 };
        struct tree tree = random_tree(&seed, false, &lines);
        char *text = arena_copy(test_arena(), written("folded", &tree, "ms", false)), *state;
        const char *previous = "";
        for (const char *line = strtok_r(text, "\n", &state); line;
             line = strtok_r(NULL, "\n", &state)) {
            ck_assert_str_lt(previous, line);
            previous = line;
        }
        buffer_free(&lines);
        tree_free(&tree);
    }
}
END_TEST

START_TEST(folded_stacks_that_read_alike_are_one_line)
{
    const struct node nodes[] = { { NONE, "ROOT", 1 },
                                  { 0, "a;b", 0.1 },
                                  { 1, "x\ty", 2 },
                                  { 0, "a:b", 0.2 },
                                  { 3, "x y", 1e15 } };
    ck_assert_str_eq(written_text("folded", nodes, COUNT_OF(nodes)),
                     " 1\na:b 0.3\na:b;x y 1000000000000002\n");
}
END_TEST

START_TEST(perfview_xml_keeps_times_and_directories)
{
    const struct node nodes[] = { { NONE, "ROOT", 0 }, { 0, "", 3 }, { 1, "leaf", 4 } };
    const struct timed_weight times[] = { { 9.5, 1 }, { 2, 2 }, { 5, 4 } };
    const uint32_t first_time[] = { 0, 0, 2, 3 };
    struct tree tree = tree_of(nodes, COUNT_OF(nodes));
    tree.frame[1] = frames_add_name(&tree.frames, bytes_of_text("c:\\app\\m!f"), true);
    tree.times = memcpy(allocate(1, sizeof times), times, sizeof times);
    tree.first_time = memcpy(allocate(1, sizeof first_time), first_time, sizeof first_time);
    const char *xml = (const char *)written("perfview", &tree, "ms", false).data;
    assert_contains(xml, ">c:\\app\\m!f<");
    assert_whole(read_saved_text(xml), "m!f 3\nm!f;leaf 4\n");
    ck_assert_str_eq(read_saved_text(xml).times, "2 5 9.5");
    tree_free(&tree);
}
END_TEST

START_TEST(pprof_refuses_what_its_values_cannot_hold)
{
    struct tree tree = tree_of((const struct node[]){ { NONE, "ROOT", 1e20 } }, 1);
    struct error error = { 0 };
    ck_assert(!format_named("pprof")->write(&(struct write_request){ .tree = &tree }, &error));
    assert_contains(error.message, "too large");
    tree_free(&tree);
}
END_TEST

static bool check_element(void *context, const struct xml_element *element, struct error *error)
{
    (void)error;
    assert_contains(" svg style rect text g title ", test_format(" %s ", element->name));
    for (size_t i = 0; i < element->attribute_count; i++)
        assert_contains(" width height viewBox fill class x y rx ",
                        test_format(" %s ", xml_attribute_name(element, i)));
    *(size_t *)context += strcmp(element->name, "g") == 0;
    return true;
}

static size_t count_boxes(const char *svg)
{
    size_t boxes = 0;
    struct error error = { 0 };
    struct stream *text = stream_of_bytes(bytes_of_text(svg));
    ck_assert_int_eq(
        xml_parse(text, &(struct xml_handler){ .open = check_element }, &boxes, NULL, &error),
        XML_WHOLE);
    stream_close(text);
    return boxes;
}

START_TEST(no_name_becomes_markup_in_an_svg)
{
    const struct node nodes[] = { { NONE, "ROOT", 0 },
                                  { 0, "</title><script>alert(1)</script>", 1 },
                                  { 1, "\" onload=\"x\x1B[0m]]><!--", 1 },
                                  { 0, "\xFF&nbsp;", 1 } };
    const char *svg = written_text("svg", nodes, COUNT_OF(nodes));
    ck_assert_uint_eq(count_boxes(svg), 4);
    assert_contains(svg, "&lt;script&gt;alert(1)");
}
END_TEST

START_TEST(svg_boxes_are_as_wide_as_their_weight_heaviest_first)
{
    const struct node nodes[] = { { NONE, "ROOT", 0 },
                                  { 0, "light", 1000 },
                                  { 0, "heavy", 999.5 },
                                  { 2, "CPU_TIME", -2000 },
                                  { 2, "speck!?", 0.5 } };
    const char *svg = written_text("svg", nodes, COUNT_OF(nodes));
    assert_contains(svg, "75.00%)</title><rect x=\"12.00\" y=\"78\" width=\"1031.00\"");
    assert_contains(
        svg, "light (1,000 ms, 25.00%)</title><rect x=\"1044.00\" y=\"78\" width=\"343.00\"");
    assert_contains(svg, "Negative weights are blue. Too narrow to draw: 1 frame.");
    assert_contains(written_text("svg", nodes, 1), "no stacks to draw");
}
END_TEST

START_TEST(any_depth_can_be_written)
{
    enum { DEPTH = 100000 };
    struct node *nodes = arena_allocate(test_arena(), DEPTH + 1, sizeof *nodes);
    for (uint32_t i = 0; i <= DEPTH; i++)
        nodes[i] = (struct node){ i - 1, "f", i == DEPTH };
    struct tree tree = tree_of(nodes, DEPTH + 1);
    for (size_t i = 0; i < COUNT_OF(two_way_formats); i++) {
        struct bytes file = written(two_way_formats[i], &tree, "ms", false);
        ck_assert_uint_eq(strlen(read_saved(file, (struct reading_options){ 0 }).stacks),
                          2 * DEPTH + 2);
    }
    ck_assert_uint_eq(count_boxes((const char *)written("svg", &tree, "ms", false).data), 1001);
    tree_free(&tree);
}
END_TEST

START_TEST(a_cancelled_writer_leaves_out_the_stacks)
{
    static const char *const formats[] = { "folded", "perfview", "speedscope", "pprof", "svg" };
    static const struct node nodes[] = { { 0, "ROOT", 0 }, { 0, "Main", 1 }, { 1, "Work", 2 } };
    struct tree tree = tree_of(nodes, COUNT_OF(nodes));
    struct progress progress = { .cancelled = true };
    struct error error = { 0 };
    char *data;
    size_t size;
    struct write_request request = {
        &tree, NULL, "title", "cpu", "ms", true, open_memstream(&data, &size), &progress
    };
    format_named(formats[_i])->write(&request, &error);
    fclose(request.out);
    ck_assert_uint_lt(size, written(formats[_i], &tree, "ms", true).size);
    free(data);
    tree_free(&tree);
}
END_TEST

Suite *stack_writers_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("stack_writers", &tests);
    tcase_add_loop_test(tests, a_round_trip_changes_no_name_weight_or_unit, 0,
                        (int)COUNT_OF(two_way_formats));
    tcase_add_test(tests, folded_lines_are_sorted_bytewise);
    tcase_add_test(tests, folded_stacks_that_read_alike_are_one_line);
    tcase_add_test(tests, perfview_xml_keeps_times_and_directories);
    tcase_add_test(tests, pprof_refuses_what_its_values_cannot_hold);
    tcase_add_test(tests, no_name_becomes_markup_in_an_svg);
    tcase_add_test(tests, svg_boxes_are_as_wide_as_their_weight_heaviest_first);
    tcase_add_test(tests, any_depth_can_be_written);
    tcase_add_loop_test(tests, a_cancelled_writer_leaves_out_the_stacks, 0, 5);
    return suite;
}
