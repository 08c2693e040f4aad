#include "query/naming/managed_lines.h"

#include "symbols/symbols.h"

static uint32_t binary_of(struct document *document, const struct frame *frame)
{
    return symbols_binary_of_assembly(document->symbols,
                                      &document->trace.assemblies.items[frame->image - 1]);
}

static uint32_t token_of(const struct frame *frame)
{
    return (uint32_t)((uint64_t)frame->id >> 32);
}

static uint32_t il_offset_of(const struct frame *frame)
{
    return (uint32_t)frame->id;
}

static bool has_il_offset(const struct frame *frame)
{
    return il_offset_of(frame) <= INT32_MAX;
}

static bool locate(struct document *document, uint32_t binary, const struct frame *frame,
                   struct location *location)
{
    return has_il_offset(frame) && symbols_locate_il(document->symbols, binary, token_of(frame),
                                                     il_offset_of(frame), location);
}

/* Returns what is wrong with the PDB that was found or tried; NULL if nothing is. */
static const char *trouble_of(const struct symbols *symbols, uint32_t binary)
{
    const struct found_symbols *found = &symbols_binary(symbols, binary)->finding;

    if (found->kind == FOUND_PDB)
        return symbols_line_trouble(symbols, binary);
    return found->file_trouble ? found->file_trouble : found->server_trouble;
}

/* What a search needs of each assembly. */
struct use {
    const char *module; /* NULL while no frame needs it */
    uint32_t binary;
};

bool managed_lines_search(struct document *document, const double *weights,
                          struct warnings *warnings, struct progress *progress, struct error *error)
{
    const struct trace *trace = &document->trace;
    struct use *uses = allocate(trace->assemblies.count, sizeof *uses);
    struct location unused;
    bool ok = true;

    for (uint32_t id = 0; ok && id < frames_count(&trace->frames); id++) {
        struct frame frame = frames_get(&trace->frames, id);
        if (!frame_is_in_assembly(&frame) || !has_il_offset(&frame) ||
            (weights && weights[id] == 0))
            continue;
        struct use *use = &uses[frame.image - 1];
        if (!use->module) {
            *use = (struct use){ frame.module, binary_of(document, &frame) };
            ok = symbols_search(document->symbols, use->binary, progress, error);
        }
        /* Damage to a method's lines shows only when they are read. */
        locate(document, use->binary, &frame, &unused);
    }
    for (size_t i = 0; ok && i < trace->assemblies.count; i++) {
        const char *trouble = uses[i].module ? trouble_of(document->symbols, uses[i].binary) : NULL;
        if (trouble)
            warn(warnings, WARNING_PLAIN, "no lines for %s: %s", uses[i].module, trouble);
    }
    free(uses);
    return ok;
}

struct frame managed_lines_locate(struct document *document, struct frame frame)
{
    struct location location;

    if (!has_il_offset(&frame) || !locate(document, binary_of(document, &frame), &frame, &location))
        return frame;
    frame.image = 0;
    frame.id = 0;
    frame.file = intern_copy(&document->trace.strings, location.file->path);
    frame.line = location.line;
    return frame;
}

struct frame managed_lines_locate_start(struct document *document, struct frame frame)
{
    frame.id = il_position(token_of(&frame), 0);
    return managed_lines_locate(document, frame);
}

static const char *explain_pdb(struct document *document, const struct frame *frame,
                               struct arena *arena)
{
    uint32_t id = binary_of(document, frame);
    const struct binary *binary = symbols_binary(document->symbols, id);

    if (trouble_of(document->symbols, id))
        return arena_text(arena, trouble_of(document->symbols, id));
    if (binary->finding.kind == FOUND_PDB)
        return il_offset_of(frame) == IL_UNKNOWN
                   ? "the JIT gives none to range checks and much inlined code; DOTNET_JitNoInline=1 stops inlining"
                   : "the compiler wrote this method, so its PDB has no lines for it";
    if (!binary->wanted.pdb_name)
        return "the trace names no PDB for it; build it with DebugType portable or embedded";
    return arena_format(arena,
                        "%s is not beside the assembly or the trace, nor on the symbol path; name "
                        "its folder with --symbols",
                        binary->wanted.pdb_name);
}

const char *managed_lines_explain(struct document *document, const struct query *query,
                                  const struct frame *frame, struct arena *arena)
{
    if (query->shape.no_symbols)
        return "PDBs are not read under --no-symbols";
    if (il_offset_of(frame) == IL_PRECOMPILED)
        return "precompiled code has no map to its lines; record with DOTNET_ReadyToRun=0";
    if (il_offset_of(frame) == IL_UNMAPPED)
        return "the trace lacks the runtime's maps of its code; let the recording end with its "
               "rundown, or add the keyword 0x20000 at level 5 to the runtime's provider";
    return explain_pdb(document, frame, arena);
}
