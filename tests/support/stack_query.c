#include "tests/support/stack_query.h"

#include "base/number.h"
#include "options/options.h"
#include "options/words.h"

struct options options_of_line(const char *options)
{
    struct options parsed = { 0 };
    struct texts arguments = { 0 }, words = { 0 };
    struct error error = { 0 };

    ck_assert_msg(words_split(test_arena(), options, &arguments, &error) &&
                      options_parse(test_arena(), arguments, &parsed, &words, &error),
                  "%s", error.message);
    ck_assert_uint_eq(words.count, 0);
    return parsed;
}

struct query query_of_line(const char *options)
{
    return options_of_line(options).query;
}

struct document *document_of_text(const char *content)
{
    struct error error = { 0 };
    struct input *input = input_of_bytes("stacks", bytes_of_text(content), &error);
    struct document *document = input ? document_of_input(input, NULL, NULL, &error) : NULL;

    ck_assert_msg(document, "%s", error.message);
    return document;
}

static struct result *try_query(const char *content, const char *options,
                                const struct result_extras *extras, struct error *error)
{
    struct document *document = document_of_text(content);
    struct query query = query_of_line(options);
    struct result *result = query_run(document, &query, extras, NULL, error);

    document_close(document);
    return result;
}

struct result *result_of_text(const char *content, const char *options,
                              const struct result_extras *extras)
{
    struct error error = { 0 };
    struct result *result = try_query(content, options, extras, &error);

    ck_assert_msg(result, "%s: %s", options, error.message);
    return result;
}

const char *folded_of_tree(const struct tree *tree)
{
    struct buffer lines = { 0 }, stack = { 0 };
    size_t *sizes = allocate(tree->count, sizeof *sizes);

    for (uint32_t node = 0; node < tree->count; node++) {
        if (node > 0) {
            buffer_truncate(&stack, sizes[tree->parent[node]]);
            buffer_format(&stack, "%s%s", tree->parent[node] ? ";" : "", tree_name(tree, node));
            sizes[node] = stack.size;
        }
        if (tree_self(tree, node) != 0)
            buffer_format(&lines, "%s %s\n", node ? buffer_text(&stack) : "ROOT",
                          number_plain(tree_self(tree, node), 2).text);
    }
    free(sizes);
    buffer_free(&stack);
    return test_keep(&lines);
}

const char *folded_of_query(const char *content, const char *options)
{
    struct result *result = result_of_text(content, options, NULL);
    const char *lines = folded_of_tree(&result->tree);

    result_free(result);
    return lines;
}

const char *warnings_of_query(const char *content, const char *options)
{
    struct result *result = result_of_text(content, options, NULL);
    struct buffer lines = { 0 };

    for (size_t i = 0; i < result->warnings.list.count; i++)
        buffer_format(&lines, "%s\n", result->warnings.list.items[i].message);
    result_free(result);
    return test_keep(&lines);
}

const char *error_of_query(const char *content, const char *options)
{
    struct error error = { 0 };

    ck_assert_msg(!try_query(content, options, NULL, &error), "%s was accepted", options);
    ck_assert_int_eq(error.kind, ERROR_USAGE);
    return arena_text(test_arena(), error.message);
}

const char *random_folded(uint64_t *seed)
{
    struct buffer lines = { 0 };

    for (uint32_t line = 1 + random_below(seed, 40); line > 0; line--) {
        uint32_t process = 1 + random_below(seed, 2);

        buffer_format(&lines, "Process64 app (%u) Args: ;Thread (%u)", process,
                      10 * process + random_below(seed, 2));
        for (uint32_t depth = random_below(seed, 9); depth > 0; depth--) {
            uint32_t method = random_below(seed, 6);
            buffer_format(&lines, ";m%u!T.f%u()", method % 3, method);
        }
        buffer_format(&lines, " %u\n", 1 + random_below(seed, 50));
    }
    return test_keep(&lines);
}
