#include "base/array.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/intern.h"
#include "tests/support/support.h"

START_TEST(a_map_agrees_with_an_array_through_puts_and_removals)
{
    enum { KEYS = 300 };
    uint64_t seed = (uint64_t)_i;
    uint32_t expected[KEYS];
    struct map map = { 0 };
    memset(expected, 0xFF, sizeof expected);
    for (uint32_t step = 0; step < 5000; step++) {
        uint32_t key = random_below(&seed, KEYS);
        expected[key] = random_below(&seed, 2) ? step : NONE;
        if (expected[key] == NONE)
            map_remove(&map, key_of_pair(key, 7));
        else
            map_put(&map, key_of_pair(key, 7), step);
    }
    for (uint32_t key = 0; key < KEYS; key++)
        ck_assert_uint_eq(map_get(&map, key_of_pair(key, 7)), expected[key]);
    map_free(&map);
}
END_TEST

START_TEST(interned_text_keeps_its_id_and_its_place)
{
    struct intern table = { 0 };
    const char *first = intern_copy(&table, "first");
    for (int i = 0; i < 5000; i++)
        intern_add(&table, bytes_of_text(test_format("%d", i % 2500)));
    ck_assert_uint_eq(intern_count(&table), 2501);
    ck_assert_ptr_eq(intern_copy(&table, "first"), first);
    ck_assert_uint_eq(intern_find(&table, bytes_of_text("2499")), 2500);
    ck_assert_uint_eq(intern_find(&table, bytes_of_text("2500")), NONE);
    intern_free(&table);
}
END_TEST

START_TEST(a_cursor_remembers_an_overrun)
{
    struct cursor c = cursor_over(bytes_of("\x01\x02\xAC\x02hi\0x", 8));
    ck_assert_uint_eq(cursor_u16(&c), 0x0201);
    ck_assert_uint_eq(cursor_varint(&c), 300);
    ck_assert(bytes_are(cursor_text8(&c), "hi") && cursor_ok(&c));
    ck_assert_uint_eq(cursor_text8(&c).size, 0);
    cursor_seek(&c, 0);
    ck_assert(cursor_u8(&c) == 0 && !cursor_ok(&c));
}
END_TEST

START_TEST(a_guid_is_stored_as_windows_stores_it)
{
    const struct guid expected = GUID(0xe13c0d23, 0xccbc, 0x4e12, 0x931b, 0xd9cc2eee27e4);
    struct guid parsed;
    char text[GUID_TEXT_SIZE];
    ck_assert_mem_eq(expected.bytes, "\x23\x0D\x3C\xE1\xBC\xCC\x12\x4E\x93\x1B\xD9\xCC", 12);
    ck_assert(guid_parse("{E13C0D23-CCBC-4E12-931B-D9CC2EEE27E4}", &parsed) &&
              guid_equal(&parsed, &expected));
    ck_assert_str_eq(guid_format(&parsed, text), "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4");
    ck_assert(!guid_parse("e13c0d23-ccbc-4e12-931b-d9cc2eee27eg", &parsed));
}
END_TEST

START_TEST(a_flood_of_warnings_does_not_hide_damage)
{
    struct warnings warnings = { 0 };
    for (int i = 0; i < 500; i++)
        warn(&warnings, WARNING_PLAIN, "number %d", i / 2);
    warn(&warnings, WARNING_DAMAGE, "cut");
    ck_assert_uint_eq(warnings.list.count, 42);
    ck_assert_str_eq(warnings.list.items[1].message, "number 1");
    ck_assert_uint_eq(warnings_count(&warnings, WARNING_DAMAGE), 1);
    warnings_free(&warnings);
}
END_TEST

static int compare_first_bytes(const void *a, const void *b)
{
    return COMPARE(*(const uint8_t *)a, *(const uint8_t *)b);
}

static const size_t item_sizes[] = { 2, 4, 8, 16, 24, 40, 600 };

/* An item is a key, and then its first place in every other byte. */
START_TEST(sorting_keeps_equal_items_in_order)
{
    size_t size = item_sizes[_i];
    uint64_t seed = size;
    for (size_t count = 0; count < 256; count += 1 + count / 4) {
        uint8_t *items = allocate(count, size), *wanted = allocate(count, size), *end = wanted;
        for (size_t i = 0; i < count; i++) {
            memset(items + i * size, (int)i, size);
            items[i * size] = (uint8_t)random_below(&seed, 20);
        }
        for (uint8_t key = 0; key < 20; key++)
            for (size_t i = 0; i < count; i++)
                if (items[i * size] == key)
                    end = (uint8_t *)memcpy(end, items + i * size, size) + size;

        sort_items(items, count, size, compare_first_bytes);
        ck_assert_msg(memcmp(items, wanted, count * size) == 0, "%zu items", count);
        free(items);
        free(wanted);
    }
}
END_TEST

Suite *containers_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("containers", &tests);
    tcase_add_loop_test(tests, a_map_agrees_with_an_array_through_puts_and_removals, 0, 4);
    tcase_add_test(tests, interned_text_keeps_its_id_and_its_place);
    tcase_add_test(tests, a_cursor_remembers_an_overrun);
    tcase_add_test(tests, a_guid_is_stored_as_windows_stores_it);
    tcase_add_test(tests, a_flood_of_warnings_does_not_hide_damage);
    tcase_add_loop_test(tests, sorting_keeps_equal_items_in_order, 0, (int)COUNT_OF(item_sizes));
    return suite;
}
