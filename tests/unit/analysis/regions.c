#include "wpa/regions/regions.h"

#include "query/filter/region_filter.h"
#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"

struct fixture {
    struct document *document;
    struct query query;
    const struct regions *regions;
};

static struct fixture evaluate(const char *xml, const struct step *steps, size_t count)
{
    struct error error = { 0 };
    struct buffer trace = nettrace_of_steps(steps, count);
    struct fixture fixture = {
        .document = document_open(scratch_file("steps", buffer_bytes(&trace)), NULL, NULL, &error),
        .query.selection.region_files =
            texts_with(test_arena(), (struct texts){ 0 }, scratch_text("r.xml", xml)),
    };
    buffer_free(&trace);
    ck_assert_msg(fixture.document, "%s", error.message);
    fixture.regions = document_regions(fixture.document, fixture.query.selection.region_files,
                                       false, NULL, &error);
    ck_assert_msg(fixture.regions, "%s", error.message);
    return fixture;
}

enum { STEP_COUNT = 300 };

/* Starts and stops of two regions on three threads, at whole milliseconds. */
static void random_steps(uint64_t seed, struct step *steps)
{
    static const char *const texts[] = { "a", "b*", "[c]@name=`", "", "re:(" };
    for (size_t i = 0; i < STEP_COUNT; i++) {
        steps[i] = (struct step){ .ms = (double)i + 1, .tid = 1 + random_below(&seed, 3) };
        steps[i].id = 1 + random_below(&seed, 4);
        steps[i].text = texts[random_below(&seed, COUNT_OF(texts))];
    }
}

#define BY_THREAD "<Match><Event TID='true'/><Parent TID='true'/><SelfNest/></Match>"

static const char nested[] = REGIONS_FILE(
    REGION(1, "Outer",
           STEP_ENDS(1, 2) NAMED_BY_TEXT BY_THREAD REGION(2, "Outer", STEP_ENDS(3, 4) BY_THREAD)));

static bool encloses(const struct region_instance *outer, const struct region_instance *inner)
{
    return outer->span.start_ms <= inner->span.start_ms &&
           outer->span.stop_ms >= inner->span.stop_ms;
}

static bool covers(const struct region *region, double ms)
{
    for (size_t i = 0; i < region->instance_count; i++)
        if (region->instances[i].span.start_ms < ms && region->instances[i].span.stop_ms > ms)
            return true;
    return false;
}

START_TEST(wall_time_and_gaps_equal_a_count_of_milliseconds)
{
    struct step steps[STEP_COUNT];
    random_steps((uint64_t)_i + 1, steps);
    struct fixture fixture = evaluate(nested, steps, STEP_COUNT);
    const struct regions *regions = fixture.regions;

    double wall = 0, covered = 0, starts = 0;
    for (int ms = 0; ms < STEP_COUNT; ms++) {
        wall += covers(&regions->items[1], ms + 0.5);
        covered += covers(&regions->items[1], ms + 0.5) || covers(&regions->items[2], ms + 0.5);
        starts += steps[ms].id == 1;
    }
    ck_assert_double_gt(wall, 0);
    ck_assert_double_eq_tol(regions->items[1].figures.wall_ms, wall, 1e-6);
    ck_assert_double_eq_tol(regions->items[0].figures.wall_ms, wall, 1e-6);
    ck_assert_double_eq_tol(regions->uncovered.wall_ms + covered, regions->duration_ms, 1e-6);
    ck_assert_double_eq(regions->items[1].instance_count, starts);
    document_close(fixture.document);
}
END_TEST

START_TEST(parents_and_nesting_equal_a_search_of_all_instances)
{
    struct step steps[STEP_COUNT];
    random_steps((uint64_t)_i + 1, steps);
    struct fixture fixture = evaluate(nested, steps, STEP_COUNT);
    const struct region *outer = &fixture.regions->items[1], *inner = &fixture.regions->items[2];

    ck_assert_uint_gt(inner->instance_count, 10);
    for (size_t i = 0; i < inner->instance_count; i++) {
        const struct region_instance *child = &inner->instances[i];
        uint32_t earliest = 0, nesting = 0;
        /* One that never stopped needs only to start inside its parent. */
        struct region_instance placed = *child;
        placed.span.stop_ms = child->is_open ? child->span.start_ms : child->span.stop_ms;
        for (size_t k = outer->instance_count; k-- > 0;)
            if (outer->instances[k].tid == child->tid && encloses(&outer->instances[k], &placed))
                earliest = outer->instances[k].number;
        for (size_t k = 0; k < i; k++)
            if (encloses(&inner->instances[k], child))
                nesting = inner->instances[k].nesting + 1;
        ck_assert_uint_eq(child->parent_number, earliest);
        ck_assert(child->is_orphan == (earliest == 0));
        ck_assert_uint_eq(child->nesting, nesting);
    }
    document_close(fixture.document);
}
END_TEST

static void assert_selects_only(struct fixture *fixture, size_t index, enum region_split by,
                                const struct region_part *part)
{
    const struct region *region = &fixture->regions->items[index];
    const char *selector = region_selector(test_arena(), fixture->regions, index, by, part);
    struct warnings warnings = { 0 };
    struct error error = { 0 };
    fixture->query.selection.regions = (struct texts){ &selector, 1 };
    struct region_filter *filter =
        region_filter_new(fixture->document, &fixture->query, &warnings, NULL, &error);
    ck_assert_msg(filter, "%s", error.message);

    bool is_inside[4][STEP_COUNT] = { 0 };
    for (size_t i = 0; i < region->instance_count; i++) {
        const struct region_instance *instance = &region->instances[i];
        if (by == SPLIT_BY_NAME     ? strcmp(instance->name, part->first->name) == 0
            : by == SPLIT_BY_THREAD ? instance->tid == part->first->tid
                                    : instance->number == part->first->number)
            for (int ms = (int)(instance->span.start_ms + 0.5); ms + 0.5 < instance->span.stop_ms;
                 ms++)
                is_inside[instance->tid][ms] = true;
    }
    for (int tid = 1; tid <= 3; tid++)
        for (int ms = 0; ms < STEP_COUNT; ms++)
            if (region_filter_holds(filter, tid, ms + 0.5) != is_inside[tid][ms])
                ck_abort_msg("%s is wrong on thread %d at %d ms", selector, tid, ms);
    region_filter_free(filter);
    warnings_free(&warnings);
    fixture->query.selection.regions = (struct texts){ 0 };
}

START_TEST(parts_add_up_and_each_has_a_selector_of_its_own)
{
    enum region_split by = (enum region_split)_i;
    struct step steps[STEP_COUNT];
    random_steps(9, steps);
    struct fixture fixture = evaluate(nested, steps, STEP_COUNT);

    for (size_t index = 1; index <= 2; index++) {
        const struct region *region = &fixture.regions->items[index];
        struct region_part *parts;
        size_t count = region_split(region, by, test_arena(), &parts);
        double sum = 0;
        for (size_t i = 0; i < count; i++) {
            sum += parts[i].figures.sum_ms;
            assert_selects_only(&fixture, index, by, &parts[i]);
        }
        ck_assert_double_eq_tol(sum, region->figures.sum_ms, 1e-6);
    }
    document_close(fixture.document);
}
END_TEST

START_TEST(a_second_request_gets_the_kept_result)
{
    struct fixture fixture = evaluate(nested, &STEP(1, 1, 1), 1);
    struct error error = { 0 };
    ck_assert_ptr_ne(document_regions(fixture.document, (struct texts){ 0 }, false, NULL, &error),
                     fixture.regions);
    ck_assert_ptr_eq(document_regions(fixture.document, fixture.query.selection.region_files, false,
                                      NULL, &error),
                     fixture.regions);
    document_close(fixture.document);
}
END_TEST

START_TEST(thousands_of_definitions_of_one_event_each_get_their_own_instances)
{
    enum { DEFINITIONS = 5000 };
    struct step *steps = arena_allocate(test_arena(), 4 * DEFINITIONS, sizeof *steps);
    struct buffer body = { 0 };
    for (int i = 0; i < DEFINITIONS; i++)
        buffer_format(
            &body,
            "<Region Guid='{%08x-0000-0000-0000-000000000001}' Name='R%d'>"
            "<Start>" STEP_EVENT(
                1) "<PayloadIdentifier FieldName='Number' FieldValue='0x%08x'/></Start>"
                   "<Stop>" STEP_EVENT(
                       2) "<PayloadIdentifier FieldName='Number' FieldValue='%d'/></Stop></Region>",
            i, i, i, i);
    for (int i = 0; i < 4 * DEFINITIONS; i++)
        steps[i] =
            (struct step){ .ms = i + 1, .tid = 1, .id = 1 + i % 2, .number = i / 2 % DEFINITIONS };
    struct fixture fixture =
        evaluate(test_format(REGIONS_FILE("%s"), buffer_text(&body)), steps, 4 * DEFINITIONS);
    buffer_free(&body);

    ck_assert_uint_eq(fixture.regions->count, DEFINITIONS + 1);
    for (size_t i = 1; i <= DEFINITIONS; i++)
        if (fixture.regions->items[i].instance_count != 2)
            ck_abort_msg("region %zu has %zu instances", i,
                         fixture.regions->items[i].instance_count);
    document_close(fixture.document);
}
END_TEST

Suite *region_search_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("region_search", &tests);
    tcase_add_loop_test(tests, wall_time_and_gaps_equal_a_count_of_milliseconds, 0, 5);
    tcase_add_loop_test(tests, parents_and_nesting_equal_a_search_of_all_instances, 0, 5);
    tcase_add_loop_test(tests, parts_add_up_and_each_has_a_selector_of_its_own, SPLIT_BY_NAME,
                        SPLIT_BY_INSTANCE + 1);
    tcase_add_test(tests, a_second_request_gets_the_kept_result);
    tcase_add_test(tests, thousands_of_definitions_of_one_event_each_get_their_own_instances);
    return suite;
}
