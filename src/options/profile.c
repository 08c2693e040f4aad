#include "options/profile.h"

#include "base/text.h"
#include "options/options.h"
#include "os/path.h"
#include "pattern/patterns.h"
#include "wpa/xml_tree.h"

/* The row filter of a WPA table is translated as far as options can say the same. */

enum subject { ABOUT_PROCESS, ABOUT_THREAD, ABOUT_PROVIDER, ABOUT_NOTHING };

static const struct {
    const char *name;
    enum subject subject;
} columns[] = {
    { "[Process]:", ABOUT_PROCESS },        { "[Process Name]:", ABOUT_PROCESS },
    { "[New Process]:", ABOUT_PROCESS },    { "[Start Process]:", ABOUT_PROCESS },
    { "[Thread ID]:", ABOUT_THREAD },       { "[New Thread Id]:", ABOUT_THREAD },
    { "[Provider Name]:", ABOUT_PROVIDER },
};

/* Each comparison has the wildcards that it puts around the value. */
static const struct comparison {
    const char *sign, *before, *after;
} comparisons[] = { { "=", "", "" }, { "~=", "*", "*" }, { "~<", "", "*" }, { "~>", "*", "" } };

static bool take(const char **text, const char *word)
{
    *text += strspn(*text, " ()");
    if (compare_any_case_n(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static enum subject take_column(const char **text)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (take(text, columns[i].name))
            return columns[i].subject;
    return ABOUT_NOTHING;
}

static const struct comparison *take_comparison(const char **text)
{
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (take(text, comparisons[i].sign))
            return &comparisons[i];
    return NULL;
}

static char *take_value(struct arena *arena, const char **text)
{
    bool is_quoted = take(text, "\"");
    size_t size = strcspn(*text, is_quoted ? "\"" : " )");
    char *value = arena_copy(arena, bytes_of(*text, size));
    *text += size;
    return size && (!is_quoted || take(text, "\"")) ? value : NULL;
}

/* WPA writes "pwsh.exe (4412)", where a trace's process is pwsh, or 4412. */
static const char *process_of(char *value)
{
    char *pid = strrchr(value, '(');
    if (pid && text_ends_with(pid, ")")) {
        pid[strlen(pid) - 1] = '\0';
        return pid + 1;
    }
    if (text_ends_with_any_case(value, ".exe"))
        value[strlen(value) - strlen(".exe")] = '\0';
    return value;
}

static const char *take_pattern(struct arena *arena, const char **text, enum subject subject)
{
    const struct comparison *comparison = take_comparison(text);
    char *value = comparison ? take_value(arena, text) : NULL;
    if (!value)
        return NULL;
    return arena_format(
        arena, "%s%s%s", comparison->before,
        pattern_exactly(arena, subject == ABOUT_PROCESS ? process_of(value) : value),
        comparison->after);
}

/*
 * Understands a filter that keeps rows by comparisons of one column, joined by OR: the process, the
 * thread or the provider. Then it sets that option, unless the user has, and is true.
 */
static bool profile_filter_apply(struct arena *arena, const char *filter, bool keeps,
                                 struct options *options)
{
    struct texts patterns = { 0 };
    enum subject subject = take_column(&filter);
    if (!keeps || subject == ABOUT_NOTHING)
        return false;
    for (;;) {
        const char *pattern = take_pattern(arena, &filter, subject);
        if (!pattern)
            return false;
        patterns = texts_with(arena, patterns, pattern);
        if (!take(&filter, "OR"))
            break;
        if (take_column(&filter) != subject)
            return false;
    }
    if (*filter)
        return false;

    struct texts *option = subject == ABOUT_PROCESS ? &options->query.selection.processes
                           : subject == ABOUT_THREAD
                               ? &options->query.selection.threads
                               : &options->query.selection.source.custom.events;
    if (option->count == 0)
        *option = patterns;
    return true;
}

/* The format has no schema and is mostly about looks, so only its outer elements are checked. */
static const struct xml_word words[] = {
    { "", "WpaProfile", "*", true },
    { "", "WpaProfileContainer", "*", false },
    { "WpaProfileContainer", "Content", "*", false },
    { "Content", "Sessions Views", "*", false },
    { "Content", "ModifiedGraphs", "*", true },
    { "Sessions", "Session", "*", false },
    { "Session", "FileReferences", "*", false },
    { "FileReferences", "FileReference", "*", false },
    { "Views", "View", "*", false },
    { "View", "Graphs", "*", false },
    { "View", "SessionIndices", "*", true },
    { "Graphs", "Graph", "*", true },
};

static const struct xml_dialect dialect = { "WPA profile", words, COUNT_OF(words), NULL };

/* WPA's tables that have a counterpart. The older format knows some only by an element's name. */
static const struct table_kind {
    const char *guid, *element;
    const char *view, *source;
} table_kinds[] = {
    { "1ce7fd53-2344-4ea8-acd6-1a0722a51427", "RegionsOfInterest", "regions", NULL },
    { "b855361e-7be0-4bc8-a754-3e8507715ca5", "CpuSampling", "tree", "cpu" },
    { "c58f5fea-0319-4046-932d-e695ebe20b47", "CpuScheduling", "tree", "thread-time" },
    { "04f69f98-176e-4d1c-b44e-97f734996ab8", "GenericEvents", "events", NULL },
    { "b186f02d-8d06-4bbb-9ad1-abf7985fb61a", "Process", "info", NULL },
};

struct application {
    struct arena *arena; /* the query's */
    struct arena scratch;
    struct options *options;
    const char *path;
    struct warnings *notes;
    struct buffer ignored;
};

PRINTF_LIKE(2, 3) static void ignore(struct application *application, const char *format, ...)
{
    va_list arguments;
    if (application->ignored.size)
        buffer_add_text(&application->ignored, "; ");
    va_start(arguments, format);
    buffer_vformat(&application->ignored, format, arguments);
    va_end(arguments);
}

/* Appends `name` as `folder` spells it, since Windows ignores letter case. */
static void add_entry(struct arena *arena, struct buffer *folder, const char *name)
{
    size_t size = folder->size;
    struct texts entries = folder_list(arena, buffer_text(folder), bytes_of_text(name));
    buffer_add_text(folder, name);
    for (size_t i = 0; i < entries.count && !path_exists(buffer_text(folder)); i++) {
        if (strlen(entries.items[i]) == strlen(name)) {
            buffer_truncate(folder, size);
            buffer_add_text(folder, entries.items[i]);
        }
    }
}

/*
 * Finds a path that was written on Windows, relative to the profile. Returns NULL if nothing is
 * there.
 */
static const char *find_beside(struct application *application, const char *name)
{
    const char *own = application->path;
    struct buffer path = { 0 };
    if (path_names_new_host(name, own))
        return NULL;
    if (!path_is_absolute(name))
        buffer_add(&path, own, (size_t)(path_last_part(own) - own));
    for (;;) {
        size_t size = strcspn(name, "/\\");
        add_entry(&application->scratch, &path,
                  arena_copy(&application->scratch, bytes_of(name, size)));
        if (!name[size])
            break;
        buffer_add_char(&path, '/');
        name += size + 1;
    }
    const char *found =
        path_exists(buffer_text(&path)) ? arena_text(application->arena, buffer_text(&path)) : NULL;
    buffer_free(&path);
    return found;
}

static bool add_file(struct application *application, const struct xml_node *node,
                     struct options *files, struct error *error)
{
    const char *name, *service;
    if (!xml_node_text(node, "FileName", &name, error) ||
        !xml_node_text(node, "ServiceMoniker", &service, error))
        return false;
    struct texts *list =
        text_starts_with(service, "Regions.")         ? &files->query.selection.region_files
        : text_starts_with(service, "StackFrameTag.") ? &files->query.shape.tag_files
                                                      : NULL;
    if (!list) {
        ignore(application, "the file %s, which holds neither regions nor tags", name);
        return true;
    }

    /* An absolute path of the author's machine often names a file that was copied along. */
    const char *path = find_beside(application, name);
    path = path ? path : find_beside(application, path_base_name(name));
    const char *base = xml_node_attribute(node, "FileNameBase");
    if (path)
        *list = texts_with(application->arena, *list, path);
    else if (base && strcmp(base, "Catalog") == 0)
        ignore(application, "%s, which comes with WPA (--%s " BUILTIN_PATH " adds stackdive's own)",
               name, list == &files->query.shape.tag_files ? "tags" : "regions");
    else
        xml_node_warn(node, application->notes,
                      "names %s, which is not there; copy it next to the profile", name);
    return true;
}

static struct texts joined(struct arena *arena, struct texts first, struct texts second)
{
    for (size_t i = 0; i < second.count; i++)
        first = texts_with(arena, first, second.items[i]);
    return first;
}

/* The user's own files come last, where tags take precedence. */
static bool add_files(struct application *application, const struct xml_node *top,
                      struct error *error)
{
    struct options files = { 0 }, *options = application->options;
    for (const struct xml_node *node = top; node; node = xml_node_following(node, top))
        if (xml_node_is(node, "FileReference") && !add_file(application, node, &files, error))
            return false;
    options->query.selection.region_files =
        joined(application->arena, files.query.selection.region_files,
               options->query.selection.region_files);
    options->query.shape.tag_files =
        joined(application->arena, files.query.shape.tag_files, options->query.shape.tag_files);
    return true;
}

static bool is_table(const struct xml_node *node)
{
    return xml_node_is(node, "Graph") || text_ends_with(node->name, "GraphTreeItem");
}

static const struct table_kind *kind_of(const struct xml_node *table)
{
    const char *guid = xml_node_attribute(table, xml_node_is(table, "Graph") ? "Guid" : "ClsID");
    for (size_t i = 0; i < COUNT_OF(table_kinds); i++)
        if (guid ? compare_any_case(guid, table_kinds[i].guid) == 0
                 : text_starts_with(table->name, table_kinds[i].element))
            return &table_kinds[i];
    return NULL;
}

static const struct xml_node *preset_of(const struct xml_node *table)
{
    const struct xml_node *node = table;
    while (node && !xml_node_is(node, "Preset") && !xml_node_is(node, "HdvViewModelPreset"))
        node = xml_node_following(node, table);
    return node ? node : table;
}

static bool is_true(const struct xml_node *node, const char *attribute)
{
    const char *value = xml_node_attribute(node, attribute);
    return value && compare_any_case(value, "true") == 0;
}

/* What a table groups its rows by. */
struct grouping {
    bool by_instance_name, by_thread, by_stack, by_tag, by_function;
};

static bool shows_tags(const struct xml_node *column)
{
    for (const struct xml_node *node = column; node; node = xml_node_following(node, column)) {
        const char *mode = xml_node_attribute(node, "Mode");
        if (mode && strstr(mode, "Tag"))
            return true;
    }
    return false;
}

static void add_key(struct application *application, const struct table_kind *kind,
                    const struct xml_node *column, struct grouping *grouping)
{
    const char *name = xml_node_attribute(column, "Name");
    bool is_tree = kind->source, is_regions = strcmp(kind->view, "regions") == 0;
    if (!name || (is_tree && strstr(name, "Process") && !strstr(name, "Ready")) ||
        (is_regions && strstr(name, "Region")))
        return;
    if (is_regions && strcmp(name, "Instance Name") == 0)
        grouping->by_instance_name = true;
    else if (is_tree && strstr(name, "Stack") && !strstr(name, "Ready"))
        *(shows_tags(column) ? &grouping->by_tag : &grouping->by_stack) = true;
    else if ((is_tree || is_regions) &&
             (text_ends_with(name, "Thread") || text_ends_with_any_case(name, "Thread ID")))
        grouping->by_thread = true;
    else if (is_tree && (strcmp(name, "Module") == 0 || strcmp(name, "Function") == 0))
        grouping->by_function = true;
    else
        ignore(application, "grouping by %s", name);
}

static bool read_grouping(struct application *application, const struct table_kind *kind,
                          const struct xml_node *preset, struct grouping *grouping,
                          struct error *error)
{
    int64_t keys_left = 0;
    if (!xml_node_integer(preset, "KeyColumnCount", 0, INT32_MAX, &keys_left, error))
        return false;
    for (const struct xml_node *node = preset; node && keys_left;
         node = xml_node_following(node, preset)) {
        if (!xml_node_is(node, "Column") && !xml_node_is(node, "HdvColumnViewModelPreset"))
            continue;
        keys_left--;
        if (is_true(node, "IsVisible"))
            add_key(application, kind, node, grouping);
    }
    return true;
}

static void open_view(struct options *options, const struct table_kind *kind,
                      struct grouping grouping)
{
    options->display.view = kind->view;
    if (kind->source) {
        options->query.shape.by_tags |= grouping.by_tag;
        options->query.shape.merge_threads |= grouping.by_stack && !grouping.by_thread;
        if (grouping.by_function && !grouping.by_stack && !grouping.by_tag)
            options->display.view = "top";
    } else if (!options->display.by && (grouping.by_instance_name || grouping.by_thread)) {
        options->display.by = grouping.by_instance_name ? "name" : "thread";
    }
}

/* A report keeps its own shape, and takes from the table only which rows to look at. */
static bool apply_table(struct application *application, const struct xml_node *table,
                        bool opens_view, struct error *error)
{
    struct options *options = application->options;
    const struct table_kind *kind = kind_of(table);
    const struct xml_node *preset = preset_of(table);
    const char *filter = xml_node_attribute(preset, "InitialFilterQuery");
    if (filter && *filter &&
        !profile_filter_apply(application->arena, filter,
                              is_true(preset, "InitialFilterShouldKeep"), options))
        ignore(application, "the row filter %.120s%s", filter, strlen(filter) > 120 ? "..." : "");
    if (!options->query.selection.source.name &&
        options->query.selection.source.custom.events.count == 0)
        options->query.selection.source.name = kind->source;
    if (!opens_view)
        return true;

    struct grouping grouping = { 0 };
    if (!read_grouping(application, kind, preset, &grouping, error))
        return false;
    open_view(options, kind, grouping);
    return true;
}

static bool apply_first_table(struct application *application, const struct xml_node *top,
                              const char *command, struct error *error)
{
    bool opens_view = !command && !application->options->display.view, is_applied = false;
    for (const struct xml_node *node = top; node; node = xml_node_following(node, top)) {
        if (!is_table(node))
            continue;
        const struct table_kind *kind = kind_of(node);
        const char *title = xml_node_attribute(preset_of(node), "Name");
        if (kind && !is_applied) {
            is_applied = true;
            if (!apply_table(application, node, opens_view, error))
                return false;
        } else if (kind && kind->source) {
            ignore(application, "the table \"%s\" (like the tree of --source %s)",
                   title ? title : node->name, kind->source);
        } else {
            ignore(application, "the table \"%s\"", title ? title : node->name);
        }
    }
    return true;
}

bool profile_apply(struct arena *arena, struct options *options, const char *command,
                   struct warnings *notes, struct error *error)
{
    if (!options->settings.profile)
        return true;
    struct application application = {
        .arena = arena, .options = options, .path = options->settings.profile, .notes = notes
    };
    options->settings.applied_profiles =
        texts_with(arena, options->settings.applied_profiles, options->settings.profile);
    options->settings.profile = NULL;

    const struct xml_node *top =
        xml_tree_read(&application.scratch, application.path, &dialect, notes, error);
    bool ok = top && add_files(&application, top, error) &&
              apply_first_table(&application, top, command, error);
    if (ok && application.ignored.size)
        warn_file(notes, WARNING_NOTE, application.path, "ignored %s",
                  buffer_text(&application.ignored));
    buffer_free(&application.ignored);
    arena_free(&application.scratch);
    return ok;
}
