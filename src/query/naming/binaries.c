#include "query/naming/binaries.h"

enum { NAMES_LISTED = 3 };

/* The binaries that one sentence is about. */
struct group {
    struct intern names; /* two binaries may share one */
    struct buffer text;
};

/* The groups are keyed by the remark that they share. */
struct groups {
    struct intern remarks;
    ARRAY(struct group) list;
};

static const char *inherited_symbol_path(void)
{
    const char *path = getenv("_NT_SYMBOL_PATH");
    return path ? path : "";
}

static bool has_symbol_path(const struct query *query)
{
    return query->shape.symbol_paths.count > 0 || *inherited_symbol_path();
}

struct symbols *binaries_symbols(struct document *document, const struct query *query)
{
    if (!document->symbols)
        document->symbols = symbols_new(document->input, &document->trace);
    struct buffer path = { 0 };
    for (size_t i = 0; i < query->shape.symbol_paths.count; i++)
        buffer_format(&path, "%s;", query->shape.symbol_paths.items[i]);
    buffer_add_text(&path, inherited_symbol_path());
    symbols_use_path(document->symbols, buffer_text(&path));
    buffer_free(&path);
    return document->symbols;
}

uint32_t binary_of_frame(struct document *document, const struct frame *frame)
{
    if (frame->kind != FRAME_NATIVE || frame->image == 0)
        return NONE;
    return symbols_binary_of_image(document->symbols, frame->image - 1);
}

struct weighed_binary *binaries_count(struct binaries *binaries, uint32_t id, const char *module)
{
    ARRAY_EXTEND(binaries->list, (size_t)id + 1);
    struct weighed_binary *binary = &binaries->list.items[id];
    if (!binary->module)
        *binary = (struct weighed_binary){ .id = id, .module = module };
    return binary;
}

static int compare_heaviest_first(const void *left, const void *right)
{
    const struct weighed_binary *a = left, *b = right;
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    return a->self != b->self ? COMPARE(b->self, a->self) : COMPARE(a->id, b->id);
}

bool binaries_search(struct binaries *binaries, struct document *document,
                     const struct query *query, struct progress *progress, struct error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < binaries->list.count; i++)
        if (binaries->list.items[i].module)
            binaries->list.items[kept++] = binaries->list.items[i];
    binaries->list.count = kept;
    ARRAY_SORT(binaries->list, compare_heaviest_first);
    for (size_t i = 0; i < kept && !query->shape.no_symbols; i++)
        if (!symbols_search(document->symbols, binaries->list.items[i].id, progress, error))
            return false;
    return true;
}

static const char *why_no_pdb_is_wanted(const struct document *document,
                                        const struct binary *binary)
{
    const struct trace *trace = &document->trace;

    if (trace->images.items[binary->first_image].pdb_name)
        return "the name that the trace gives its PDB cannot be a file's";
    for (size_t i = 0; i < trace->images.count; i++)
        if (trace->images.items[i].pdb_name)
            return "the trace names no PDB for it";
    return document->events ? document->events->format->advice[ADVICE_NO_SYMBOLS]
                            : "the trace names no PDBs";
}

const char *binary_missing_reason(const struct document *document, const struct query *query,
                                  uint32_t id)
{
    const struct binary *binary = symbols_binary(document->symbols, id);
    if (!binary->wanted.pdb_name)
        return why_no_pdb_is_wanted(document, binary);
    if (query->shape.no_symbols)
        return "not looked for, because of --no-symbols";
    if (binary->finding.file_trouble)
        return binary->finding.file_trouble;
    if (binary->finding.server_trouble)
        return binary->finding.server_trouble;
    return has_symbol_path(query) ? "not found on the symbol path" : "no symbol path is set";
}

const char *binaries_advice(const struct query *query)
{
    return has_symbol_path(query) ? "add its folder or server with --symbols"
                                  : "name a folder or srv*URL with --symbols or _NT_SYMBOL_PATH";
}

static void group_add(struct group *group, const char *name)
{
    intern_add(&group->names, bytes_of_text(name));
}

/* Returns a list such as "clr, ntdll, kernel32 and 9 more". */
static const char *group_list(struct group *group)
{
    uint32_t count = intern_count(&group->names);
    buffer_truncate(&group->text, 0);
    for (uint32_t i = 0; i < count && i < NAMES_LISTED; i++)
        buffer_format(&group->text, "%s%s", i ? ", " : "", intern_text(&group->names, i));
    if (count > NAMES_LISTED)
        buffer_format(&group->text, " and %u more", count - NAMES_LISTED);
    return buffer_text(&group->text);
}

static void group_free(struct group *group)
{
    intern_free(&group->names);
    buffer_free(&group->text);
}

static void groups_add(struct groups *groups, const char *remark, const char *name)
{
    uint32_t id = intern_add(&groups->remarks, bytes_of_text(remark));
    ARRAY_EXTEND(groups->list, (size_t)id + 1);
    group_add(&groups->list.items[id], name);
}

static void warn_of_groups(struct groups *groups, const char *opening, struct warnings *warnings)
{
    for (uint32_t i = 0; i < groups->list.count; i++) {
        warn(warnings, WARNING_PLAIN, "%s %s: %s", opening, group_list(&groups->list.items[i]),
             intern_text(&groups->remarks, i));
        group_free(&groups->list.items[i]);
    }
    ARRAY_FREE(groups->list);
    intern_free(&groups->remarks);
}

/* A PDB that is merely absent is usual, so all of them share one note. */
static void note_absent(const struct binaries *binaries, const struct document *document,
                        const struct query *query, struct warnings *warnings)
{
    struct group absent = { 0 };
    uint32_t example = NONE;
    bool wants_pdb = false;
    for (size_t i = 0; i < binaries->list.count; i++) {
        const struct weighed_binary *item = &binaries->list.items[i];
        const struct binary *binary = symbols_binary(document->symbols, item->id);
        const struct finding *finding = &binary->finding;
        if (finding->kind != FOUND_NOTHING || finding->file_trouble || finding->server_trouble)
            continue;
        group_add(&absent, item->module);
        if (example == NONE || (!wants_pdb && binary->wanted.pdb_name)) {
            example = item->id;
            wants_pdb = binary->wanted.pdb_name != NULL;
        }
    }
    if (wants_pdb)
        warn(warnings, WARNING_NOTE, "no symbols for %s: %s; \"info\" lists the PDBs",
             group_list(&absent),
             has_symbol_path(query) ? "not on the symbol path" : binaries_advice(query));
    else if (example != NONE)
        warn(warnings, WARNING_NOTE, "no symbols for %s: %s", group_list(&absent),
             binary_missing_reason(document, query, example));
    group_free(&absent);
}

void binaries_warn(const struct binaries *binaries, const struct document *document,
                   const struct query *query, struct warnings *warnings)
{
    if (query->shape.no_symbols || binaries->list.count == 0)
        return;
    warnings_add_all(warnings, symbols_path_warnings(document->symbols));
    struct groups files = { 0 }, downloads = { 0 }, caches = { 0 }, guesses = { 0 };
    for (size_t i = 0; i < binaries->list.count; i++) {
        const struct weighed_binary *item = &binaries->list.items[i];
        const struct binary *binary = symbols_binary(document->symbols, item->id);
        const struct finding *finding = &binary->finding;
        if (finding->file_trouble)
            groups_add(&files, finding->file_trouble, item->module);
        if (finding->server_trouble)
            groups_add(&downloads, finding->server_trouble, binary->wanted.pdb_name);
        if (finding->cache_trouble)
            groups_add(&caches, finding->cache_trouble, item->module);
        if (finding->kind == FOUND_EXPORTS)
            groups_add(&guesses,
                       "they are the nearest entries of an export table; only a PDB tells for sure",
                       item->module);
    }
    warn_of_groups(&files, "no symbols for", warnings);
    warn_of_groups(&downloads, "could not download", warnings);
    warn_of_groups(&caches, "could not cache the symbols of", warnings);
    warn_of_groups(&guesses, "names are guesses in", warnings);
    note_absent(binaries, document, query, warnings);
}
