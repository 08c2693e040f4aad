#include "query/naming/naming.h"

#include "base/number.h"
#include "base/text.h"
#include "query/naming/managed_lines.h"
#include "query/naming/native_frames.h"

#include <inttypes.h>

/* The first functions weigh the binaries that native frames lie in, and look for their symbols. */

struct weighed_binary {
    uint32_t id;
    const char *module; /* as its frames call it; NULL while no frame has been counted */
    double self, total;
};

/*
 * The list is indexed by id until binaries_search(), which leaves the counted ones, heaviest first.
 */
struct binaries {
    ARRAY(struct weighed_binary) list;
};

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

struct symbols *naming_symbols(struct document *document, const struct query *query)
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

/* Returns NONE for a frame that is not native, or has no address in a known image. */
static uint32_t binary_of_frame(struct document *document, const struct frame *frame)
{
    if (frame->kind != FRAME_NATIVE || frame->image == 0)
        return NONE;
    return symbols_binary_of_image(document->symbols, frame->image - 1);
}

/* Returns the entry to add weight to, valid until the next call. */
static struct weighed_binary *binaries_count(struct binaries *binaries, uint32_t id,
                                             const char *module)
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

/*
 * Sorts the list, and looks for each binary's symbols unless the query forbids it. False when
 * cancelled.
 */
static bool binaries_search(struct binaries *binaries, struct document *document,
                            const struct query *query, struct progress *progress,
                            struct error *error)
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

/* Returns why the binary's PDB was not read. */
static const char *binary_missing_reason(const struct document *document, const struct query *query,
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

/* Returns what to do about a PDB that was found nowhere. */
static const char *binaries_advice(const struct query *query)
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
        const struct found_symbols *finding = &binary->finding;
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

/* Tells what went wrong in the search, and which names are guesses. */
static void binaries_warn(const struct binaries *binaries, const struct document *document,
                          const struct query *query, struct warnings *warnings)
{
    if (query->shape.no_symbols || binaries->list.count == 0)
        return;
    warnings_add_all(warnings, symbols_path_warnings(document->symbols));
    struct groups files = { 0 }, downloads = { 0 }, caches = { 0 }, guesses = { 0 };
    for (size_t i = 0; i < binaries->list.count; i++) {
        const struct weighed_binary *item = &binaries->list.items[i];
        const struct binary *binary = symbols_binary(document->symbols, item->id);
        const struct found_symbols *finding = &binary->finding;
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

/* The next functions give native frames their names. */

struct naming {
    struct document *document;
    bool uses_symbols, shows_addresses, shows_arguments, shows_lines, is_tidy;
    struct frames *made;
    struct native_frames native;
    bool has_inlined, is_in_waker; /* the second is said of the chain that was found last */
    struct buffer text;
};

/* Reads now what the frames will need of their PDBs, so that any damage can be told. */
static void read_details(struct naming *naming, const struct query *query, const double *weights)
{
    const struct frames *frames = &naming->document->trace.frames;
    bool shows_inlined = naming->is_tidy && !query->shape.no_inlined;

    if (!naming->uses_symbols || !(shows_inlined || naming->shows_lines) ||
        !symbols_have_lines(naming->native.symbols))
        return;
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        if (frames_kind(frames, id) != FRAME_NATIVE || (weights && weights[id] == 0))
            continue;
        struct frame frame = frames_get(frames, id);
        native_frames_inlined(&naming->native, &frame);
        naming->has_inlined |= shows_inlined && naming->native.chain.count > 0;
    }
}

static void warn_of_damaged_lines(const struct binaries *binaries, const struct symbols *symbols,
                                  struct warnings *warnings)
{
    for (size_t i = 0; i < binaries->list.count; i++) {
        const char *trouble = symbols_line_trouble(symbols, binaries->list.items[i].id);
        if (trouble)
            warn(warnings, WARNING_PLAIN, "some lines or inlined functions of %s are missing: %s",
                 binaries->list.items[i].module, trouble);
    }
}

struct naming *naming_new(struct document *document, const struct query *query,
                          const double *weights, struct warnings *warnings,
                          struct progress *progress, struct error *error)
{
    struct symbols *symbols = naming_symbols(document, query);
    const struct frames *frames = &document->trace.frames;
    struct binaries needed = { 0 };
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        if (frames_kind(frames, id) != FRAME_NATIVE || (weights && weights[id] == 0))
            continue;
        struct frame frame = frames_get(frames, id);
        uint32_t binary = binary_of_frame(document, &frame);
        if (binary != NONE)
            binaries_count(&needed, binary, frame.module)->total += weights ? weights[id] : 1;
    }

    struct naming *naming = NULL;
    bool has_managed_lines = query->selection.source.with_lines && !query->shape.no_symbols;
    if (binaries_search(&needed, document, query, progress, error) &&
        (!has_managed_lines ||
         managed_lines_search(document, weights, warnings, progress, error))) {
        binaries_warn(&needed, document, query, warnings);
        naming = allocate(1, sizeof *naming);
        naming->document = document;
        naming->uses_symbols = !query->shape.no_symbols;
        naming->shows_addresses = query->shape.addresses;
        naming->shows_arguments = query->shape.arguments;
        naming->shows_lines = query->selection.source.with_lines;
        naming->is_tidy = !query->shape.verbatim;
        naming->made = symbols_frames(symbols);
        naming->native =
            (struct native_frames){ .symbols = symbols, .has_lines = naming->shows_lines };
        read_details(naming, query, weights);
        warn_of_damaged_lines(&needed, symbols, warnings);
    }
    ARRAY_FREE(needed.list);
    return naming;
}

void naming_free(struct naming *naming)
{
    if (!naming)
        return;
    native_frames_free(&naming->native);
    buffer_free(&naming->text);
    free(naming);
}

/* Returns the id in `made` of the frame "module!0xADDRESS". */
static uint32_t address_frame(struct naming *naming, struct frame frame)
{
    const char *module = *frame.module ? frame.module : "?";
    struct arena arena = { 0 };

    frame.name = arena_format(&arena, "%s!0x%" PRIx64, module, (uint64_t)frame.id);
    frame.stem = arena_format(&arena, "%s!?", module);
    uint32_t id = frames_add(naming->made, &frame);
    arena_free(&arena);
    return id;
}

static struct frame made_frame(struct naming *naming, uint32_t id, bool is_waker)
{
    if (is_waker)
        id = frames_add_waker(naming->made, frames_get(naming->made, id));
    return frames_get(naming->made, id);
}

static struct frame name_native(struct naming *naming, struct frame frame)
{
    uint32_t named = naming->uses_symbols ? native_frames_called(&naming->native, &frame) : NONE;

    frame.is_return_address = false;
    frame.image = 0;
    if (named == NONE && naming->shows_addresses && frame.id != 0)
        named = address_frame(naming, frame);
    if (named == NONE) {
        frame.id = 0;
        return frame;
    }
    return made_frame(naming, named, frame.is_waker);
}

bool naming_has_inlined(const struct naming *naming)
{
    return naming->has_inlined;
}

size_t naming_find_inlined(struct naming *naming, uint32_t id)
{
    const struct frames *frames = &naming->document->trace.frames;

    if (!naming->has_inlined || frames_kind(frames, id) != FRAME_NATIVE)
        return 0;
    struct frame frame = frames_get(frames, id);
    naming->is_in_waker = frame.is_waker;
    native_frames_inlined(&naming->native, &frame);
    return naming->native.chain.count;
}

struct frame naming_inlined(struct naming *naming, size_t index)
{
    return made_frame(naming, naming->native.chain.items[index], naming->is_in_waker);
}

static struct frame show_arguments(struct naming *naming, struct frame frame)
{
    /* The two names of an activity differ in a field at their end, which a diff goes by too. */
    if (frame.marker == MARKER_ACTIVITY) {
        buffer_truncate(&naming->text, 0);
        buffer_format(&naming->text, "%s(%s", frame.stem,
                      frame.with_arguments + strlen(frame.name));
        frame.stem = buffer_text(&naming->text);
        frame = frames_get(naming->made, frames_add(naming->made, &frame));
    }
    frame.name = frame.with_arguments;
    frame.with_arguments = "";
    return frame;
}

struct frame naming_frame(struct naming *naming, uint32_t id)
{
    struct frame frame = frames_get(&naming->document->trace.frames, id);

    if (!naming->shows_lines) {
        frame.file = "";
        frame.line = 0;
    }
    if (naming->shows_lines && frame_is_in_assembly(&frame))
        return naming->uses_symbols ? managed_lines_locate(naming->document, frame) : frame;
    if (frame.kind == FRAME_NATIVE)
        return name_native(naming, frame);
    if (naming->shows_arguments && *frame.with_arguments)
        return show_arguments(naming, frame);
    return naming->is_tidy && frame.marker == MARKER_UNRECORDED ? marker_frame(MARKER_NO_STACK)
                                                                : frame;
}

/* The next functions list the modules that lack names, and look for one's symbols on request. */

/* A stack, as a node of the tree of all stacks. */
struct node {
    double total;
    uint32_t first_callee, next_sibling, binary;
    bool is_sampled;
};

/* The last node stands for the empty stack. */
static struct node *link_stacks(const struct source *source)
{
    uint32_t root = stacks_count(&source->stacks);
    struct node *nodes = allocate((size_t)root + 1, sizeof *nodes);
    for (size_t i = 0; i <= root; i++)
        nodes[i] = (struct node){ .first_callee = NONE, .next_sibling = NONE, .binary = NONE };
    for (size_t i = 0; i < source->samples.count; i++) {
        struct node *node = &nodes[MIN(source->samples.items[i].stack, root)];
        node->total += source->samples.items[i].weight;
        node->is_sampled = true;
    }
    return nodes;
}

/*
 * Links each node to its caller and sums the totals. A node's own weight is its binary's self
 * weight.
 */
static void sum_stacks(struct document *document, const struct source *source, struct node *nodes,
                       struct binaries *binaries)
{
    uint32_t root = stacks_count(&source->stacks);
    double *callees = allocate((size_t)root + 1, sizeof *callees);
    for (uint32_t id = root; id-- > 0;) {
        struct node *node = &nodes[id];
        if (!node->is_sampled)
            continue;
        struct stack stack = stacks_get(&source->stacks, id);
        struct frame frame = frames_get(&document->trace.frames, stack.frame);
        node->binary = binary_of_frame(document, &frame);
        if (node->binary != NONE)
            binaries_count(binaries, node->binary, frame.module)->self += node->total;
        node->total += callees[id];

        uint32_t caller = MIN(stack.caller, root);
        callees[caller] += node->total;
        nodes[caller].is_sampled = true;
        node->next_sibling = nodes[caller].first_callee;
        nodes[caller].first_callee = id;
    }
    free(callees);
}

/* Walks the tree, and gives a binary the total of each node that has no caller in it. */
static void count_totals(const struct source *source, const struct node *nodes,
                         struct binaries *binaries)
{
    uint32_t *open_frames = allocate(binaries->list.count, sizeof *open_frames);
    for (uint32_t id = nodes[stacks_count(&source->stacks)].first_callee; id != NONE;) {
        uint32_t binary = nodes[id].binary, next = nodes[id].first_callee;
        if (binary != NONE && open_frames[binary]++ == 0)
            binaries->list.items[binary].total += nodes[id].total;
        for (; next == NONE && id != NONE; id = stacks_get(&source->stacks, id).caller) {
            if (nodes[id].binary != NONE)
                open_frames[nodes[id].binary]--;
            next = nodes[id].next_sibling;
        }
        id = next;
    }
    free(open_frames);
}

static struct unnamed_module describe(const struct document *document, const struct query *query,
                                      const struct weighed_binary *item, struct arena *arena)
{
    const struct binary *binary = symbols_binary(document->symbols, item->id);
    bool is_guessed = binary->finding.kind == FOUND_EXPORTS && !query->shape.no_symbols;
    char key[PDB_KEY_SIZE];
    pdb_key(&binary->wanted.pdb, key);
    return (struct unnamed_module){
        .module = item->module,
        .path = document->trace.images.items[binary->first_image].path,
        .pdb = binary->wanted.pdb_name,
        .key = binary->wanted.pdb_name ? arena_text(arena, key) : NULL,
        .reason = arena_format(arena, "%s%s", binary_missing_reason(document, query, item->id),
                               is_guessed ? "; names are guessed from exports" : ""),
        .self = item->self,
        .total = item->total,
    };
}

bool naming_list_unnamed(struct document *document, const struct query *query,
                         const struct source *source, struct arena *arena,
                         struct unnamed_modules *list, struct progress *progress,
                         struct error *error)
{
    *list = (struct unnamed_modules){ 0 };
    if (document->trace.images.count == 0)
        return true;
    const struct symbols *symbols = naming_symbols(document, query);
    struct binaries binaries = { 0 };
    struct node *nodes = link_stacks(source);
    sum_stacks(document, source, nodes, &binaries);
    count_totals(source, nodes, &binaries);
    free(nodes);

    bool ok = binaries_search(&binaries, document, query, progress, error);
    list->items = arena_allocate(arena, binaries.list.count, sizeof *list->items);
    for (size_t i = 0; ok && i < binaries.list.count; i++) {
        const struct weighed_binary *item = &binaries.list.items[i];
        if (query->shape.no_symbols || symbols_binary(symbols, item->id)->finding.kind != FOUND_PDB)
            list->items[list->count++] = describe(document, query, item, arena);
    }
    ARRAY_FREE(binaries.list);
    return ok;
}

static void tell_outcome(const struct document *document, const struct query *query, uint32_t id,
                         struct buffer *outcome)
{
    const struct binary *binary = symbols_binary(document->symbols, id);
    const struct found_symbols *finding = &binary->finding;
    if (finding->kind == FOUND_PDB) {
        buffer_format(outcome, "names read from %s", finding->origin);
        return;
    }
    if (finding->kind == FOUND_EXPORTS)
        buffer_add_text(outcome, "names guessed from exports; ");
    if (binary->wanted.pdb_name)
        buffer_format(outcome, "%s: ", binary->wanted.pdb_name);
    buffer_add_text(outcome, binary_missing_reason(document, query, id));
    if (binary->wanted.pdb_name && !finding->file_trouble && !finding->server_trouble)
        buffer_format(outcome, "; %s", binaries_advice(query));
}

/* A module can be several binaries, such as the 32-bit and the 64-bit ntdll. */
static void count_module(struct document *document, const char *module, struct binaries *binaries)
{
    const struct frames *frames = &document->trace.frames;
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        uint32_t binary = binary_of_frame(document, &frame);
        if (binary != NONE && compare_any_case(frame.module, module) == 0)
            binaries_count(binaries, binary, frame.module)->total++;
    }
}

bool naming_look_up_module(struct document *document, const struct query *query, const char *module,
                           struct buffer *outcome, struct progress *progress, struct error *error)
{
    if (query->shape.no_symbols) {
        buffer_add_text(outcome, "symbols are not looked up under --no-symbols");
        return true;
    }
    struct symbols *symbols = naming_symbols(document, query);
    struct binaries binaries = { 0 };
    count_module(document, module, &binaries);
    for (size_t i = 0; i < binaries.list.count; i++)
        if (binaries.list.items[i].module)
            symbols_retry(symbols, binaries.list.items[i].id);

    bool ok = binaries_search(&binaries, document, query, progress, error);
    if (ok && binaries.list.count == 0)
        buffer_format(outcome, "%s has no native addresses to look up",
                      frame_has_module(&(struct frame){ .module = module }) ? module
                                                                            : "this frame");
    for (size_t i = 0; ok && i < binaries.list.count; i++) {
        buffer_format(outcome, "%s%s: ", i ? ". Another " : "", module);
        tell_outcome(document, query, binaries.list.items[i].id, outcome);
    }
    ARRAY_FREE(binaries.list);
    return ok;
}
