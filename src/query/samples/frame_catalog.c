#include "query/samples/frame_catalog.h"

#include "base/text.h"

enum { FRAMES_PER_UPDATE = 256 };

struct frame catalog_named(const struct catalog *catalog, uint32_t frame)
{
    return catalog->naming ? naming_frame(catalog->naming, frame)
                           : frames_get(catalog->frames, frame);
}

static bool may_go_on(const struct catalog *catalog, uint32_t frame, struct error *error)
{
    return frame % FRAMES_PER_UPDATE != 0 || progress_update(catalog->progress, frame, error);
}

/*
 * Returns the first frame that has the same name, module and line. The frames of one table share
 * one record of equal text, so the address of a name tells that.
 */
static uint32_t find_twin(const struct catalog *catalog, struct map *by_text, uint32_t id)
{
    return map_get_or_put(by_text, (uintptr_t)catalog_named(catalog, id).name, id);
}

bool catalog_init(struct catalog *catalog, const struct frames *frames, struct naming *naming,
                  const struct weighed *weighed, struct progress *progress, struct error *error)
{
    uint32_t count = frames_count(frames);
    struct catalog_entry *entries = allocate(count, sizeof *entries);
    bool *is_used = allocate(count, sizeof *is_used), ok = true;
    struct map by_text = { 0 };

    *catalog = (struct catalog){
        .frames = frames, .naming = naming, .progress = progress, .count = count, .entries = entries
    };
    for (uint32_t slot = 1; !weighed->by_frame && slot < weighed->slots; slot++)
        if (has_mark(weighed, slot, MARK_LIVE))
            is_used[slot_frame(weighed, slot)] = true;
    progress_begin(progress, "filtering", count);
    for (uint32_t id = 0; ok && id < count; id++) {
        entries[id] = (struct catalog_entry){ .twin = NONE, .label = NONE, .group = NONE };
        if (weighed->by_frame ? weighed->by_frame[id] > 0 : is_used[id])
            entries[id].twin =
                frames_kind(frames, id) == FRAME_NATIVE ? find_twin(catalog, &by_text, id) : id;
        catalog->twin_count += entries[id].twin == id;
        ok = may_go_on(catalog, id, error);
    }
    map_free(&by_text);
    free(is_used);
    return ok;
}

bool catalog_init_named(struct catalog *catalog, struct naming **naming, struct document *document,
                        const struct query *query, const struct weighed *weighed,
                        struct warnings *warnings, struct progress *progress, struct error *error)
{
    const struct trace *trace = &document->trace;

    /* The heaviest modules get their symbols first. */
    *naming = naming_new(document, query, trace->images.count > 0 ? weighed->by_frame : NULL,
                         warnings, progress, error);
    return *naming && catalog_init(catalog, &trace->frames, *naming, weighed, progress, error);
}

void catalog_free(struct catalog *catalog)
{
    free(catalog->entries);
    tidy_rules_free(catalog->rules);
    intern_free(&catalog->labels);
    *catalog = (struct catalog){ 0 };
}

/* A call trace's frames are spelt as PerfView would, so that its patterns for modules fit them. */
static void set_long_name(struct buffer *out, const struct frame *frame)
{
    size_t module_size = strlen(frame->module);

    buffer_truncate(out, 0);
    if (frame->kind != FRAME_CODE || module_size == 0 || strchr(frame->name, '!')) {
        frame_add_long_name(out, frame);
        return;
    }
    if (text_ends_with_any_case(frame->module, ".dll") ||
        text_ends_with_any_case(frame->module, ".exe"))
        module_size -= strlen(".dll");
    buffer_add(out, frame->module, module_size);
    buffer_format(out, "!%s%s", frame->name, strchr(frame->name, '(') ? "" : "()");
}

static void label_by_group(struct catalog *catalog, uint32_t id, struct groups *groups,
                           struct buffer *text)
{
    struct catalog_entry *entry = &catalog->entries[id];
    struct frame frame = catalog_named(catalog, id);

    set_long_name(text, &frame);
    enum group_kind kind = groups_apply(groups, buffer_text(text));
    if (kind == GROUP_NONE)
        return;
    entry->label = entry->group = intern_add(&catalog->labels, buffer_bytes(&groups->name));
    if (kind == GROUP_ENTRY) {
        buffer_truncate(text, 0);
        buffer_format(text, "%s <<%s>>", buffer_text(&groups->name), frame.name);
        entry->label = intern_add(&catalog->labels, buffer_bytes(text));
    }
}

static void label_by_exception_type(struct catalog *catalog, uint32_t id, struct buffer *text)
{
    const char *type = frames_get(catalog->frames, id).type;

    if (!*type)
        return;
    buffer_truncate(text, 0);
    buffer_format(text, "Throw(%s)", type);
    catalog->entries[id].label = intern_add(&catalog->labels, buffer_bytes(text));
}

bool catalog_label(struct catalog *catalog, struct groups *groups, bool is_tidy,
                   struct error *error)
{
    struct buffer text = { 0 };
    bool ok = true;

    for (uint32_t id = 0; ok && id < catalog->count; id++) {
        struct catalog_entry *entry = &catalog->entries[id];

        if (entry->twin == id) {
            if (groups->rules.count > 0)
                label_by_group(catalog, id, groups, &text);
            if (is_tidy && entry->label == NONE && frames_kind(catalog->frames, id) == FRAME_THROW)
                label_by_exception_type(catalog, id, &text);
        } else if (entry->twin != NONE) {
            entry->label = catalog->entries[entry->twin].label;
            entry->group = catalog->entries[entry->twin].group;
        }
        ok = may_go_on(catalog, id, error);
    }
    buffer_free(&text);
    return ok && patterns_ok(&groups->patterns, error);
}

struct frame catalog_shown(const struct catalog *catalog, uint32_t frame)
{
    const struct catalog_entry *entry = &catalog->entries[frame];
    struct frame shown = catalog_named(catalog, frame);

    if (entry->label == NONE)
        return shown;
    shown.name = intern_text(&catalog->labels, entry->label);
    if (entry->group == NONE)
        return shown;
    /* An entry into a group keeps the parts of its name; a whole group has none. */
    if (entry->group == entry->label)
        return frame_named(FRAME_GROUP, shown.name);
    shown.kind = FRAME_GROUP;
    shown.marker = MARKER_NONE;
    shown.stem = intern_text(&catalog->labels, entry->group);
    return shown;
}

unsigned catalog_traits(struct catalog *catalog, uint32_t frame)
{
    uint32_t id = catalog_is_used(catalog, frame) ? catalog->entries[frame].twin : frame;
    struct catalog_entry *entry = &catalog->entries[id];

    if (!entry->has_traits) {
        struct frame named = catalog_named(catalog, id);
        if (!catalog->rules)
            catalog->rules = tidy_rules_new();
        entry->traits = (uint16_t)tidy_traits(catalog->rules, &named);
        entry->has_traits = true;
    }
    return entry->traits;
}

/* Returns the bits to add to a frame's mask. */
typedef unsigned frame_test(const struct catalog *catalog, uint32_t frame, void *context);

static bool test_all(const struct catalog *catalog, frame_test *test, void *context, uint8_t *masks,
                     struct error *error)
{
    for (uint32_t id = 0; id < catalog->count; id++) {
        uint32_t twin = catalog->entries[id].twin;

        if (!may_go_on(catalog, id, error))
            return false;
        if (twin != NONE)
            masks[id] |= twin == id ? (uint8_t)test(catalog, id, context) : masks[twin];
    }
    return true;
}

struct wildcard_search {
    struct frame_rule *step; /* if it is NULL, the next two apply */
    struct frame_filter *filter;
    unsigned wanted;
};

static unsigned wildcard_test(const struct catalog *catalog, uint32_t id, void *context)
{
    const struct wildcard_search *search = context;
    struct frame frame = catalog_named(catalog, id), shown;
    const struct frame *alias = NULL;

    if (catalog->entries[id].label != NONE) {
        shown = catalog_shown(catalog, id);
        alias = &shown;
    }
    if (search->step)
        return frame_rule_matches(search->step, &frame, alias) ? MASK_INCLUDED : 0;
    return frame_filter_mask(search->filter, search->wanted, &frame, alias);
}

bool catalog_mask(const struct catalog *catalog, struct frame_filter *filter, unsigned wanted,
                  uint8_t *masks, struct error *error)
{
    struct wildcard_search search = { .filter = filter, .wanted = wanted };

    return !(filter->given & wanted) || test_all(catalog, wildcard_test, &search, masks, error);
}

bool catalog_mask_step(const struct catalog *catalog, struct frame_rule *step, uint8_t *masks,
                       struct error *error)
{
    return test_all(catalog, wildcard_test, &(struct wildcard_search){ .step = step }, masks,
                    error);
}

struct perfview_search {
    unsigned mask;
    struct patterns *patterns;
    struct buffer long_name;
};

static bool perfview_matches(const struct catalog *catalog, uint32_t id,
                             struct perfview_search *search)
{
    struct frame frame = catalog_named(catalog, id);

    if (catalog->entries[id].group != NONE)
        return patterns_match(search->patterns, catalog_shown(catalog, id).name);
    if (*frame.with_arguments)
        return patterns_match(search->patterns, frame.with_arguments);
    /* To PerfView an unnamed frame is a group of its own, which has no directory. */
    if (frame.kind == FRAME_NATIVE)
        return patterns_match(search->patterns, frame.name);
    set_long_name(&search->long_name, &frame);
    return patterns_match(search->patterns, buffer_text(&search->long_name));
}

static unsigned perfview_test(const struct catalog *catalog, uint32_t id, void *context)
{
    struct perfview_search *search = context;

    return perfview_matches(catalog, id, search) ? search->mask : 0;
}

bool catalog_mask_perfview(const struct catalog *catalog, struct patterns *patterns, unsigned mask,
                           uint8_t *masks, struct error *error)
{
    struct perfview_search search = { .mask = mask, .patterns = patterns };
    bool ok =
        !patterns_given(patterns) ||
        (test_all(catalog, perfview_test, &search, masks, error) && patterns_ok(patterns, error));

    buffer_free(&search.long_name);
    return ok;
}
