/* The timeline's index, held against a reading of every slice. */
#include "query/timeline/locate.h"
#include "query/timeline/plot.h"
#include "tests/support/stack_query.h"

enum { STEPS = 1500, DEEPEST = 40, FRAMES = 3 };

struct script {
    int depth[STEPS];
    int frames[STEPS][DEEPEST]; /* of each millisecond */
};

/* Outer frames last for hundreds of steps, so that stretches cross many blocks. */
static struct document *random_document(struct script *script, uint64_t seed)
{
    struct buffer text = { 0 };
    int stack[DEEPEST] = { 0 }, depth = 0;

    buffer_add_text(&text, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                           "\"shared\":{\"frames\":[{\"name\":\"f0\"},{\"name\":\"f1\"},"
                           "{\"name\":\"f2\"}]},\"profiles\":[{\"type\":\"evented\",\"unit\":"
                           "\"milliseconds\",\"name\":\"p\",\"startValue\":0,\"events\":[");
    for (int now = 0; now <= STEPS; now++) {
        int kept = now == STEPS || random_below(&seed, 400) == 0
                       ? 0
                       : MAX(depth - (int)random_below(&seed, 4), MIN(depth, 2));
        int wanted = now == STEPS || (now > 0 && now < STEPS - 1 && kept == 0 && depth > 0)
                         ? 0
                         : MIN(kept + 1 + (int)random_below(&seed, 2), DEEPEST);
        while (depth > kept)
            buffer_format(&text, "{\"type\":\"C\",\"at\":%d,\"frame\":%d},", now, stack[--depth]);
        for (; depth < wanted; depth++) {
            stack[depth] = (int)random_below(&seed, FRAMES);
            buffer_format(&text, "{\"type\":\"O\",\"at\":%d,\"frame\":%d},", now, stack[depth]);
        }
        if (now < STEPS) {
            script->depth[now] = depth;
            memcpy(script->frames[now], stack, (size_t)depth * sizeof *stack);
        }
    }
    buffer_truncate(&text, text.size - 1);
    buffer_add_text(&text, "]}]}");
    return document_of_text(test_keep(&text));
}

static struct timeline random_timeline(struct script *script, int seed)
{
    struct document *document = random_document(script, (uint64_t)seed + 1);
    struct query query = query_of_line("--recursion keep");
    struct timeline timeline = { 0 };
    struct error error;

    ck_assert(timeline_make(&timeline, document, &query, true, NULL, &error));
    document_close(document);
    ck_assert_uint_eq(timeline.lanes.count, 1);
    return timeline;
}

static bool shares(const struct script *script, int a, int b, int level)
{
    return b >= 0 && b < STEPS && script->depth[b] > level &&
           memcmp(script->frames[a], script->frames[b], ((size_t)level + 1) * sizeof(int)) == 0;
}

START_TEST(a_stretch_lasts_as_long_as_its_frame_stays)
{
    struct script *script = arena_allocate(test_arena(), 1, sizeof *script);
    struct timeline timeline = random_timeline(script, _i);
    const struct time_slice *slices = timeline.slices.items;

    for (size_t i = 0; i < timeline.slices.count; i += 7) {
        int now = (int)slices[i].start_ms;
        ck_assert_int_eq(timeline.ancestry[slices[i].node].depth, script->depth[now]);
        for (int level = 0; level < script->depth[now]; level++) {
            int first = now, last = now;
            while (shares(script, now, first - 1, level))
                first--;
            while (shares(script, now, last + 1, level))
                last++;
            uint32_t node = timeline_node_at(&timeline, slices[i].node, (uint32_t)level);
            if (slices[timeline_stretch_first(&timeline, i, (uint32_t)level)].start_ms != first ||
                slices[timeline_stretch_last(&timeline, i, (uint32_t)level)].end_ms != last + 1 ||
                tree_name(&timeline.tree, node)[1] - '0' != script->frames[now][level])
                ck_abort_msg("level %d at %d ms lasts from %d to %d", level, now, first, last + 1);
        }
    }
    timeline_free(&timeline);
}
END_TEST

START_TEST(a_cover_is_the_sum_of_its_parts)
{
    struct script *script = arena_allocate(test_arena(), 1, sizeof *script);
    struct timeline timeline = random_timeline(script, _i);
    uint64_t seed = 5;

    for (int round = 0; round < 200; round++) {
        uint32_t from = random_below(&seed, 4 * STEPS),
                 to = from + random_below(&seed, 4 * STEPS - from);
        double busy_ms = 0;
        for (uint32_t quarter = from; quarter < to; quarter++)
            busy_ms += script->depth[quarter / 4] > 0 ? 0.25 : 0;
        ck_assert_double_eq(
            timeline_cover(&timeline, timeline.lanes.items, (struct span){ from / 4.0, to / 4.0 })
                .running_ms,
            busy_ms);
    }
    timeline_free(&timeline);
}
END_TEST

/* A box may stand for its cell only if its frame was there, and must if that never left. */
START_TEST(boxes_show_what_was_there_at_any_zoom)
{
    enum { COLUMNS = 50 };
    static const int cells_ms[] = { 1, 4, 30 };
    struct script *script = arena_allocate(test_arena(), 1, sizeof *script);
    struct timeline timeline = random_timeline(script, _i);
    int cell_ms = cells_ms[_i];
    struct time_boxes boxes = { 0 };
    int shown[COLUMNS] = { 0 };

    plot_lane(&timeline, timeline.lanes.items, (struct time_grid){ 0, cell_ms, COLUMNS }, 0,
              DEEPEST, &boxes);
    for (size_t i = 0; i < boxes.list.count; i++) {
        const struct time_box *box = &boxes.list.items[i];
        int frame = tree_name(&timeline.tree, box->node)[1] - '0', level = (int)box->level;
        for (int column = box->left; column < box->right; column++) {
            bool was_there = false;
            for (int now = column * cell_ms; now < (column + 1) * cell_ms; now++)
                was_there |= script->depth[now] > level && script->frames[now][level] == frame;
            ck_assert(was_there && shown[column]++ == level);
        }
    }
    for (int column = 0; column < COLUMNS; column++) {
        int start = column * cell_ms, steady = script->depth[start];
        for (int now = start; now < start + cell_ms; now++)
            while (steady > 0 && !shares(script, start, now, steady - 1))
                steady--;
        ck_assert_int_ge(shown[column], steady);
    }
    ARRAY_FREE(boxes.list);
    timeline_free(&timeline);
}
END_TEST

START_TEST(a_search_visits_each_match_once_and_goes_round)
{
    struct script *script = arena_allocate(test_arena(), 1, sizeof *script);
    struct timeline timeline = random_timeline(script, 0);
    struct time_target target = time_target_none();
    struct time_place first;
    struct error error;
    size_t count, expected = 0, steps = 0;

    for (int now = 0; now < STEPS; now++)
        for (int level = 0; level < script->depth[now]; level++)
            expected += script->frames[now][level] == 1 && !shares(script, now, now - 1, level);
    target.pattern = "f1";
    ck_assert(timeline_locate(&timeline, &target, &first, &count, NULL, &error));
    ck_assert_uint_eq(count, expected);
    target.step = _i ? -1 : 1;
    target.from = first;
    do
        ck_assert(timeline_locate(&timeline, &target, &target.from, &count, NULL, &error));
    while (++steps <= expected &&
           (target.from.row != first.row || target.from.span.start_ms != first.span.start_ms));
    ck_assert_uint_eq(steps, expected);
    timeline_free(&timeline);
}
END_TEST

Suite *timeline_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("timeline", &tests);

    tcase_add_loop_test(tests, a_stretch_lasts_as_long_as_its_frame_stays, 0, 3);
    tcase_add_loop_test(tests, a_cover_is_the_sum_of_its_parts, 0, 3);
    tcase_add_loop_test(tests, boxes_show_what_was_there_at_any_zoom, 0, 3);
    tcase_add_loop_test(tests, a_search_visits_each_match_once_and_goes_round, 0, 2);
    return suite;
}
