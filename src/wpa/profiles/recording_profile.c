#include "wpa/profiles/recording_profile.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "base/text.h"
#include "events/providers.h"
#include "os/path.h"
#include "wpa/xml_tree.h"

#include <errno.h>

static const struct xml_word words[] = {
    { "", "WindowsPerformanceRecorder", "*", false },
    { "WindowsPerformanceRecorder", "Profiles", "", false },
    { "WindowsPerformanceRecorder", "TraceMergeProperties OnOffTransitionConfigurations", "*",
      true },
    { "Profiles", "SystemCollector EventCollector HeapEventCollector HeapEventProvider", "*",
      true },
    { "Profiles", "HardwareCounter", "*", true },
    { "Profiles", "Profile", "*", false },
    { "Profiles SystemCollectorId", "SystemProvider", "Id Base", false },
    { "Profiles EventProviders", "EventProvider", "*", false },
    { "SystemProvider", "Keywords Stacks", "Operation", false },
    { "SystemProvider", "PoolTags", "*", true },
    { "EventProvider", "Keywords", "Operation", false },
    { "EventProvider", "CaptureStateOnStart CaptureStateOnSave CaptureStateOnDemand", "*", true },
    { "EventProvider", "EventFilters StackFilters EventNameFilters StackEventNameFilters", "*",
      true },
    { "Keywords", "Keyword CustomKeyword", "Value", false },
    { "Stacks", "Stack CustomStack", "Value", false },
    { "Profile", "ProblemCategories TraceMergeProperties", "*", true },
    { "Profile", "Collectors", "Operation", false },
    { "Collectors", "SystemCollectorId EventCollectorId", "Value", false },
    { "Collectors", "HeapEventCollectorId", "*", true },
    { "SystemCollectorId EventCollectorId", "BufferSize Buffers StackCaching MaximumFileSize", "*",
      true },
    { "SystemCollectorId", "HardwareCounterId", "*", true },
    { "SystemCollectorId", "SystemProviderId", "Value", false },
    { "EventCollectorId", "EventProviders", "Operation", false },
    { "EventProviders", "EventProviderId", "Value", false },
};

static const struct xml_dialect dialect = { "recording profile", words, COUNT_OF(words), NULL };

/* The elements of a .wprp file point at each other by Id, and inherit through Base. */
struct wprp_elements {
    struct arena *arena;
    struct warnings *warnings;
    struct error *error;
    struct intern ids; /* "Kind Id" */
    ARRAY(const struct xml_node *) nodes; /* by id */
};

enum { LIST_SET, LIST_ADD, LIST_REMOVE };

enum { INHERITANCE_LIMIT = 64 };

/* An element and those that it inherits from, nearest first. */
struct ancestry {
    const struct xml_node *nodes[INHERITANCE_LIMIT];
    size_t count;
};

/* Lists are searched in a line, so these bound the work. Real profiles have a few dozen of each. */
enum { WPRP_VALUE_LIMIT = 256, WPRP_PROVIDER_LIMIT = 4096 };

struct wprp_values {
    ARRAY(const struct xml_node *) items;
    size_t listed; /* with those that were repeated or removed */
};

static struct bytes id_key(struct wprp_elements *elements, const char *kind, const char *id)
{
    return bytes_of_text(arena_format(elements->arena, "%s %s", kind, id));
}

static void wprp_elements_index(struct wprp_elements *elements, const struct xml_node *top)
{
    for (const struct xml_node *node = top; node; node = xml_node_following(node, top)) {
        const char *id = xml_node_attribute(node, "Id");
        if (id &&
            intern_add(&elements->ids, id_key(elements, node->name, id)) == elements->nodes.count)
            ARRAY_PUSH(elements->nodes, node);
    }
}

/* Returns NULL, and warns about `user`, for an element that only WPR itself defines. */
static const struct xml_node *wprp_element_named(struct wprp_elements *elements,
                                                 const struct xml_node *user, const char *kind,
                                                 const char *id)
{
    uint32_t index = intern_find(&elements->ids, id_key(elements, kind, id));
    if (index < elements->nodes.count)
        return elements->nodes.items[index];
    xml_node_warn(user, elements->warnings,
                  "refers to %s, which the file does not define; if it is built into WPR, what it "
                  "records is not known here",
                  id);
    return NULL;
}

static bool ancestry_trace(struct wprp_elements *elements, const struct xml_node *node,
                           struct ancestry *ancestry)
{
    for (ancestry->count = 0; node; ancestry->count++) {
        if (ancestry->count == INHERITANCE_LIMIT)
            return xml_node_fail(node, elements->error, "has a Base that leads back to itself");
        ancestry->nodes[ancestry->count] = node;
        const char *base = xml_node_attribute(node, "Base");
        node = base && *base ? wprp_element_named(elements, node, node->name, base) : NULL;
    }
    return true;
}

/* Returns the nearest element that has the attribute, or else the first. */
static const struct xml_node *ancestry_holder(const struct ancestry *ancestry,
                                              const char *attribute)
{
    for (size_t i = 0; i < ancestry->count; i++)
        if (xml_node_attribute(ancestry->nodes[i], attribute))
            return ancestry->nodes[i];
    return ancestry->nodes[0];
}

/* Reads whether a list replaces the one that it inherits, adds to it or removes from it. */
static bool wprp_operation(struct wprp_elements *elements, const struct xml_node *list,
                           int *operation)
{
    *operation = LIST_SET;
    return xml_node_choice(list, "Operation", "Set Add Remove", operation, elements->error);
}

static const char *wprp_value(const struct xml_node *item)
{
    return xml_node_attribute(item, "Value");
}

static bool edit_values(struct wprp_elements *elements, const struct xml_node *list,
                        struct wprp_values *values)
{
    int operation;
    if (!wprp_operation(elements, list, &operation))
        return false;
    if (operation == LIST_SET)
        values->items.count = 0;
    FOR_EACH_CHILD (item, list) {
        const char *value;
        if (!xml_node_text(item, "Value", &value, elements->error))
            return false;
        if (++values->listed > WPRP_VALUE_LIMIT)
            return xml_node_fail(list, elements->error, "comes to more than %d values",
                                 WPRP_VALUE_LIMIT);
        size_t kept = 0;
        for (size_t i = 0; i < values->items.count; i++)
            if (strcmp(wprp_value(values->items.items[i]), value) != 0)
                values->items.items[kept++] = values->items.items[i];
        values->items.count = kept;
        if (operation != LIST_REMOVE)
            ARRAY_PUSH(values->items, item);
    }
    return true;
}

/* Applies the lists of that name to `values`, starting with that of the farthest base. */
static bool ancestry_values(struct wprp_elements *elements, const struct ancestry *ancestry,
                            const char *name, struct wprp_values *values)
{
    for (size_t i = ancestry->count; i-- > 0;) {
        FOR_EACH_CHILD (list, ancestry->nodes[i]) {
            if (xml_node_is(list, name) && !edit_values(elements, list, values))
                return false;
        }
    }
    return true;
}

static void wprp_elements_free(struct wprp_elements *elements)
{
    intern_free(&elements->ids);
    ARRAY_FREE(elements->nodes);
}

/* A provider as one collector of a profile uses it. */
struct use {
    const char *collector;
    const struct xml_node *provider; /* NULL once it is removed */
};

struct reader {
    struct arena *arena;
    struct error *error;
    struct wprp_elements elements;
    ARRAY(struct use) uses;
    ARRAY(struct wanted_provider) providers;
};

bool provider_keywords_parse(const char *text, uint64_t *keywords)
{
    if (compare_any_case_n(text, "0x", 2) == 0)
        text += 2;
    errno = 0;
    *keywords = strtoull(text, NULL, 16);
    return *text && !text[strspn(text, "0123456789abcdefABCDEF")] && errno == 0;
}

static bool add_kernel_list(struct reader *reader, const struct ancestry *ancestry,
                            const char *name, struct texts *texts)
{
    struct wprp_values values = { 0 };
    bool ok = ancestry_values(&reader->elements, ancestry, name, &values);
    for (size_t i = 0; ok && i < values.items.count; i++) {
        const struct xml_node *item = values.items.items[i];
        if (!texts_contain(*texts, wprp_value(item)))
            *texts = texts_with(reader->arena, *texts, wprp_value(item));
        ok = texts->count <= WPRP_VALUE_LIMIT ||
             xml_node_fail(item->parent, reader->error, "comes to more than %d values",
                           WPRP_VALUE_LIMIT);
    }
    ARRAY_FREE(values.items);
    return ok;
}

static bool read_keywords(struct reader *reader, const struct ancestry *ancestry,
                          uint64_t *keywords)
{
    struct wprp_values values = { 0 };
    bool ok = ancestry_values(&reader->elements, ancestry, "Keywords", &values);
    for (size_t i = 0; ok && i < values.items.count; i++) {
        const struct xml_node *item = values.items.items[i];
        uint64_t mask;
        ok = provider_keywords_parse(wprp_value(item), &mask) ||
             xml_node_fail(item, reader->error, "has Value=\"%s\", which is not hexadecimal",
                           wprp_value(item));
        *keywords |= mask;
    }
    ARRAY_FREE(values.items);
    return ok;
}

/* `id` is only a label, but files that give a GUID often give the name there. */
static void identify(struct reader *reader, struct wanted_provider *provider, const char *name,
                     const char *id)
{
    if (compare_any_case(name, "DotNetProvider") == 0)
        name = "Microsoft-Windows-DotNETRuntime";
    provider->is_event_source = name[0] == '*';
    provider->name = name + provider->is_event_source;
    if (!guid_parse(name, &provider->guid)) {
        provider->guid = provider_guid_of_name(provider->name);
        provider->has_guid = provider->is_event_source || provider_name_of_guid(&provider->guid);
        return;
    }

    provider->has_guid = true;
    struct guid hashed = provider_guid_of_event_source(id ? id : "");
    provider->is_event_source = id && guid_equal(&hashed, &provider->guid);
    if (provider->is_event_source)
        provider->name = id;
    else if (provider_name_of_guid(&provider->guid))
        provider->name = provider_name_of_guid(&provider->guid);
    else if (id)
        provider->name = arena_format(reader->arena, "%s (%s)", id, name);
}

/* Two requests for one provider add up. */
static void merge_provider(struct reader *reader, struct wanted_provider added)
{
    for (size_t i = 0; i < reader->providers.count; i++) {
        struct wanted_provider *known = &reader->providers.items[i];
        if (!guid_equal(&known->guid, &added.guid))
            continue;
        if (known->only_captures_state) {
            *known = added;
        } else if (!added.only_captures_state) {
            known->keywords =
                known->keywords && added.keywords ? known->keywords | added.keywords : 0;
            known->level = MAX(known->level, added.level);
            known->wants_stacks |= added.wants_stacks;
        }
        return;
    }
    ARRAY_PUSH(reader->providers, added);
}

static bool add_event_provider(struct reader *reader, const struct ancestry *ancestry)
{
    struct error *error = reader->error;
    struct wanted_provider provider = { 0 };
    const char *name;
    int64_t level = 0;
    if (!xml_node_text(ancestry_holder(ancestry, "Name"), "Name", &name, error) ||
        !xml_node_integer(ancestry_holder(ancestry, "Level"), "Level", 0, UINT8_MAX, &level,
                          error) ||
        !xml_node_flag(ancestry_holder(ancestry, "Stack"), "Stack", &provider.wants_stacks,
                       error) ||
        !xml_node_flag(ancestry_holder(ancestry, "CaptureStateOnly"), "CaptureStateOnly",
                       &provider.only_captures_state, error) ||
        !read_keywords(reader, ancestry, &provider.keywords))
        return false;
    provider.level = (uint8_t)(level ? MIN(level, LEVEL_VERBOSE) : LEVEL_VERBOSE);
    identify(reader, &provider, name, xml_node_attribute(ancestry->nodes[0], "Id"));
    merge_provider(reader, provider);
    return true;
}

/* A collector or a provider that is NULL stands for any. */
static void remove_uses(struct reader *reader, const char *collector,
                        const struct xml_node *provider)
{
    for (size_t i = 0; i < reader->uses.count; i++) {
        struct use *use = &reader->uses.items[i];
        if ((!collector || strcmp(use->collector, collector) == 0) &&
            (!provider || use->provider == provider))
            use->provider = NULL;
    }
}

/* `item` defines a provider of that kind in place, or points at one. */
static bool edit_use(struct reader *reader, const char *collector, const struct xml_node *item,
                     const char *kind, int operation)
{
    const char *id;
    if (reader->uses.count == WPRP_PROVIDER_LIMIT)
        return xml_node_fail(item, reader->error, "gives the profile more than %d providers",
                             WPRP_PROVIDER_LIMIT);
    if (!xml_node_is(item, kind)) {
        if (!xml_node_text(item, "Value", &id, reader->error))
            return false;
        item = wprp_element_named(&reader->elements, item, kind, id);
    }
    if (item && operation == LIST_REMOVE)
        remove_uses(reader, collector, item);
    else if (item)
        ARRAY_PUSH(reader->uses, (struct use){ collector, item });
    return true;
}

static bool edit_collector(struct reader *reader, const struct xml_node *node,
                           const char *collector)
{
    FOR_EACH_CHILD (child, node) {
        int operation;
        if (xml_node_is(child, "SystemProviderId") || xml_node_is(child, "SystemProvider")) {
            if (!edit_use(reader, collector, child, "SystemProvider", LIST_ADD))
                return false;
        } else if (xml_node_is(child, "EventProviders")) {
            if (!wprp_operation(&reader->elements, child, &operation))
                return false;
            if (operation == LIST_SET)
                remove_uses(reader, collector, NULL);
            FOR_EACH_CHILD (item, child) {
                if (!edit_use(reader, collector, item, "EventProvider", operation))
                    return false;
            }
        }
    }
    return true;
}

static bool edit_collectors(struct reader *reader, const struct xml_node *list)
{
    int operation;
    if (!wprp_operation(&reader->elements, list, &operation))
        return false;
    if (operation == LIST_SET)
        remove_uses(reader, NULL, NULL);
    FOR_EACH_CHILD (node, list) {
        const char *collector;
        if (!xml_node_text(node, "Value", &collector, reader->error))
            return false;
        if (operation == LIST_REMOVE)
            remove_uses(reader, collector, NULL);
        else if (!edit_collector(reader, node, collector))
            return false;
    }
    return true;
}

static bool add_provider(struct reader *reader, const struct xml_node *node,
                         struct recording_profile *profile)
{
    struct ancestry ancestry;
    if (!ancestry_trace(&reader->elements, node, &ancestry))
        return false;
    if (xml_node_is(node, "EventProvider"))
        return add_event_provider(reader, &ancestry);
    return add_kernel_list(reader, &ancestry, "Keywords", &profile->kernel_keywords) &&
           add_kernel_list(reader, &ancestry, "Stacks", &profile->kernel_stacks);
}

static bool read_profile(struct reader *reader, const struct xml_node *node,
                         struct recording_profile *profile)
{
    struct ancestry ancestry;
    if (!xml_node_text(node, "Id", &profile->id, reader->error) ||
        !ancestry_trace(&reader->elements, node, &ancestry))
        return false;
    for (size_t i = ancestry.count; i-- > 0;) {
        FOR_EACH_CHILD (list, ancestry.nodes[i]) {
            if (xml_node_is(list, "Collectors") && !edit_collectors(reader, list))
                return false;
        }
    }
    for (size_t i = 0; i < reader->uses.count; i++)
        if (reader->uses.items[i].provider &&
            !add_provider(reader, reader->uses.items[i].provider, profile))
            return false;

    profile->provider_count = reader->providers.count;
    profile->providers =
        arena_allocate(reader->arena, profile->provider_count, sizeof *profile->providers);
    for (size_t i = 0; i < profile->provider_count; i++)
        profile->providers[i] = reader->providers.items[i];
    return true;
}

static bool has_value(const struct xml_node *node, const char *attribute, const char *value)
{
    const char *text = xml_node_attribute(node, attribute);
    return text && compare_any_case(text, value) == 0;
}

/* An Id is Name.DetailLevel.LoggingMode, and may be cut at either dot. */
static bool is_called(const char *id, const char *wanted)
{
    size_t size = strlen(wanted);
    return compare_any_case_n(id, wanted, size) == 0 && (id[size] == '\0' || id[size] == '.');
}

/* As WPR does, prefers a verbose profile; then one that logs to a file; then the first. */
static const struct xml_node *choose_profile(const struct xml_node *top, const char *wanted,
                                             struct error *error)
{
    const struct xml_node *best = NULL;
    struct buffer ids = { 0 };
    int best_rank = -1;
    for (const struct xml_node *node = top; node; node = xml_node_following(node, top)) {
        if (!xml_node_is(node, "Profile"))
            continue;
        const char *id = xml_node_attribute(node, "Id");
        int rank =
            2 * has_value(node, "DetailLevel", "Verbose") + has_value(node, "LoggingMode", "File");
        buffer_format(&ids, "%s%s", ids.size ? ", " : "", id ? id : "?");
        if (rank > best_rank && (!wanted || (id && is_called(id, wanted)))) {
            best = node;
            best_rank = rank;
        }
    }
    if (!best && ids.size)
        error_set(error, ERROR_USAGE, "%s has no profile '%s'; there are: %s", top->file, wanted,
                  buffer_text(&ids));
    else if (!best)
        xml_node_fail(top, error, "holds no Profiles/Profile");
    buffer_free(&ids);
    return best;
}

bool recording_profile_read(struct arena *arena, const char *path,
                            struct recording_profile *profile, struct warnings *warnings,
                            struct error *error)
{
    const char *mark = path_exists(path) ? NULL : strrchr(path, '!');
    if (mark)
        path = arena_copy(arena, bytes_of(path, (size_t)(mark - path)));
    *profile = (struct recording_profile){ 0 };
    const struct xml_node *top = xml_tree_read(arena, path, &dialect, warnings, error);
    const struct xml_node *chosen = top ? choose_profile(top, mark ? mark + 1 : NULL, error) : NULL;
    if (!chosen)
        return false;

    struct reader reader = { .arena = arena,
                             .error = error,
                             .elements = { .arena = arena, .warnings = warnings, .error = error } };
    wprp_elements_index(&reader.elements, top);
    bool ok = read_profile(&reader, chosen, profile);
    wprp_elements_free(&reader.elements);
    ARRAY_FREE(reader.uses);
    ARRAY_FREE(reader.providers);
    return ok;
}
