/* Every option. A new one is a field of struct options, a row here and an entry in the manual. */
#include "options/options.h"

#define AT(field) offsetof(struct options, field)

#define FLAG(name, field, traits, commands, help) \
    { \
        name, NULL, OPTION_FLAG, AT(field), traits, NULL, commands, help \
    }
#define VALUE(kind, name, value, field, traits, commands, help) \
    { \
        name, value, kind, AT(field), traits, NULL, commands, help \
    }
#define TEXT(...) VALUE(OPTION_TEXT, __VA_ARGS__)
#define LIST(...) VALUE(OPTION_LIST, __VA_ARGS__)
#define NUMBER(...) VALUE(OPTION_NUMBER, __VA_ARGS__)
#define WHOLE(...) VALUE(OPTION_WHOLE_NUMBER, __VA_ARGS__)
#define CHOICE(name, value, field, traits, choices, commands, help) \
    { \
        name, value, OPTION_CHOICE, AT(field), traits, choices, commands, help \
    }

#define FRAMES(name, field, commands, help) \
    LIST(name, "PATTERN", field, OPTION_TAKES_FRAME, commands, help)
#define HOLDS(name, value, filter, help) \
    LIST(name, value, query.filters.values[filter], 0, STACKS, help)

/*
 * The commands that look at stacks, at their shape too, at time too, and those that print rows.
 * A new command joins the lists that fit it, or it takes only the options that serve all.
 */
#define STACKS "viewer|summary|tree|top|callers|frames|methods|tags|diff|export"
#define TREES "viewer|summary|tree|top|callers|frames|diff|export"
#define TIMED STACKS "|exceptions|events|regions"
#define TABLES "tree|top|callers|frames|methods|exceptions|events|regions|tags|diff"

enum {
    SHOW = OPTION_PRESENTS,
    ALIAS = OPTION_ALIAS,
    PATH = OPTION_TAKES_FILE,
    BARE = OPTION_VALUE_OPTIONAL,
};

/* clang-format off */
static const struct option table[] = {
    TEXT("source", "NAME", query.selection.source.name, 0, STACKS "|info", "which stacks to look at; `info` lists them"),
    LIST("process", "NAME|PID", query.selection.processes, 0, TIMED "|info", "only this process"),
    LIST("thread", "ID|NAME", query.selection.threads, 0, TIMED "|info", "only this thread"),
    LIST("thread-id", "ID", query.selection.threads, ALIAS, TIMED "|info", "the same as --thread"),
    NUMBER("start", "MS", query.selection.start_ms, 0, TIMED "|info", "only from this time on"),
    NUMBER("end", "MS", query.selection.end_ms, 0, TIMED "|info", "only up to this time"),
    LIST("region", "PATTERN", query.selection.regions, 0, TIMED "|info", "only inside these regions"),
    LIST("event", "PATTERN", query.selection.source.custom.events, 0, STACKS "|events", "only these events, or their stacks"),
    LIST("where", "FIELD=PATTERN", query.selection.source.custom.where, 0, STACKS "|events", "only events with such a field, or samples with such a label"),
    TEXT("leaf", "TEXT", query.selection.source.custom.leaf, 0, STACKS, "a last frame for an event, such as 'Gen {Depth}'"),
    TEXT("weight", "FIELD", query.selection.source.custom.weight, 0, STACKS "|info", "weigh an event by this field; count perf's `samples`"),

    FRAMES("include", query.filters.include, STACKS "|exceptions", "keep what matches"),
    FRAMES("exclude", query.filters.exclude, STACKS "|exceptions", "leave out what matches"),
    FRAMES("called-from", query.filters.called_from, STACKS, "only what such a frame calls, at any depth"),
    FRAMES("through", query.filters.through, STACKS "|exceptions", "only stacks through this frame; repeats narrow"),
    FRAMES("drop", query.filters.drop, STACKS "|exceptions", "remove this frame and all below it"),
    FLAG("unmanaged", query.filters.unmanaged, 0, STACKS, "only transitions to and from native code"),
    LIST("method-module-name", "PATTERN", query.filters.method.module, 0, STACKS, "the frame's module"),
    LIST("method-type-name", "PATTERN", query.filters.method.type, 0, STACKS, "the frame's type"),
    LIST("method-name", "PATTERN", query.filters.method.name, 0, STACKS, "the frame's method"),
    LIST("module-name", "PATTERN", query.filters.method.module, ALIAS, STACKS, "the same as --method-module-name"),
    LIST("type-name", "PATTERN", query.filters.method.type, ALIAS, STACKS, "the same as --method-type-name"),
    LIST("parent-method-module-name", "PATTERN", query.filters.parent.module, 0, STACKS, "its caller's module"),
    LIST("parent-method-type-name", "PATTERN", query.filters.parent.type, 0, STACKS, "its caller's type"),
    LIST("parent-method-name", "PATTERN", query.filters.parent.name, 0, STACKS, "its caller's method"),
    LIST("sequence", "N", query.filters.sequences, 0, STACKS, "only the call with this sequence number"),
    FLAG("descendants", query.filters.descendants, 0, STACKS, "also show what the matching calls call"),
    FLAG("roots", query.filters.roots, 0, "frames", "show the trees that lead to the matches"),
    FLAG("last-trace", query.filters.last_trace, 0, "viewer|methods", "only methods that some stack holds"),
    LIST("type", "PATTERN", query.filters.types, 0, "viewer|summary|diff|exceptions", "only exceptions of this type"),
    LIST("message", "PATTERN", query.filters.messages, 0, "viewer|summary|diff|exceptions", "only exceptions with this message"),

    FLAG("void-value", query.filters.void_value, 0, STACKS, "calls that return nothing"),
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
    LIST("struct-type-name", "PATTERN", query.filters.values[FILTER_CLASS_TYPE_NAME], ALIAS, STACKS, "the same as --class-type-name"),
    FLAG("all-values", query.filters.all_values, 0, STACKS, "a call must hold all of the values, not any"),

    CHOICE("unique", "MODE", query.shape.unique, BARE, "off|first|subtree|sibling|adopt", STACKS "|exceptions|events", "hide repeats: first, subtree, sibling, adopt"),
    CHOICE("recursion", "MODE", query.shape.recursion, 0, "auto|collapse|keep", STACKS, "collapse or keep a frame that calls itself"),
    FRAMES("focus", query.shape.focus, STACKS, "make this frame the root"),
    FRAMES("fold-frame", query.shape.fold_frames, TREES, "fold this frame into its caller"),
    FLAG("invert", query.shape.invert, 0, TREES, "turn the tree bottom-up"),
    FLAG("merge-threads", query.shape.merge_threads, 0, STACKS, "drop the thread level"),
    FLAG("by-tags", query.shape.by_tags, 0, TREES "|tags", "group the tree by stack tag"),
    LIST("group", "PATTERNS", query.shape.group, 0, TREES, "PerfView's GroupPats"),
    LIST("fold", "PATTERNS", query.shape.fold, 0, TREES, "PerfView's FoldPats"),
    NUMBER("fold-percent", "N", query.shape.fold_percent, 0, TREES, "PerfView's Fold%"),
    LIST("inc-pats", "PATTERNS", query.filters.inc_pats, 0, TREES "|tags", "PerfView's IncPats"),
    LIST("exc-pats", "PATTERNS", query.filters.exc_pats, 0, TREES "|tags", "PerfView's ExcPats"),

    FLAG("verbatim", query.shape.verbatim, 0, NULL, "show the stacks as recorded, without tidying"),
    FLAG("tidy", query.shape.tidy, 0, STACKS, "tidy an export too"),
    FLAG("idle", query.filters.idle, 0, STACKS, "show idle time"),
    FLAG("no-waits", query.filters.no_waits, 0, STACKS, "leave out time spent waiting"),
    FLAG("my-code", query.shape.my_code, 0, STACKS, "fold the framework into the code that calls it"),
    LIST("mine", "PATTERN", query.shape.mine, 0, STACKS, "modules that count as your code"),
    LIST("preset", "NAME", settings.presets, 0, NULL, "a bundle: modules, classes, my-code, no-waits..."),

    LIST("symbols", "PATH", query.shape.symbol_paths, PATH, NULL, "where PDBs are, as in _NT_SYMBOL_PATH"),
    FLAG("no-symbols", query.shape.no_symbols, 0, NULL, "look for no PDB at all"),
    FLAG("arguments", query.shape.arguments, 0, TIMED "|info", "show the command lines of processes"),
    FLAG("addresses", query.shape.addresses, 0, TIMED, "show unnamed frames by address"),
    CHOICE("names", "STYLE", display.names, SHOW, "short|qualified|module|full", TIMED, "short, qualified, module or full names"),
    FLAG("exclude-namespace", display.exclude_namespace, 0, TIMED, "show calls without namespaces"),
    FLAG("include-sequence", display.include_sequence, 0, TIMED, "show each call's sequence number"),
    FLAG("include-module", display.include_module, 0, TIMED, "show each call's module"),
    { "simple", NULL, OPTION_SHORTHAND, 0, ALIAS, "exclude-namespace|unique", STACKS, "--exclude-namespace and --unique" },

    LIST("regions", "FILE", query.selection.region_files, PATH, TIMED "|info", "a WPA regions-of-interest file"),
    LIST("tags", "FILE", query.shape.tag_files, PATH, TIMED, "a WPA .stacktags file"),
    TEXT("profile", "FILE", settings.profile, PATH, TIMED "|info", "a .wpaProfile: its files and its view"),
    TEXT("wprp", "FILE", settings.wprp, PATH, "info|record", "a WPR recording profile"),
    LIST("provider", "SPEC", settings.providers, 0, "record", "record NAME[:KEYWORDS[:LEVEL]]"),

    CHOICE("format", "FORMAT", display.format, SHOW, "text|json|csv|markdown", "viewer|summary|info|" TABLES, "text, json, csv or markdown"),
    TEXT("output", "FILE", settings.output, SHOW | PATH, "summary|info|export|record|" TABLES, "write to this file (also -o)"),
    FLAG("force", settings.force, SHOW, "viewer|summary|info|export|record|" TABLES, "let the output replace a trace, a PDB or a program"),
    WHOLE("limit", "N", display.limit, SHOW, "viewer|" TABLES, "print at most N rows"),
    WHOLE("depth", "N", display.depth, SHOW, "viewer|tree|frames|diff", "print down to depth N; a root is 0"),
    NUMBER("min-percent", "N", display.min_percent, SHOW, "viewer|tree|diff", "hide tree rows under this share"),
    FLAG("unlimited", display.unlimited, SHOW, NULL, "lift the default limits"),
    LIST("rows", "PATTERN", display.rows, SHOW, "viewer|" TABLES, "only rows of this name; weights stay"),
    FLAG("count", display.count, SHOW, "viewer|exceptions|events", "group the rows and count them"),
    TEXT("by", "KEY", display.by, SHOW, "viewer|top|events|regions|diff", "what to rank, split or compare by"),
    FLAG("tree", display.as_tree, SHOW, "diff", "compare as a tree"),
    FLAG("normalize", display.normalize, 0, "viewer|diff", "compare shares instead of weights"),
    TEXT("baseline", "FILE", settings.baseline, PATH, "viewer", "show the change since this trace"),
    LIST("fail-if", "'FIELD OP VALUE'", settings.fail_if, SHOW, TABLES, "exit with 1 if a row satisfies this"),
    FLAG("allow-incomplete", settings.allow_incomplete, SHOW, TABLES, "let a gate pass on a trace that lacks data"),
    FLAG("strict", settings.strict, SHOW, NULL, "exit with 3 on any warning"),
    FLAG("follow", settings.follow, SHOW, "events|exceptions|frames", "keep printing as the trace grows"),
    TEXT("to", "FORMAT", settings.to, SHOW, "export", "the format to export to"),
    FLAG("raw", settings.raw, SHOW, "export", "do not compress the export"),

    TEXT("view", "NAME", display.view, SHOW, "viewer", "the view to open on"),
    TEXT("frame", "NAME", display.frame, SHOW, "viewer", "the frame that the cursor starts on"),
    CHOICE("color", "WHEN", display.color, SHOW | BARE, "auto|always|never", NULL, "auto, always or never"),
    FLAG("ascii", display.ascii, SHOW, NULL, "draw with ASCII only"),
    FLAG("no-mouse", settings.no_mouse, SHOW, NULL, "leave the mouse to the terminal"),
    FLAG("disable-progress", settings.disable_progress, SHOW, NULL, "show no progress"),
    TEXT("config", "FILE", settings.config, PATH, NULL, "read presets and sources from this file"),
    TEXT("completions", "SHELL", settings.completions, SHOW, NULL, "print completions for bash, zsh or fish"),
    FLAG("help", settings.help, SHOW, NULL, "print help (also -h)"),
    FLAG("version", settings.version, SHOW, NULL, "print the version (also -V)"),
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

bool option_serves(const struct option *option, const char *command)
{
    for (const char *rest = option->commands; rest && *rest;) {
        if (bytes_are(choices_next(&rest), command))
            return true;
    }
    return !option->commands;
}
