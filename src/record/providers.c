#include "record/providers.h"

#include "base/buffer.h"
#include "base/number.h"
#include "base/text.h"
#include "events/providers.h"
#include "wpa/profiles/recording_profile.h"

#define SAMPLER "Microsoft-DotNETCore-SampleProfiler"
#define RUNTIME "Microsoft-Windows-DotNETRuntime"
#define TASKS "System.Threading.Tasks.TplEventSource"
#define COUNTERS "EventCounterIntervalSec=1"

enum { LEVEL_INFORMATIONAL = 4 };

/* GC, binder, loader, JIT, contention, exceptions, the pool, IL maps, stacks and wait handles. */
#define RUNTIME_KEYWORDS UINT64_C(0x4004003C01D)

static const struct provider_request defaults[] = {
    { SAMPLER, 0, LEVEL_VERBOSE, NULL },
    { RUNTIME, RUNTIME_KEYWORDS, LEVEL_VERBOSE, NULL },
    /* Tasks, their waits and continuations, and activity ids that flow across awaits. */
    { TASKS, 0x1C3, LEVEL_VERBOSE, NULL },
    { "Microsoft.AspNetCore.Hosting", UINT32_MAX, LEVEL_INFORMATIONAL, COUNTERS },
    { "System.Net.Http", UINT32_MAX, LEVEL_INFORMATIONAL, NULL },
    { "System.Runtime", 0, LEVEL_INFORMATIONAL, COUNTERS },
};

struct provider_list default_providers(bool with_sampler)
{
    return (struct provider_list){ defaults + !with_sampler, COUNT_OF(defaults) - !with_sampler };
}

struct provider_list native_providers(void)
{
    return (struct provider_list){ defaults, 2 };
}

struct provider_list sampler_providers(void)
{
    return (struct provider_list){ defaults, 1 };
}

struct requests {
    ARRAY(struct provider_request) list;
};

/* A later request for the same provider replaces the earlier one. */
static void add_request(struct requests *requests, struct provider_request request)
{
    for (size_t i = 0; i < requests->list.count; i++) {
        if (strcmp(requests->list.items[i].name, request.name) == 0) {
            requests->list.items[i] = request;
            return;
        }
    }
    ARRAY_PUSH(requests->list, request);
}

static void add_all(struct requests *requests, struct provider_list providers)
{
    for (size_t i = 0; i < providers.count; i++)
        add_request(requests, providers.items[i]);
}

/* The runtime takes only names, in their exact letter case. NULL unless it is one of its own. */
static const char *runtime_name(const struct guid *guid)
{
    enum provider provider = provider_of_guid(guid);
    if (provider == PROVIDER_OTHER || provider == PROVIDER_KERNEL || provider == PROVIDER_IMAGE_ID)
        return NULL;
    return provider_name_of_guid(guid);
}

static void add_to_list(struct buffer *list, const char *item)
{
    buffer_format(list, "%s%s", list->size ? ", " : "", item);
}

static void add_wanted_provider(struct requests *requests, const struct wanted_provider *provider,
                                struct buffer *unavailable)
{
    /* The runtime writes its rundown unasked. */
    if (provider->only_captures_state || provider_of_guid(&provider->guid) == PROVIDER_CLR_RUNDOWN)
        return;
    const char *name = runtime_name(&provider->guid);
    if (!name && provider->is_event_source && !strpbrk(provider->name, ",:"))
        name = provider->name;
    if (name)
        add_request(requests, (struct provider_request){
                                  name, provider->keywords ? provider->keywords : UINT64_MAX,
                                  provider->level, NULL });
    else
        add_to_list(unavailable, provider->name);
}

static bool add_profile(struct requests *requests, struct arena *arena, const char *path,
                        struct warnings *notes, struct error *error)
{
    struct recording_profile profile;
    if (!recording_profile_read(arena, path, &profile, notes, error))
        return false;

    struct buffer keywords = { 0 }, providers = { 0 };
    bool has_sampler = false;
    for (size_t i = 0; i < profile.kernel_keywords.count; i++) {
        if (compare_any_case(profile.kernel_keywords.items[i], "SampledProfile") == 0)
            has_sampler = true;
        else
            add_to_list(&keywords, profile.kernel_keywords.items[i]);
    }
    if (has_sampler)
        add_all(requests, sampler_providers());
    for (size_t i = 0; i < profile.provider_count; i++)
        add_wanted_provider(requests, &profile.providers[i], &providers);

    warn(notes, WARNING_NOTE, "using the profile %s%s", profile.id,
         has_sampler ? "; SampledProfile becomes the runtime's sampler, of managed stacks only"
                     : "");
    if (keywords.size)
        warn(notes, WARNING_NOTE, "cannot record these Windows kernel events: %s",
             buffer_text(&keywords));
    if (providers.size)
        warn(notes, WARNING_NOTE,
             "cannot record these Windows providers: %s (name an EventSource with --provider)",
             buffer_text(&providers));
    buffer_free(&keywords);
    buffer_free(&providers);
    return true;
}

/* Cuts `*rest` at the next separator; NULL once nothing is left. */
static char *next_part(char **rest, char separator)
{
    char *part = *rest, *end = part ? strchr(part, separator) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return part;
}

static bool parse_level(const char *text, uint64_t *level)
{
    static const char *const names[] = { "LogAlways", "Critical",      "Error",
                                         "Warning",   "Informational", "Verbose" };
    for (*level = 0; *level < COUNT_OF(names); ++*level)
        if (compare_any_case(text, names[*level]) == 0)
            return true;
    return parse_unsigned(text, level) && *level <= LEVEL_VERBOSE;
}

/* NAME[:KEYWORDS[:LEVEL[:ARGUMENTS]]], which is cut up in place. */
static bool add_named(struct requests *requests, char *text, struct error *error)
{
    const char *name = next_part(&text, ':');
    const char *keywords = next_part(&text, ':'), *level = next_part(&text, ':');
    name += name[0] == '*';
    if (!*name)
        return FAIL(error, ERROR_USAGE, "--provider needs NAME[:KEYWORDS[:LEVEL]]");

    struct guid guid;
    bool is_guid = guid_parse(name, &guid);
    if (!is_guid)
        guid = provider_guid_of_name(name);
    const char *known = runtime_name(&guid);
    if (is_guid && !known)
        return FAIL(error, ERROR_USAGE,
                    "--provider %s: the runtime does not take a GUID; give the EventSource's name",
                    name);

    struct provider_request request = { known ? known : name, UINT64_MAX, LEVEL_VERBOSE, text };
    if (provider_of_guid(&guid) == PROVIDER_CLR)
        request.keywords = RUNTIME_KEYWORDS;
    if (keywords && *keywords && !provider_keywords_parse(keywords, &request.keywords))
        return FAIL(error, ERROR_USAGE, "--provider %s: the keywords '%s' are not hexadecimal",
                    name, keywords);
    if (level && *level && !parse_level(level, &request.level))
        return FAIL(error, ERROR_USAGE, "--provider %s: the level '%s' is not from 0 to 5", name,
                    level);
    add_request(requests, request);
    return true;
}

static bool add_all_named(struct requests *requests, struct arena *arena, struct texts lists,
                          struct error *error)
{
    for (size_t i = 0; i < lists.count; i++) {
        char *rest = arena_text(arena, lists.items[i]);
        for (char *item; (item = next_part(&rest, ','));) {
            if (strcmp(item, "default") == 0)
                add_all(requests, default_providers(true));
            else if (!add_named(requests, item, error))
                return false;
        }
    }
    return true;
}

static bool has_provider(struct provider_list providers, const char *name)
{
    for (size_t i = 0; i < providers.count; i++)
        if (strcmp(providers.items[i].name, name) == 0)
            return true;
    return false;
}

struct texts event_sources_among(struct arena *arena, struct provider_list providers)
{
    struct texts names = { 0 };
    for (size_t i = 0; i < providers.count; i++) {
        const char *name = providers.items[i].name;
        struct guid guid = provider_guid_of_name(name);
        if (!runtime_name(&guid) && !has_provider(default_providers(true), name))
            names = texts_with(arena, names, name);
    }
    return names;
}

bool record_providers(struct arena *arena, const struct options *options,
                      struct provider_list *providers, struct warnings *notes, struct error *error)
{
    struct requests requests = { 0 };
    if (!options->settings.wprp && options->settings.providers.count == 0)
        add_all(&requests, default_providers(true));
    bool ok = (!options->settings.wprp ||
               add_profile(&requests, arena, options->settings.wprp, notes, error)) &&
              add_all_named(&requests, arena, options->settings.providers, error);
    if (ok && requests.list.count == 0)
        ok = FAIL(error, ERROR_INPUT,
                  "%s asks for nothing that the .NET runtime can record; add --provider default",
                  options->settings.wprp);
    struct provider_request *items = arena_allocate(arena, requests.list.count, sizeof *items);
    for (size_t i = 0; i < requests.list.count; i++)
        items[i] = requests.list.items[i];
    *providers = (struct provider_list){ items, requests.list.count };
    if (ok && !has_provider(*providers, SAMPLER))
        warn(notes, WARNING_NOTE, "the trace will have no samples; --provider default adds them");
    ARRAY_FREE(requests.list);
    return ok;
}
