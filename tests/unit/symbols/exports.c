#include "symbols/pe/exports.h"

#include "tests/support/symbol_files.h"

static bool read_image(struct bytes content, struct image_identity wanted,
                       struct functions *functions, struct error *error)
{
    struct file *file = file_of_bytes(content);
    bool ok = exports_read(file, &wanted, functions, error);
    file_close(file);
    return ok;
}

static struct functions read_plan(const struct pe_plan *plan)
{
    struct functions functions = { 0 };
    struct error error = { 0 };
    struct image_identity identity = { plan->link_time, PE_SIZE };
    ck_assert_msg(read_image(built(pe_build(plan)), identity, &functions, &error), "%s",
                  error.message);
    return functions;
}

START_TEST(exported_code_is_named_but_not_data_or_forwarders)
{
    struct functions functions =
        read_plan(&(struct pe_plan){ .is_x86 = _i == 1,
                                     .exports = { { 0x1010, "_initterm" },
                                                  { 0x1020, NULL },
                                                  { 0x1030, "?add@Cart@@QAEHH@Z" },
                                                  { PE_FORWARDER, "Sleepy" },
                                                  { PE_DATA, "counter" } } });
    ck_assert_str_eq(function_name_at(&functions, 0x100F), "?");
    ck_assert_str_eq(function_name_at(&functions, 0x101F), "_initterm");
    ck_assert_str_eq(function_name_at(&functions, 0x1020), "Ordinal2");
    ck_assert_str_eq(function_name_at(&functions, PE_FORWARDER), "Cart::add");
    ck_assert_str_eq(function_name_at(&functions, PE_DATA), "?");
    functions_free(&functions);
}
END_TEST

START_TEST(an_export_does_not_name_the_private_function_after_it)
{
    struct functions functions = read_plan(&(struct pe_plan){
        .exports = { { 0x1000, "outer" }, { 0x1050, "leaf" } },
        .bounds = { { 0x1000, 0x1020 }, { 0x1030, 0x1040 }, { 0x1060, 0x1070 } } });
    ck_assert_str_eq(function_name_at(&functions, 0x101F), "outer");
    ck_assert_str_eq(function_name_at(&functions, 0x1020), "?");
    ck_assert_str_eq(function_name_at(&functions, 0x1030), "?");
    ck_assert_str_eq(function_name_at(&functions, 0x1055), "leaf");
    ck_assert_str_eq(function_name_at(&functions, 0x1060), "?");
    functions_free(&functions);
}
END_TEST

START_TEST(another_build_of_the_image_is_refused)
{
    static const struct image_identity others[] = { { 1, PE_SIZE }, { 0, PE_SIZE + 0x1000 } };
    struct functions functions = { 0 };
    struct error error = { 0 };
    ck_assert(!read_image(built(pe_sample()), others[_i], &functions, &error));
    assert_contains(error.message, "another build");
}
END_TEST

START_TEST(a_cut_or_damaged_image_gives_all_its_names_or_none)
{
    struct bytes whole = built(pe_sample());
    struct image_identity identity = { 0, PE_SIZE };
    struct functions functions = { 0 };
    struct error error = { 0 };
    for (size_t size = 0; size < PE_DATA + 24; size += 41)
        ck_assert(!read_image(bytes_of(whole.data, size), identity, &functions, &error));

    uint64_t seed = 2;
    unsigned refused = 0;
    for (unsigned round = 0; round < 1000; round++) {
        bool ok = read_image(with_damage(whole, &seed), identity, &functions, &error);
        ck_assert(ok || functions.labels.count == 0);
        refused += !ok;
        functions_free(&functions);
    }
    ck_assert_uint_gt(refused, 200);
}
END_TEST

Suite *pe_exports_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("pe_exports", &tests);
    tcase_add_loop_test(tests, exported_code_is_named_but_not_data_or_forwarders, 0, 2);
    tcase_add_test(tests, an_export_does_not_name_the_private_function_after_it);
    tcase_add_loop_test(tests, another_build_of_the_image_is_refused, 0, 2);
    tcase_add_test(tests, a_cut_or_damaged_image_gives_all_its_names_or_none);
    return suite;
}
