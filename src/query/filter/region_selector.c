#include "query/filter/region_selector.h"

#include "base/number.h"
#include "base/text.h"
#include "query/filter/region_filter.h"

#include <inttypes.h>

enum qualifier { BY_NAME, BY_THREAD, BY_NUMBER, QUALIFIER_COUNT };

static const char *const qualifier_marks[] = { "@name=", "@thread=", "@instance=" };

/* Where the first qualifier that no backtick escapes begins, or the end of the text. */
static const char *find_qualifier(const char *text, enum qualifier *found)
{
    for (; *text; text += text[0] == '`' && text[1] ? 2 : 1)
        for (*found = 0; *found < QUALIFIER_COUNT; ++*found)
            if (text_starts_with(text, qualifier_marks[*found]))
                return text;
    return text;
}

static bool set_qualifier(struct selector *selector, enum qualifier qualifier, const char *value,
                          struct error *error)
{
    if (qualifier == BY_NAME)
        return patterns_add(&selector->instance_name, value, error);
    selector->has_thread |= qualifier == BY_THREAD;
    selector->has_number |= qualifier == BY_NUMBER;
    return parse_signed(value, qualifier == BY_THREAD ? &selector->thread : &selector->number) ||
           FAIL(error, ERROR_USAGE, "--region: %s needs a whole number, not '%s'",
                qualifier_marks[qualifier], value);
}

bool selector_parse(struct selector *selector, const char *text, struct error *error)
{
    struct arena arena = { 0 };
    enum qualifier next = BY_NAME;
    const char *end = find_qualifier(text, &next);
    const char *first =
        end == text && *end ? "*" : arena_copy(&arena, bytes_of(text, (size_t)(end - text)));

    *selector = (struct selector){ 0 };
    bool ok = patterns_add(&selector->region, first, error);
    while (ok && *end) {
        enum qualifier qualifier = next;
        text = end + strlen(qualifier_marks[qualifier]);
        end = find_qualifier(text, &next);
        ok = set_qualifier(selector, qualifier,
                           arena_copy(&arena, bytes_of(text, (size_t)(end - text))), error);
    }
    arena_free(&arena);
    return ok;
}

void selector_free(struct selector *selector)
{
    patterns_free(&selector->region);
    patterns_free(&selector->instance_name);
}

bool selector_names_region(struct selector *selector, const struct region *region)
{
    /* A GUID is tried only whole, or "*1*" would match most regions. */
    struct guid guid;
    if (guid_parse(regex_pattern(selector->region.list.items[0]), &guid))
        return guid_equal(&guid, &region->guid);
    return patterns_match(&selector->region, region->label) ||
           patterns_match(&selector->region, region->name) ||
           patterns_match(&selector->region, region->path);
}

bool selector_admits(struct selector *selector, const struct region_instance *instance)
{
    return (!selector->has_thread || selector->thread == instance->tid) &&
           (!selector->has_number || selector->number == instance->number) &&
           (!patterns_given(&selector->instance_name) ||
            patterns_match(&selector->instance_name, instance->name));
}

bool selector_ok(const struct selector *selector, struct error *error)
{
    return patterns_ok(&selector->region, error) && patterns_ok(&selector->instance_name, error);
}

static void add_exact_pattern(struct buffer *out, struct arena *arena, const char *text)
{
    for (const char *c = pattern_exactly(arena, text); *c; c++) {
        if (*c == '@')
            buffer_add_char(out, '`');
        buffer_add_char(out, *c);
    }
}

static bool names_only_one(const char *text, const struct regions *regions)
{
    struct selector selector;
    struct error ignored = { 0 };
    size_t count = 0;
    if (selector_parse(&selector, text, &ignored))
        for (size_t i = 0; i < regions->count && count < 2; i++)
            count += selector_names_region(&selector, &regions->items[i]);
    selector_free(&selector);
    return count == 1;
}

/* The shortest of label, path and GUID that means no other region. */
static void add_region(struct buffer *out, struct arena *arena, const struct regions *regions,
                       const struct region *region)
{
    const char *const choices[] = { region->label, region->path };
    char guid[GUID_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        add_exact_pattern(out, arena, choices[i]);
        if (out->size && names_only_one(buffer_text(out), regions))
            return;
        buffer_truncate(out, 0);
    }
    buffer_add_text(out, guid_format(&region->guid, guid));
}

const char *region_selector(struct arena *arena, const struct regions *regions, size_t index,
                            enum region_split by, const struct region_part *part)
{
    struct buffer text = { 0 };
    add_region(&text, arena, regions, &regions->items[index]);
    if (part && by == SPLIT_BY_NAME) {
        buffer_add_text(&text, qualifier_marks[BY_NAME]);
        add_exact_pattern(&text, arena, part->first->name);
    } else if (part && by == SPLIT_BY_THREAD) {
        buffer_format(&text, "%s%" PRId64, qualifier_marks[BY_THREAD], part->first->tid);
    } else if (part) {
        buffer_format(&text, "%s%" PRIu32, qualifier_marks[BY_NUMBER], part->first->number);
    }
    const char *selector = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    return selector;
}
