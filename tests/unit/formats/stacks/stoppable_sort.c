#include "formats/stacks/stoppable_sort.h"
#include "tests/support/support.h"

enum { COUNT = 100000 };

struct watcher {
    struct progress progress;
    size_t comparisons, cancel_at;
};

struct item {
    uint32_t key;
    struct watcher *watcher;
};

static int compare_items(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    if (++a->watcher->comparisons == a->watcher->cancel_at)
        a->watcher->progress.cancelled = true;
    return COMPARE(a->key, b->key);
}

/* The keys from 0 to COUNT, shuffled and then sorted. */
static struct item *sorted_items(struct watcher *watcher)
{
    struct item *items = arena_allocate(test_arena(), COUNT, sizeof *items);
    uint64_t seed = 3;
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t place = random_below(&seed, i + 1);
        items[i] = items[place];
        items[place] = (struct item){ i, watcher };
    }
    stoppable_sort(items, COUNT, sizeof *items, compare_items, &watcher->progress);
    return items;
}

static size_t count_misplaced(const struct item *items)
{
    size_t misplaced = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        misplaced += items[i].key != i;
    return misplaced;
}

START_TEST(many_runs_are_merged_into_one)
{
    struct watcher watcher = { 0 };
    ck_assert_uint_eq(count_misplaced(sorted_items(&watcher)), 0);
}
END_TEST

START_TEST(a_cancelled_sort_stops_early_and_loses_no_item)
{
    struct watcher whole = { 0 };
    sorted_items(&whole);
    /* In the first run, and in the last merge. */
    struct watcher watcher = { .cancel_at = _i ? whole.comparisons - COUNT / 2 : 1 };
    struct item *items = sorted_items(&watcher);
    ck_assert_uint_lt(watcher.comparisons - watcher.cancel_at,
                      _i ? COUNT / 4 : whole.comparisons / 4);

    sort_items(items, COUNT, sizeof *items, compare_items);
    ck_assert_uint_eq(count_misplaced(items), 0);
}
END_TEST

Suite *stoppable_sort_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("stoppable_sort", &tests);
    tcase_add_test(tests, many_runs_are_merged_into_one);
    tcase_add_loop_test(tests, a_cancelled_sort_stops_early_and_loses_no_item, 0, 2);
    return suite;
}
