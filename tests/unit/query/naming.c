#include "query/naming/naming.h"
#include "formats/etl/etl.h"

#include "symbols/symbols.h"
#include "tests/support/symbol_files.h"

enum { APP = 1, LIB, APP_ELSEWHERE, IMAGE_SPACING = 0x100000 };

struct scene {
    struct document document;
    struct event_stream events;
    struct query query;
    const char *warnings; /* of the latest naming, a line each */
};

static void add_image(struct scene *scene, const char *path, const char *pdb_name)
{
    struct trace *trace = &scene->document.trace;
    struct image image = { path,     IMAGE_SPACING * (trace->images.count + 1),
                           PE_SIZE,  APP_LINK_TIME,
                           pdb_name, APP_GUID,
                           APP_AGE };
    ARRAY_PUSH(trace->images, image);
}

/* The folder "pdbs" is the symbol path. */
static struct scene *scene_new(void)
{
    struct scene *scene = arena_allocate(test_arena(), 1, sizeof *scene);
    struct error error = { 0 };
    scene->document.input = input_of_bytes("trace", bytes_of_text("trace"), &error);
    scene->events.format = &etl_facts;
    scene->document.events = &scene->events;
    add_image(scene, "c:\\app.dll", "D:\\build\\app.pdb");
    add_image(scene, "c:\\lib.dll", "lib.pdb");
    add_image(scene, "c:\\copy\\APP.dll", "app.pdb");
    scratch_text("pdbs/readme", "");
    scene->query.shape.symbol_paths =
        texts_with(test_arena(), (struct texts){ 0 }, scratch_path("pdbs"));
    return scene;
}

static void scene_free(struct scene *scene)
{
    symbols_free(scene->document.symbols);
    trace_free(&scene->document.trace);
    input_close(scene->document.input);
}

static uint32_t add_frame(struct scene *scene, uint32_t image, uint32_t offset, bool is_caller)
{
    return frames_add(&scene->document.trace.frames,
                      &(struct frame){ .kind = FRAME_NATIVE,
                                       .name = image == LIB ? "lib!?" : "app!?",
                                       .module = image == LIB ? "lib" : "app",
                                       .id = IMAGE_SPACING * image + offset,
                                       .image = image,
                                       .is_return_address = is_caller });
}

static struct frame name_weighed(struct scene *scene, uint32_t id, const double *weights)
{
    struct warnings warnings = { 0 };
    struct error error = { 0 };
    struct naming *naming =
        naming_new(&scene->document, &scene->query, weights, &warnings, NULL, &error);
    ck_assert_msg(naming, "%s", error.message);
    struct frame frame = naming_frame(naming, id);
    naming_free(naming);
    scene->warnings = "";
    for (size_t i = 0; i < warnings.list.count; i++)
        scene->warnings = test_format("%s%s\n", scene->warnings, warnings.list.items[i].message);
    warnings_free(&warnings);
    return frame;
}

static struct frame name_at(struct scene *scene, uint32_t image, uint32_t offset, bool is_caller)
{
    return name_weighed(scene, add_frame(scene, image, offset, is_caller), NULL);
}

static const char *look_up(struct scene *scene, const char *module)
{
    struct buffer outcome = { 0 };
    struct error error = { 0 };
    ck_assert(
        naming_look_up_module(&scene->document, &scene->query, module, &outcome, NULL, &error));
    return (const char *)built(outcome).data;
}

START_TEST(a_named_frame_has_the_parts_that_filters_match)
{
    static const char *const cases[][4] = {
        { "shop::Cart<a::b>::add", "app!shop::Cart<a::b>::add", "shop::Cart<a::b>", "add" },
        { "System.Uri..ctor(A.B)$#System#1", "app!System.Uri..ctor(A.B)", "System.Uri", ".ctor" },
        { "[COLD] System.GC.Collect()", "app![COLD] System.GC.Collect()", "System.GC", "Collect" },
        { "bad\xFF", "app!bad\xEF\xBF\xBD", "", "bad\xEF\xBF\xBD" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct scene *scene = scene_new();
        scratch_file("pdbs/app.pdb", app_pdb(APP_AGE, cases[i][0]));
        struct frame frame = name_at(scene, APP, 0x1010, false);
        ck_assert(frame.kind == FRAME_CODE && frame.id == 0 && !frame.is_guess);
        ck_assert_str_eq(frame.module, "app");
        ck_assert_str_eq(frame.name, cases[i][1]);
        ck_assert_str_eq(frame.type, cases[i][2]);
        ck_assert_str_eq(frame.method, cases[i][3]);
        ck_assert_str_eq(scene->warnings, "");
        scene_free(scene);
    }
}
END_TEST

START_TEST(a_return_address_belongs_to_the_call_before_it)
{
    struct scene *scene = scene_new();
    scratch_file("pdbs/app.pdb", app_pdb(APP_AGE, "work"));
    ck_assert_str_eq(name_at(scene, APP, 0x1100, true).name, "app!work");
    ck_assert_str_eq(name_at(scene, APP, 0x1100, false).name, "app!?");
    ck_assert_str_eq(name_at(scene, APP, 0, true).name, "app!?");
    ck_assert_str_eq(name_at(scene, APP_ELSEWHERE, 0x1000, false).name, "app!work");
    scene_free(scene);
}
END_TEST

START_TEST(the_query_alone_decides_what_a_frame_is_called)
{
    struct scene *scene = scene_new();
    scratch_file("pdbs/app.pdb", app_pdb(APP_AGE, "work"));
    const char *first = name_at(scene, APP, 0x10AB, false).name;
    scene->query.shape.no_symbols = true;
    ck_assert_str_eq(name_at(scene, APP, 0x10AB, false).name, "app!?");
    scene->query.shape.addresses = true;
    ck_assert_str_eq(name_at(scene, APP, 0x10AB, false).name, "app!0x1010ab");
    scene->query = (struct query){ 0 };
    ck_assert_str_eq(name_at(scene, APP, 0x10AB, false).name, "app!?");
    assert_contains(scene->warnings, "no symbols for app: name a folder or srv*URL with --symbols");
    setenv("_NT_SYMBOL_PATH", scratch_path("pdbs"), 1);
    ck_assert_str_eq(name_at(scene, APP, 0x10AB, false).name, "app!work");
    ck_assert_str_eq(first, "app!work");
    scene_free(scene);
}
END_TEST

START_TEST(a_bad_pdb_is_one_warning_on_each_run_that_needs_it)
{
    struct scene *scene = scene_new();
    const char *path = scratch_text("pdbs/app.pdb", "BSJB");
    scratch_file("pdbs/lib.pdb", app_pdb(APP_AGE, "help"));
    add_frame(scene, APP, 0x1000, false);
    add_frame(scene, APP_ELSEWHERE, 0x1000, false);
    uint32_t lib = add_frame(scene, LIB, 0x1000, false);
    const char *warning = test_format(
        "no symbols for app: %s is a portable PDB, which holds no native addresses\n", path);
    for (int run = 0; run < 2; run++) {
        ck_assert_str_eq(name_weighed(scene, lib, (double[]){ 0, 0, 1 }).name, "lib!help");
        ck_assert_str_eq(scene->warnings, "");
        name_weighed(scene, lib, (double[]){ 1, 1, 1 });
        ck_assert_str_eq(scene->warnings, warning);
    }
    scene_free(scene);
}
END_TEST

START_TEST(names_from_exports_are_marked_as_guesses)
{
    struct scene *scene = scene_new();
    struct pe_plan plan = { APP_LINK_TIME, .exports = { { 0x1000, "exported" } } };
    scratch_file("pdbs/app.dll", built(pe_build(&plan)));
    struct frame frame = name_at(scene, APP, 0x1010, false);
    ck_assert_str_eq(frame.name, "app!exported");
    ck_assert(frame.is_guess);
    assert_contains(scene->warnings, "names are guesses in app");
    assert_contains(look_up(scene, "app"), "guessed from exports; app.pdb: not found");
    scene_free(scene);
}
END_TEST

START_TEST(looking_a_module_up_tries_again)
{
    struct scene *scene = scene_new();
    add_frame(scene, APP, 0x1000, false);
    ck_assert_str_eq(look_up(scene, "app"), "app: app.pdb: not found on the symbol path; add its "
                                            "folder or server with --symbols");
    const char *path = scratch_file("pdbs/app.pdb", app_pdb(APP_AGE, "work"));
    ck_assert_str_eq(name_at(scene, APP, 0x1000, false).name, "app!?");
    ck_assert_str_eq(look_up(scene, "app"), test_format("app: names read from %s", path));
    ck_assert_str_eq(name_at(scene, APP, 0x1000, false).name, "app!work");
    assert_contains(look_up(scene, "jitted"), "jitted has no native addresses");
    scene->query.shape.no_symbols = true;
    assert_contains(look_up(scene, "app"), "--no-symbols");
    scene_free(scene);
}
END_TEST

START_TEST(a_trace_that_names_no_pdb_says_why)
{
    struct scene *scene = scene_new();
    struct image *images = scene->document.trace.images.items;
    images[0].pdb_name = "c:\\..";
    images[1].pdb_name = NULL;
    add_frame(scene, APP, 0x1000, false);
    add_frame(scene, LIB, 0x1000, false);
    assert_contains(look_up(scene, "app"), "cannot be a file's");
    assert_contains(look_up(scene, "lib"), "names no PDB for it");
    images[0].pdb_name = images[2].pdb_name = NULL;
    name_at(scene, LIB, 0x1000, false);
    assert_contains(scene->warnings, "no symbols for app, lib: the trace is unmerged");
    scene_free(scene);
}
END_TEST

START_TEST(a_stack_counts_once_for_a_module_that_lacks_names)
{
    struct scene *scene = scene_new();
    struct source *source = trace_add_source(&scene->document.trace, "cpu", "ms");
    uint32_t app = add_frame(scene, APP, 0x1000, true), lib = add_frame(scene, LIB, 0x1000, true);
    uint32_t stack = NONE;
    for (int depth = 0; depth < 100000; depth++)
        stack = stacks_push(&source->stacks, stack, depth % 2 ? app : lib);
    ARRAY_PUSH(source->samples, (struct sample){ .weight = 3, .stack = stack });
    ARRAY_PUSH(source->samples, (struct sample){ .weight = 2, .stack = 0 });
    ARRAY_PUSH(source->samples, (struct sample){ .weight = 9, .stack = NONE });
    stack = stacks_push(&source->stacks, NONE, add_frame(scene, APP_ELSEWHERE, 0x1000, false));
    ARRAY_PUSH(source->samples, (struct sample){ .weight = 1, .stack = stack });

    struct unnamed_modules list;
    struct error error = { 0 };
    ck_assert(naming_list_unnamed(&scene->document, &scene->query, source, test_arena(), &list,
                                  NULL, &error));
    ck_assert_uint_eq(list.count, 2);
    ck_assert_str_eq(list.items[0].pdb, "lib.pdb");
    ck_assert(list.items[0].self == 2 && list.items[0].total == 5);
    ck_assert_str_eq(list.items[1].pdb, "app.pdb");
    ck_assert_str_eq(list.items[1].key, APP_KEY);
    ck_assert_str_eq(list.items[1].reason, "not found on the symbol path");
    ck_assert(list.items[1].self == 4 && list.items[1].total == 4);
    scene_free(scene);
}
END_TEST

START_TEST(a_cancelled_search_is_made_again)
{
    struct scene *scene = scene_new();
    scratch_file("pdbs/app.pdb", app_pdb(APP_AGE, "work"));
    add_frame(scene, APP, 0x1000, false);
    struct progress progress = { .cancelled = true };
    struct warnings warnings = { 0 };
    struct error error = { 0 };
    ck_assert(!naming_new(&scene->document, &scene->query, NULL, &warnings, &progress, &error));
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    ck_assert_str_eq(name_at(scene, APP, 0x1000, false).name, "app!work");
    scene_free(scene);
}
END_TEST

Suite *naming_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("naming", &tests);
    tcase_add_test(tests, a_named_frame_has_the_parts_that_filters_match);
    tcase_add_test(tests, a_return_address_belongs_to_the_call_before_it);
    tcase_add_test(tests, the_query_alone_decides_what_a_frame_is_called);
    tcase_add_test(tests, a_bad_pdb_is_one_warning_on_each_run_that_needs_it);
    tcase_add_test(tests, names_from_exports_are_marked_as_guesses);
    tcase_add_test(tests, looking_a_module_up_tries_again);
    tcase_add_test(tests, a_trace_that_names_no_pdb_says_why);
    tcase_add_test(tests, a_stack_counts_once_for_a_module_that_lacks_names);
    tcase_add_test(tests, a_cancelled_search_is_made_again);
    return suite;
}
