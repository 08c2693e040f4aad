#include "symbols/pdb/pdb_lines.h"

#include "base/intern.h"
#include "symbols/pdb/inline_sites.h"
#include "symbols/pdb/inlinees.h"
#include "symbols/pdb/line_table.h"
#include "symbols/pdb/records.h"

enum {
    STREAM_NAMES_AT = 28,
    NAMES_HEADER_SIZE = 12,
    PATH_LIMIT = 4096,
    FILE_ENTRY_LIMIT = 6 + 255
};

struct pdb_module {
    struct msf_span symbols, subsections;
    bool is_read;
    struct line_table table;
};

struct pdb_lines {
    struct msf *msf;
    ARRAY(struct pdb_module) modules;
    struct map module_by_stream;

    ARRAY(struct inline_sites) sites;
    struct map sites_by_record;
    struct inlinees inlinees;

    struct msf_span names; /* of files; its stream is 0 until it has been looked for */
    struct intern paths;
    ARRAY(struct source_file *) files; /* NULL for one that is damaged */
    struct map file_by_entry;
    struct arena arena;

    struct location chain[1 + INLINE_DEPTH_LIMIT]; /* outermost first */
    struct error *error; /* of the call that is running */
    bool met_damage;
};

struct pdb_lines *pdb_lines_new(struct msf *msf)
{
    struct pdb_lines *lines = allocate(1, sizeof *lines);
    lines->msf = msf;
    return lines;
}

void pdb_lines_add_module(struct pdb_lines *lines, struct msf_span symbols,
                          struct msf_span subsections)
{
    map_put(&lines->module_by_stream, symbols.stream, (uint32_t)lines->modules.count);
    ARRAY_PUSH(lines->modules, (struct pdb_module){ symbols, subsections, .is_read = false });
}

void pdb_lines_free(struct pdb_lines *lines)
{
    if (!lines)
        return;
    for (size_t i = 0; i < lines->modules.count; i++)
        line_table_free(&lines->modules.items[i].table);
    for (size_t i = 0; i < lines->sites.count; i++)
        ARRAY_FREE(lines->sites.items[i].ranges);
    ARRAY_FREE(lines->modules);
    ARRAY_FREE(lines->sites);
    ARRAY_FREE(lines->files);
    map_free(&lines->module_by_stream);
    map_free(&lines->sites_by_record);
    map_free(&lines->file_by_entry);
    inlinees_free(&lines->inlinees);
    intern_free(&lines->paths);
    arena_free(&lines->arena);
    msf_close(lines->msf);
    free(lines);
}

static uint32_t take_u32(struct msf *msf, struct msf_span *span)
{
    struct cursor c = msf_read(msf, *span, 4);
    span->start += 4;
    return cursor_u32(&c);
}

/* The information stream lists other streams by name: their names, then a hash table. */
static struct msf_span find_named_stream(struct msf *msf, const char *name)
{
    struct msf_span table = msf_after(msf_whole(msf, STREAM_INFO), STREAM_NAMES_AT);
    uint32_t names_size = take_u32(msf, &table);
    struct msf_span names = table;

    table.start += names_size;
    uint32_t count = take_u32(msf, &table);
    table.start += 4;
    for (int bit_set = 0; bit_set < 2; bit_set++) {
        uint64_t words = take_u32(msf, &table);
        table.start += words * 4;
    }
    for (; count > 0 && table.start < table.end; count--) {
        uint32_t offset = take_u32(msf, &table), stream = take_u32(msf, &table);
        struct cursor c = msf_read(msf, msf_after(names, offset), strlen(name) + 1);
        if (stream != 0 && bytes_are(cursor_text8(&c), name))
            return msf_whole(msf, stream);
    }
    return msf_whole(msf, NO_STREAM);
}

static struct source_file *read_file(struct pdb_lines *lines, struct msf_span entry)
{
    static const enum checksum_kind kinds[] = { CHECKSUM_NONE, CHECKSUM_MD5, CHECKSUM_SHA1,
                                                CHECKSUM_SHA256 };
    struct source_file *file = arena_allocate(&lines->arena, 1, sizeof *file);
    struct cursor c = msf_read(lines->msf, entry, FILE_ENTRY_LIMIT);
    uint32_t name = cursor_u32(&c);
    uint8_t size = cursor_u8(&c), kind = cursor_u8(&c);
    struct bytes checksum = cursor_take(&c, size);

    file->checksum_kind = kind < COUNT_OF(kinds) ? kinds[kind] : CHECKSUM_NONE;
    file->checksum = bytes_of(arena_copy(&lines->arena, checksum), checksum.size);
    if (lines->names.stream == 0)
        lines->names = msf_after(find_named_stream(lines->msf, "/names"), NAMES_HEADER_SIZE);
    struct cursor text = msf_read(lines->msf, msf_after(lines->names, name), PATH_LIMIT);
    file->path =
        intern_text(&lines->paths, intern_add_repaired(&lines->paths, cursor_text8(&text)));
    if (cursor_ok(&c) && cursor_ok(&text))
        return file;
    lines->met_damage = !FAIL(lines->error, ERROR_INPUT, "damaged in its names of source files");
    return NULL;
}

static void set_line(struct pdb_lines *lines, const struct pdb_module *module,
                     struct table_line line, struct location *location)
{
    if (line.line == 0 || line.line > INT32_MAX)
        return;
    uint32_t index =
        map_get_or_put(&lines->file_by_entry, key_of_pair(module->symbols.stream, line.file),
                       (uint32_t)lines->files.count);
    if (index == lines->files.count) {
        struct source_file *file = read_file(lines, msf_after(module->table.files, line.file));
        ARRAY_PUSH(lines->files, file);
    }
    location->file = lines->files.items[index];
    location->line = location->file ? line.line : 0;
}

static struct msf_span records_from(const struct pdb_module *module,
                                    const struct function *function)
{
    return (struct msf_span){ function->stream, function->record, module->symbols.end };
}

/* Lines go by section and offset, which only the function's record has. */
static struct table_line outer_line(struct pdb_lines *lines, struct pdb_module *module,
                                    const struct function *function, uint32_t offset)
{
    if (!module->is_read)
        lines->met_damage |=
            !line_table_read(&module->table, lines->msf, module->subsections, lines->error);
    module->is_read = true;

    struct msf_span records = records_from(module, function);
    struct cursor c = msf_next_record(lines->msf, &records);
    bool is_cold = cursor_u16(&c) == SYMBOL_SEPARATED_CODE;
    cursor_skip(&c, is_cold ? 8 : 12);
    if (offset >= cursor_u32(&c))
        return (struct table_line){ 0 };
    cursor_skip(&c, is_cold ? 4 : 12);
    uint32_t start = cursor_u32(&c);
    cursor_skip(&c, is_cold ? 4 : 0);
    return line_table_find(&module->table, cursor_u16(&c), start + offset, function->twin);
}

static struct table_line inlined_line(const struct pdb_module *module,
                                      const struct inline_range *range)
{
    struct table_line start = line_table_inlinee(&module->table, range->inlinee);
    return (struct table_line){ range->file == NONE ? start.file : range->file,
                                start.line ? start.line + range->line : 0 };
}

static const struct inline_sites *sites_of(struct pdb_lines *lines, const struct pdb_module *module,
                                           const struct function *function)
{
    uint32_t index =
        map_get_or_put(&lines->sites_by_record, key_of_pair(function->stream, function->record),
                       (uint32_t)lines->sites.count);
    if (index == lines->sites.count) {
        ARRAY_EXTEND(lines->sites, (size_t)index + 1);
        lines->met_damage |= !inline_sites_read(&lines->sites.items[index], lines->msf,
                                                records_from(module, function), lines->error);
    }
    return &lines->sites.items[index];
}

/* Returns the innermost link. A function that the PDB does not name counts as its caller. */
static struct location *add_inlined(struct pdb_lines *lines, const struct pdb_module *module,
                                    uint32_t offset, enum location_detail detail)
{
    struct location *link = lines->chain;
    const struct inline_sites *sites = sites_of(lines, module, link->function);
    const struct inline_range *range = inline_sites_find(sites, 0, offset);

    for (; range && link < &lines->chain[INLINE_DEPTH_LIMIT]; link++) {
        const struct function *inlinee =
            inlinees_find(&lines->inlinees, lines->msf, range->inlinee);
        if (!inlinee)
            break;
        link[1] = (struct location){ .function = inlinee, .inlined_into = link };
        if (detail == LOCATE_LINES)
            set_line(lines, module, inlined_line(module, range), &link[1]);
        range = inline_sites_find(sites, range->site, offset);
    }
    return link;
}

bool pdb_lines_locate(struct pdb_lines *lines, uint32_t offset, enum location_detail detail,
                      struct location *location, struct error *error)
{
    const struct function *function = location->function;
    uint32_t index = function->record ? map_get(&lines->module_by_stream, function->stream) : NONE;
    if (index == NONE || detail == LOCATE_FUNCTION)
        return true;
    struct pdb_module *module = &lines->modules.items[index];

    lines->error = error;
    lines->met_damage = false;
    if (detail == LOCATE_LINES)
        set_line(lines, module, outer_line(lines, module, function, offset), location);
    if (function->has_inlined_code) {
        lines->chain[0] = *location;
        *location = *add_inlined(lines, module, offset, detail);
    }
    return !lines->met_damage;
}
