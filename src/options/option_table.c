/* Every option. A new one is a field of struct options, a row here and an entry in the manual. */
#include "options/options.h"

#define AT(field) offsetof(struct options, field)

#define FLAG(name, field, traits, groups, help) \
    { \
        name, NULL, OPTION_FLAG, AT(field), traits, NULL, groups, help \
    }
#define VALUE(kind, name, value, field, traits, groups, help) \
    { \
        name, value, kind, AT(field), traits, NULL, groups, help \
    }
#define TEXT(...) VALUE(OPTION_TEXT, __VA_ARGS__)
#define LIST(...) VALUE(OPTION_LIST, __VA_ARGS__)
#define NUMBER(...) VALUE(OPTION_NUMBER, __VA_ARGS__)
#define WHOLE(...) VALUE(OPTION_WHOLE_NUMBER, __VA_ARGS__)
#define TIME(...) VALUE(OPTION_TIME, __VA_ARGS__)
#define CHOICE(name, value, field, traits, choices, groups, help) \
    { \
        name, value, OPTION_CHOICE, AT(field), traits, choices, groups, help \
    }

#define FRAMES(name, field, groups, help) \
    LIST(name, "PATTERN", field, OPTION_TAKES_FRAME, groups, help)
#define HOLDS(name, value, filter, help) \
    LIST(name, value, query.filters.values[filter], 0, IN(STACKS), help)

/* An option serves the commands that take any of its groups; with none, it serves all. */
#define IN(group) OPTIONS_##group
enum {
    SHOW = OPTION_PRESENTS,
    ALIAS = OPTION_ALIAS,
    PATH = OPTION_TAKES_FILE,
    BARE = OPTION_VALUE_OPTIONAL,
};

/* clang-format off */
static const struct option table[] = {
    TEXT("source", "NAME", query.selection.source.name, 0, IN(STACKS) | IN(SOURCE), "which stacks to look at; `info` lists them"),
    LIST("process", "NAME|PID", query.selection.processes, 0, IN(SELECTION), "only this process"),
    LIST("thread", "ID|NAME", query.selection.threads, 0, IN(SELECTION), "only this thread"),
    LIST("thread-id", "ID", query.selection.threads, ALIAS, IN(SELECTION), "the same as --thread"),
    TIME("start", "TIME", query.selection.start_ms, 0, IN(SELECTION), "only from this time on: 1500, 1500ms, 1.5s or 2m"),
    TIME("end", "TIME", query.selection.end_ms, 0, IN(SELECTION), "only up to this time"),
    LIST("region", "PATTERN", query.selection.regions, 0, IN(SELECTION), "only inside these regions"),
    LIST("operation", "PATTERN", query.selection.operations, 0, IN(SELECTION), "only what these requests or other operations did"),
    LIST("event", "PATTERN", query.selection.source.custom.events, 0, IN(STACKS) | IN(EVENTS), "only these events, or their stacks"),
    LIST("where", "FIELD=PATTERN", query.selection.source.custom.where, 0, IN(STACKS) | IN(EVENTS), "only events with such a field, or samples with such a label"),
    TEXT("leaf", "TEXT", query.selection.source.custom.leaf, 0, IN(STACKS), "a last frame for an event, such as 'Gen {Depth}'"),
    TEXT("weight", "FIELD", query.selection.source.custom.weight, 0, IN(STACKS) | IN(SOURCE), "weigh an event by this field; count perf's `samples`"),

    FRAMES("include", query.filters.include, IN(STACKS) | IN(THROW_STACKS), "keep what matches"),
    FRAMES("exclude", query.filters.exclude, IN(STACKS) | IN(THROW_STACKS), "leave out what matches"),
    FRAMES("called-from", query.filters.called_from, IN(STACKS), "only what such a frame calls, at any depth"),
    FRAMES("through", query.filters.through, IN(STACKS) | IN(THROW_STACKS), "only stacks through this frame; repeats narrow"),
    FRAMES("drop", query.filters.drop, IN(STACKS) | IN(THROW_STACKS), "remove this frame and all below it"),
    FLAG("unmanaged", query.filters.unmanaged, 0, IN(STACKS), "only transitions to and from native code"),
    LIST("method-module-name", "PATTERN", query.filters.method.module, 0, IN(STACKS), "the frame's module"),
    LIST("method-type-name", "PATTERN", query.filters.method.type, 0, IN(STACKS), "the frame's type"),
    LIST("method-name", "PATTERN", query.filters.method.name, 0, IN(STACKS), "the frame's method"),
    LIST("module-name", "PATTERN", query.filters.method.module, ALIAS, IN(STACKS), "the same as --method-module-name"),
    LIST("type-name", "PATTERN", query.filters.method.type, ALIAS, IN(STACKS), "the same as --method-type-name"),
    LIST("parent-method-module-name", "PATTERN", query.filters.parent.module, 0, IN(STACKS), "its caller's module"),
    LIST("parent-method-type-name", "PATTERN", query.filters.parent.type, 0, IN(STACKS), "its caller's type"),
    LIST("parent-method-name", "PATTERN", query.filters.parent.name, 0, IN(STACKS), "its caller's method"),
    LIST("sequence", "N", query.filters.sequences, 0, IN(STACKS), "only the call with this sequence number"),
    FLAG("descendants", query.filters.descendants, 0, IN(STACKS), "also show what the matching calls call"),
    FLAG("roots", query.filters.roots, 0, IN(ROOTS), "show the trees that lead to the matches"),
    FLAG("last-trace", query.filters.last_trace, 0, IN(LAST_TRACE), "only methods that some stack holds"),
    LIST("type", "PATTERN", query.filters.types, 0, IN(EXCEPTIONS), "only exceptions of this type"),
    LIST("message", "PATTERN", query.filters.messages, 0, IN(EXCEPTIONS), "only exceptions with this message"),

    FLAG("void-value", query.filters.void_value, 0, IN(STACKS), "calls that return nothing"),
    HOLDS("bool-value", "BOOL", FILTER_BOOL, "calls that take or return this bool"),
    HOLDS("char-value", "CHAR", FILTER_CHAR, "... this char"),
    HOLDS("sbyte-value", "N", FILTER_SBYTE, "... this sbyte"),
    HOLDS("byte-value", "N", FILTER_BYTE, "... this byte"),
    HOLDS("int16-value", "N", FILTER_INT16, "... this short"),
    HOLDS("uint16-value", "N", FILTER_UINT16, "... this ushort"),
    HOLDS("int32-value", "N", FILTER_INT32, "... this int"),
    HOLDS("uint32-value", "N", FILTER_UINT32, "... this uint"),
    HOLDS("int64-value", "N", FILTER_INT64, "... this long"),
    HOLDS("uint64-value", "N", FILTER_UINT64, "... this ulong"),
    HOLDS("float-value", "X", FILTER_FLOAT, "... this float"),
    HOLDS("double-value", "X", FILTER_DOUBLE, "... this double"),
    HOLDS("intptr-value", "N", FILTER_INTPTR, "... this IntPtr"),
    HOLDS("uintptr-value", "N", FILTER_UINTPTR, "... this UIntPtr"),
    HOLDS("string-value", "PATTERN", FILTER_STRING, "... such a string"),
    HOLDS("class-type-name", "PATTERN", FILTER_CLASS_TYPE_NAME, "... an object or struct of such a type"),
    LIST("struct-type-name", "PATTERN", query.filters.values[FILTER_CLASS_TYPE_NAME], ALIAS, IN(STACKS), "the same as --class-type-name"),
    FLAG("all-values", query.filters.all_values, 0, IN(STACKS), "a call must hold all of the values, not any"),

    CHOICE("unique", "MODE", query.shape.unique, BARE, "off|first|subtree|sibling|adopt", IN(STACKS) | IN(THROW_STACKS) | IN(EVENTS), "hide repeats: first, subtree, sibling, adopt"),
    CHOICE("recursion", "MODE", query.shape.recursion, 0, "auto|collapse|keep", IN(STACKS), "collapse or keep a frame that calls itself"),
    FRAMES("focus", query.shape.focus, IN(STACKS), "make this frame the root"),
    FRAMES("fold-frame", query.shape.fold_frames, IN(SHAPE), "fold this frame into its caller"),
    FLAG("invert", query.shape.invert, 0, IN(SHAPE), "turn the tree bottom-up"),
    FLAG("merge-threads", query.shape.merge_threads, 0, IN(STACKS), "drop the thread level"),
    FLAG("by-tags", query.shape.by_tags, 0, IN(SHAPE) | IN(TAGS), "group the tree by stack tag"),
    LIST("group", "PATTERNS", query.shape.group, 0, IN(SHAPE), "PerfView's GroupPats"),
    LIST("fold", "PATTERNS", query.shape.fold, 0, IN(SHAPE), "PerfView's FoldPats"),
    NUMBER("fold-percent", "N", query.shape.fold_percent, 0, IN(SHAPE), "PerfView's Fold%"),
    LIST("inc-pats", "PATTERNS", query.filters.inc_pats, 0, IN(SHAPE) | IN(TAGS), "PerfView's IncPats"),
    LIST("exc-pats", "PATTERNS", query.filters.exc_pats, 0, IN(SHAPE) | IN(TAGS), "PerfView's ExcPats"),

    FLAG("verbatim", query.shape.verbatim, 0, 0, "show the stacks as recorded, without tidying"),
    FLAG("tidy", query.shape.tidy, 0, IN(STACKS), "tidy an export too"),
    FLAG("idle", query.filters.idle, 0, IN(STACKS), "show idle time"),
    FLAG("no-waits", query.filters.no_waits, 0, IN(STACKS), "leave out time spent waiting"),
    FLAG("my-code", query.shape.my_code, 0, IN(STACKS), "fold the framework into the code that calls it"),
    LIST("mine", "PATTERN", query.shape.mine, 0, IN(STACKS) | IN(THROW_STACKS), "modules that count as your code"),
    LIST("preset", "NAME", settings.presets, 0, 0, "a bundle: modules, classes, my-code, no-waits..."),

    LIST("symbols", "PATH", query.shape.symbol_paths, PATH, 0, "where PDBs are, as in _NT_SYMBOL_PATH"),
    FLAG("no-symbols", query.shape.no_symbols, 0, 0, "look for no PDB at all"),
    LIST("sources", "PATH", display.source_folders, SHOW | PATH, 0, "a folder that holds the source files"),
    FLAG("arguments", query.shape.arguments, 0, IN(SELECTION) | IN(PROCESSES), "show the command lines of processes"),
    FLAG("addresses", query.shape.addresses, 0, IN(NAMES), "show unnamed frames by address"),
    CHOICE("names", "STYLE", display.names, SHOW, "short|qualified|module|full", IN(NAMES), "short, qualified, module or full names"),
    FLAG("exclude-namespace", display.exclude_namespace, 0, IN(NAMES), "show calls without namespaces"),
    FLAG("include-sequence", display.include_sequence, 0, IN(NAMES), "show each call's sequence number"),
    FLAG("include-module", display.include_module, 0, IN(NAMES), "show each call's module"),
    { "simple", NULL, OPTION_SHORTHAND, 0, ALIAS, "exclude-namespace|unique", IN(STACKS), "--exclude-namespace and --unique" },

    LIST("regions", "FILE", query.selection.region_files, PATH, IN(SELECTION), "a WPA regions-of-interest file"),
    LIST("tags", "FILE", query.shape.tag_files, PATH, IN(NAMES), "a WPA .stacktags file"),
    TEXT("profile", "FILE", settings.profile, PATH, IN(SELECTION), "a .wpaProfile: its files and its view"),
    TEXT("wprp", "FILE", settings.wprp, PATH, IN(WPRP) | IN(RECORD), "a WPR recording profile"),
    LIST("provider", "SPEC", settings.providers, 0, IN(RECORD), "record NAME[:KEYWORDS[:LEVEL]]"),

    WHOLE("pid", "N", settings.pid, 0, IN(ATTACH), "in place of FILE: this running .NET process"),
    TIME("duration", "TIME", settings.duration_ms, 0, IN(DURATION), "how long to record, such as 500ms, 10s or 2m"),
    TIME("window", "TIME", settings.window_ms, SHOW, IN(VIEWER), "how much of the past the live viewer shows; 30s"),
    NUMBER("duty", "PERCENT", settings.duty, SHOW, IN(VIEWER), "how much of the time the live viewer samples; 5"),

    CHOICE("format", "FORMAT", display.format, SHOW, "text|json|csv|markdown", IN(ROWS) | IN(DIGEST) | IN(VIEWER), "text, json, csv or markdown"),
    TEXT("output", "FILE", settings.output, SHOW | PATH, IN(ROWS) | IN(DIGEST) | IN(EXPORT) | IN(RECORD), "write to this file (also -o)"),
    FLAG("force", settings.force, SHOW, IN(ROWS) | IN(DIGEST) | IN(EXPORT) | IN(RECORD) | IN(VIEWER), "let the output replace a trace, a PDB or a program"),
    WHOLE("limit", "N", display.limit, SHOW, IN(ROWS) | IN(VIEWER), "print at most N rows"),
    WHOLE("depth", "N", display.depth, SHOW, IN(DEPTH), "print down to depth N; a root is 0"),
    NUMBER("min-percent", "N", display.min_percent, SHOW, IN(MIN_PERCENT), "hide tree rows under this share"),
    FLAG("unlimited", display.unlimited, SHOW, 0, "lift the default limits"),
    LIST("rows", "PATTERN", display.rows, SHOW, IN(ROWS) | IN(VIEWER), "only rows of this name; weights stay"),
    FLAG("count", display.count, SHOW, IN(COUNT), "group the rows and count them"),
    TEXT("by", "KEY", display.by, SHOW, IN(BY), "what to rank, split or compare by"),
    FLAG("tree", display.as_tree, SHOW, IN(DIFF), "compare as a tree"),
    FLAG("normalize", display.normalize, 0, IN(DIFF) | IN(VIEWER), "compare shares instead of weights"),
    TEXT("baseline", "FILE", settings.baseline, PATH, IN(VIEWER), "show the change since this trace"),
    LIST("fail-if", "'FIELD OP VALUE'", settings.fail_if, SHOW, IN(ROWS), "exit with 1 if a row satisfies this"),
    FLAG("allow-incomplete", settings.allow_incomplete, SHOW, IN(ROWS), "let a gate pass on a trace that lacks data"),
    FLAG("strict", settings.strict, SHOW, 0, "exit with 3 on any warning"),
    FLAG("follow", settings.follow, SHOW, IN(FOLLOW), "keep up with a trace that is still growing"),
    TEXT("to", "FORMAT", settings.to, SHOW, IN(EXPORT), "the format to export to"),
    FLAG("raw", settings.raw, SHOW, IN(EXPORT), "do not compress the export"),

    TEXT("view", "NAME", display.view, SHOW, IN(VIEWER), "the view to open on"),
    TEXT("frame", "NAME", display.frame, SHOW, IN(VIEWER), "the frame that the cursor starts on"),
    CHOICE("color", "WHEN", display.color, SHOW | BARE, "auto|always|never", 0, "auto, always or never"),
    FLAG("ascii", display.ascii, SHOW, 0, "draw with ASCII only"),
    FLAG("no-mouse", settings.no_mouse, SHOW, 0, "leave the mouse to the terminal"),
    FLAG("disable-progress", settings.disable_progress, SHOW, 0, "show no progress"),
    TEXT("config", "FILE", settings.config, PATH, 0, "read presets and sources from this file"),
    TEXT("completions", "SHELL", settings.completions, SHOW, 0, "print completions for bash, zsh or fish"),
    FLAG("help", settings.help, SHOW, 0, "print help (also -h)"),
    FLAG("version", settings.version, SHOW, 0, "print the version (also -V)"),
};
/* clang-format on */

static const struct {
    const char *first_option, *title;
} sections[] = {
    { "source", "Choosing stacks" },
    { "include", "Filters" },
    { "void-value", "Values in a call trace" },
    { "unique", "The shape of the tree" },
    { "verbatim", "Tidying" },
    { "symbols", "Names" },
    { "regions", "WPA and WPR files" },
    { "pid", "Running processes" },
    { "format", "Reports" },
    { "view", "The terminal and the program" },
};

const struct option *option_at(size_t index)
{
    return index < COUNT_OF(table) ? &table[index] : NULL;
}

const struct option *option_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (strcmp(table[i].name, name) == 0)
            return &table[i];
    }
    return NULL;
}

const char *option_section_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (option_named(sections[i].first_option) == option_at(index))
            return sections[i].title;
    }
    return NULL;
}

unsigned option_default_bit(const struct option *option)
{
    unsigned bit = 1;
    for (const struct option *earlier = table; earlier < option; earlier++)
        bit <<= earlier->kind == OPTION_CHOICE;
    return bit;
}

struct bytes choices_next(const char **list)
{
    struct bytes choice = bytes_of(*list, strcspn(*list, "|"));
    *list += choice.size + ((*list)[choice.size] == '|');
    return choice;
}

const char *choices_listed(struct arena *arena, const char *choices)
{
    const char *text = "";
    while (*choices) {
        struct bytes choice = choices_next(&choices);
        const char *joint = !*text ? "" : *choices ? ", " : " or ";
        text = arena_format(arena, "%s%s%.*s", text, joint, (int)choice.size,
                            (const char *)choice.data);
    }
    return text;
}

bool option_serves(const struct option *option, unsigned groups)
{
    return !option->groups || option->groups & groups;
}
