#include "analysis/event_match.h"

#include "base/number.h"
#include "events/fields.h"
#include "pattern/patterns.h"

struct condition {
    char *field;
    struct patterns pattern;
    bool is_integer; /* so that 0x10 matches 16, and 1 matches Induced */
    uint64_t integer;
    bool field_was_seen;
};

/* A manifest that comes late renames a type, which is then judged again. */
struct verdict {
    const char *name;
    bool is_accepted;
};

struct event_matcher {
    struct patterns names;
    ARRAY(struct condition) conditions;
    ARRAY(struct verdict) verdicts;
    bool met_named_event;
    struct buffer text;
};

static bool add_condition(struct event_matcher *matcher, const char *text, struct error *error)
{
    const char *equals = strchr(text, '=');
    int64_t negative;

    if (!equals || equals == text)
        return FAIL(error, ERROR_USAGE, "--where '%s': expected FIELD=PATTERN, such as Depth=2",
                    text);
    ARRAY_PUSH(matcher->conditions, (struct condition){ .field = copy_text(text) });
    struct condition *condition = &ARRAY_LAST(matcher->conditions);
    condition->field[equals - text] = '\0';
    condition->is_integer = parse_unsigned(equals + 1, &condition->integer);
    if (!condition->is_integer && parse_signed(equals + 1, &negative)) {
        condition->is_integer = true;
        condition->integer = (uint64_t)negative;
    }
    return patterns_add(&condition->pattern, equals + 1, error);
}

struct event_matcher *event_matcher_new(struct texts events, struct texts where,
                                        struct error *error)
{
    struct event_matcher *matcher = allocate(1, sizeof *matcher);
    bool ok = patterns_add_all(&matcher->names, events, error);

    for (size_t i = 0; ok && i < where.count; i++)
        ok = add_condition(matcher, where.items[i], error);
    if (!ok) {
        event_matcher_free(matcher);
        return NULL;
    }
    return matcher;
}

static bool matches_name(struct event_matcher *matcher, const struct event_type *type)
{
    buffer_truncate(&matcher->text, 0);
    buffer_format(&matcher->text, "%s/%s", type->provider_name, type->name);
    return patterns_match(&matcher->names, type->name) ||
           patterns_match(&matcher->names, type->provider_name) ||
           patterns_match(&matcher->names, buffer_text(&matcher->text));
}

bool event_matcher_accepts_type(struct event_matcher *matcher, const struct event_type *type)
{
    if (!patterns_given(&matcher->names))
        return true;
    ARRAY_EXTEND(matcher->verdicts, (size_t)type->index + 1);

    struct verdict *verdict = &matcher->verdicts.items[type->index];
    if (verdict->name != type->name)
        *verdict = (struct verdict){ type->name, matches_name(matcher, type) };
    return verdict->is_accepted;
}

static bool meets(struct event_matcher *matcher, struct condition *condition,
                  const struct event *event)
{
    struct field field;
    uint64_t integer;

    if (!event_field(event, condition->field, &field))
        return false;
    condition->field_was_seen = true;
    if (condition->is_integer && field_integer(&field, &integer) && integer == condition->integer)
        return true;
    buffer_truncate(&matcher->text, 0);
    field_add_text(&field, SPELL_PLAIN, &matcher->text);
    return patterns_match(&condition->pattern, buffer_text(&matcher->text));
}

bool event_matcher_accepts(struct event_matcher *matcher, const struct event *event)
{
    bool is_accepted = true;

    if (!event_matcher_accepts_type(matcher, event->type))
        return false;
    matcher->met_named_event = true;
    for (size_t i = 0; i < matcher->conditions.count; i++) {
        struct condition *condition = &matcher->conditions.items[i];
        if ((is_accepted || !condition->field_was_seen) && !meets(matcher, condition, event))
            is_accepted = false;
    }
    return is_accepted;
}

bool event_matcher_finish(const struct event_matcher *matcher, struct warnings *warnings,
                          struct error *error)
{
    for (size_t i = 0; i < matcher->conditions.count; i++) {
        const struct condition *condition = &matcher->conditions.items[i];
        if (!patterns_ok(&condition->pattern, error))
            return false;
        if (warnings && matcher->met_named_event && !condition->field_was_seen)
            warn(warnings, WARNING_INCOMPLETE,
                 "--where: none of the chosen events has a field '%s'; the events report shows "
                 "their fields",
                 condition->field);
    }
    return patterns_ok(&matcher->names, error);
}

void event_matcher_free(struct event_matcher *matcher)
{
    if (!matcher)
        return;
    patterns_free(&matcher->names);
    for (size_t i = 0; i < matcher->conditions.count; i++) {
        free(matcher->conditions.items[i].field);
        patterns_free(&matcher->conditions.items[i].pattern);
    }
    ARRAY_FREE(matcher->conditions);
    ARRAY_FREE(matcher->verdicts);
    buffer_free(&matcher->text);
    free(matcher);
}
