#include "cli/manual.h"

#include "base/builtin.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/mdoc.h"
#include "options/words.h"
#include "os/pager.h"
#include "os/process.h"
#include "report/report.h"

enum { PIPE_WIDTH = 80, WIDEST = 100 };

static const char page_prefix[] = "stackdive-", page_suffix[] = ".7", licences[] = "licences";

static const char *builtin_text(const char *name)
{
    return (const char *)builtin_file(name).data;
}

/* Returns "viewer" for stackdive-viewer(7), and so on. */
static struct texts manual_topics(struct arena *arena)
{
    struct texts topics = { 0 };
    const char *name;
    for (size_t i = 0; (name = builtin_name_at(i)); i++) {
        if (!text_starts_with(name, page_prefix) || !text_ends_with(name, page_suffix))
            continue;
        name += strlen(page_prefix);
        topics = texts_with(arena, topics,
                            arena_copy(arena, bytes_of(name, strlen(name) - strlen(page_suffix))));
    }
    return texts_with(arena, topics, licences);
}

static const char *topic_list(struct arena *arena)
{
    struct texts topics = manual_topics(arena);
    const char *list = topics.items[0];
    for (size_t i = 1; i < topics.count; i++)
        list = arena_format(arena, "%s, %s", list, topics.items[i]);
    return list;
}

static void print_page(struct arena *arena, const char *page)
{
    const char *source = arena_format(arena,
                                      "%s.Sh MORE HELP\n.Nm stackdive Cm help Ar topic\n"
                                      "prints another page: %s.\n",
                                      page, topic_list(arena));
    size_t columns = terminal_columns(stdout);
    size_t width = columns ? MIN(columns - 1, WIDEST) : PIPE_WIDTH;
    struct buffer marked = { 0 }, plain = { 0 };
    mdoc_render(&marked, source, (struct mdoc_layout){ width, .overstrikes = true });
    mdoc_render(&plain, source, (struct mdoc_layout){ width, .overstrikes = false });
    if (!pager_show(buffer_bytes(&marked)))
        fputs(buffer_text(&plain), stdout);
    buffer_free(&marked);
    buffer_free(&plain);
}

static void print_licences(struct arena *arena)
{
    const char *text =
        arena_format(arena, "%s%s", builtin_text("LICENSE"), builtin_text("library-notices"));
    if (!pager_show(bytes_of_text(text)))
        fputs(text, stdout);
}

static bool fail_on_topic(struct arena *arena, const char *topic, struct error *error)
{
    struct nearest nearest = { .word = topic };
    struct texts topics = manual_topics(arena);
    for (size_t i = 0; i < topics.count; i++)
        nearest_consider(&nearest, topics.items[i]);
    for (size_t i = 0; report_at(i).name; i++)
        nearest_consider(&nearest, report_at(i).name);
    if (nearest.best)
        return FAIL(error, ERROR_USAGE, "there is no help on '%s'; did you mean '%s'?", topic,
                    nearest.best);
    return FAIL(error, ERROR_USAGE, "there is no help on '%s'; name a command, or one of %s", topic,
                topic_list(arena));
}

/* A page may also be named as the manual refers to it, like "stackdive-viewer(7)". */
static const char *page_of(struct arena *arena, const char *topic)
{
    const char *name = arena_copy(arena, bytes_of(topic, strcspn(topic, "(")));
    if (strcmp(name, "stackdive") == 0 || strcmp(name, "help") == 0)
        return builtin_text("stackdive.1");
    return builtin_text(arena_format(arena, "%s%s%s",
                                     text_starts_with(name, page_prefix) ? "" : page_prefix, name,
                                     page_suffix));
}

bool manual_print(const char *topic, struct error *error)
{
    struct arena arena = { 0 };
    topic = topic ? topic : "stackdive";
    const char *page = page_of(&arena, topic);
    bool is_known = true;
    if (*page)
        print_page(&arena, page);
    else if (strcmp(topic, licences) == 0 || strcmp(topic, "licenses") == 0)
        print_licences(&arena);
    else if (report_named(topic).name)
        help_print(topic);
    else
        is_known = fail_on_topic(&arena, topic, error);
    arena_free(&arena);
    return is_known;
}
