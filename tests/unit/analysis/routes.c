/* Paths become routes: values give way to {id}, and a program's own words stay. */
#include "analysis/operations/routes.h"
#include "tests/support/support.h"

static const char *name_of(const struct routes *routes, uint32_t path)
{
    struct buffer name = { 0 };

    routes_add_name(routes, path, &name);
    return test_keep(&name);
}

/* Returns the route of `text` among `count` others, which are `format` with a word of letters. */
static const char *route_among(const char *text, uint32_t uses, const char *format, int count,
                               uint32_t their_uses)
{
    struct routes routes = { 0 };
    uint32_t path = routes_add(&routes, text, uses);

    for (int i = 0; i < count; i++) {
        int before = (int)strcspn(format, "*");
        routes_add(&routes,
                   test_format("%.*sz%c%c%s", before, format, 'a' + i / 26, 'a' + i % 26,
                               format + before + 1),
                   their_uses);
    }
    routes_settle(&routes);
    const char *name = name_of(&routes, path);
    routes_free(&routes);
    return name;
}

static const char *const looks[][2] = {
    { "GET /", "GET /" },
    { "GET /cart/", "GET /cart" },
    { "GET /item/7/notes/12", "GET /item/{id}/notes/{id}" },
    { "GET /a/0f8fad5b-d9cb-469f-a165-70867728950e", "GET /a/{id}" },
    { "GET /commit/9fceb02", "GET /commit/{id}" },
    { "GET /order/SKU-10442", "GET /order/{id}" },
    { "GET /day/2024-05-01", "GET /day/{id}" },
    { "GET /user/ann@example.com", "GET /user/{id}" },
    { "GET /hook/XkQpZrTwLmNbVcYhGfDs", "GET /hook/{id}" },
    { "GET /api/v2/oauth2/reset-password", "GET /api/v2/oauth2/reset-password" },
    { "GET /v1.0/Home/GetCustomerOrdersByRegion", "GET /v1.0/Home/GetCustomerOrdersByRegion" },
    { "GET /feed/facade/sha256", "GET /feed/facade/sha256" },
    { "http://10.0.0.12:8080/stock/55", "http://10.0.0.12:8080/stock/{id}" },
    { "https://example.com", "https://example.com" },
};

START_TEST(a_segment_that_looks_like_an_id_is_one)
{
    ck_assert_str_eq(route_among(looks[_i][0], 1, "*", 0, 0), looks[_i][1]);
}
END_TEST

START_TEST(many_words_in_one_place_are_values)
{
    ck_assert_str_eq(route_among("GET /users/ann/cart", 1, "GET /users/*/cart", 9, 1),
                     "GET /users/{id}/cart");
    ck_assert_str_eq(route_among("GET /users/ann", 50, "GET /users/*", 30, 50), "GET /users/{id}");
    ck_assert_str_eq(route_among("GET /blog/how-to-cook", 9, "GET /blog/why-we-*", 2, 9),
                     "GET /blog/{id}");
    ck_assert_str_eq(route_among("GET /ann", 1, "GET /*", 100, 1), "GET /{id}");
}
END_TEST

START_TEST(the_words_of_a_program_stay)
{
    ck_assert_str_eq(route_among("GET /ping", 1, "GET /*", 20, 1), "GET /ping");
    ck_assert_str_eq(route_among("GET /api/cart", 5, "GET /api/*", 40, 5), "GET /api/cart");
    ck_assert_str_eq(route_among("GET /Home/About", 9, "GET /Home/*", 12, 9), "GET /Home/About");
    ck_assert_str_eq(route_among("GET /users/search", 40, "GET /users/*", 90, 1),
                     "GET /users/search");
    ck_assert_str_eq(route_among("GET /blog/feed", 1, "GET /blog/why-we-*", 90, 1),
                     "GET /blog/feed");
}
END_TEST

Suite *routes_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("routes", &tests);

    tcase_add_loop_test(tests, a_segment_that_looks_like_an_id_is_one, 0, COUNT_OF(looks));
    tcase_add_test(tests, many_words_in_one_place_are_values);
    tcase_add_test(tests, the_words_of_a_program_stay);
    return suite;
}
