#include "symbols/pdb/pdb.h"

#include "base/map.h"
#include "symbols/pdb/records.h"
#include "symbols/pe/section.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { DBI_HEADER_SIZE = 64, MODULE_ENTRY_LIMIT = 16 * 1024, PAGE = 0x1000 };
enum { SLOT_OMAP_TO_SOURCE = 3, SLOT_SECTIONS = 5, SLOT_ORIGINAL_SECTIONS = 10 };
enum { PUBLIC_IS_CODE = 1, PUBLIC_IS_FUNCTION = 2 };

/* A piece of a function that the compiler moved away from the rest because it seldom runs. */
struct cold_part {
    uint64_t start, end, parent;
    struct msf_span record;
};

struct pdb {
    struct msf *msf;
    uint32_t age, public_stream;
    enum decoration decoration;
    struct msf_span module_list, section_map, debug_header;
    ARRAY(struct section) sections;
    ARRAY(struct cold_part) cold_parts;

    bool is_managed; /* methods are wanted, and no native code */
    struct functions *functions;
    struct pdb_lines *lines; /* it owns `msf` */
    bool has_lines;
    size_t open_procedure; /* 1 + the index of the one that inline sites belong to, or 0 */
    uint64_t bytes_read;
    struct progress *progress;
    struct error *error;
};

const char *pdb_key(const struct pdb_identity *identity, char key[PDB_KEY_SIZE])
{
    char guid[GUID_TEXT_SIZE];
    size_t length = 0;
    for (const char *digit = guid_format(&identity->guid, guid); *digit; digit++)
        if (*digit != '-')
            key[length++] = (char)toupper((unsigned char)*digit);
    snprintf(key + length, PDB_KEY_SIZE - length, "%" PRIX32, identity->age);
    return key;
}

static bool damaged(struct pdb *pdb, const char *part)
{
    return FAIL(pdb->error, ERROR_INPUT, "damaged in its %s", part);
}

static struct msf_span span_after(struct msf_span before, uint64_t gap, uint32_t size)
{
    return (struct msf_span){ before.stream, before.end + gap, before.end + gap + size };
}

static bool read_dbi_header(struct pdb *pdb)
{
    struct msf_span header = { STREAM_DBI, 0, DBI_HEADER_SIZE };
    struct cursor c = msf_read(pdb->msf, header, DBI_HEADER_SIZE);
    uint32_t signature = cursor_u32(&c);
    cursor_seek(&c, 8);
    pdb->age = cursor_u32(&c);
    cursor_seek(&c, 20);
    pdb->public_stream = cursor_u16(&c);
    cursor_seek(&c, 24);
    pdb->module_list = span_after(header, 0, cursor_u32(&c));
    uint32_t contributions = cursor_u32(&c);
    pdb->section_map = span_after(pdb->module_list, contributions, cursor_u32(&c));
    uint32_t source_files = cursor_u32(&c), type_servers = cursor_u32(&c);
    cursor_skip(&c, 4);
    /* The last two parts lie in the opposite order to their sizes. */
    uint32_t debug_header = cursor_u32(&c), edit_and_continue = cursor_u32(&c);
    uint64_t gap = (uint64_t)source_files + type_servers + edit_and_continue;
    pdb->debug_header = span_after(pdb->section_map, gap, debug_header);
    cursor_skip(&c, 2);
    pdb->decoration = cursor_u16(&c) == MACHINE_X86 ? DECORATION_LINKER_X86 : DECORATION_LINKER;

    bool fits = pdb->debug_header.end <= msf_whole(pdb->msf, STREAM_DBI).end;
    return (cursor_ok(&c) && signature == UINT32_MAX && fits) || damaged(pdb, "DBI stream");
}

static bool check_identity(struct pdb *pdb, const struct pdb_identity *wanted)
{
    struct cursor c = msf_read(pdb->msf, msf_after(msf_whole(pdb->msf, STREAM_INFO), 8), 20);
    struct pdb_identity found = { .age = cursor_u32(&c) };
    found.guid = cursor_guid(&c);
    if (!cursor_ok(&c))
        return damaged(pdb, "information stream");
    /* Tools that edit a PDB raise the age in that stream; the DBI keeps the linker's. */
    if (pdb->age != 0)
        found.age = pdb->age;
    if (guid_equal(&found.guid, &wanted->guid) && found.age == wanted->age)
        return true;
    char found_key[PDB_KEY_SIZE], wanted_key[PDB_KEY_SIZE];
    return FAIL(pdb->error, ERROR_INPUT,
                "for another build: its GUID and age, %s, do not match the trace's %s",
                pdb_key(&found, found_key), pdb_key(wanted, wanted_key));
}

static struct msf_span debug_stream(struct pdb *pdb, unsigned slot)
{
    struct msf_span entry = pdb->debug_header;
    entry.start += slot * 2U;
    struct cursor c = msf_read(pdb->msf, entry, 2);
    uint16_t stream = cursor_u16(&c);
    return msf_whole(pdb->msf, cursor_ok(&c) ? stream : NO_STREAM);
}

/* NGEN writes no section headers. Its sections follow one another, each on a new page. */
static bool place_sections_by_size(struct pdb *pdb)
{
    struct cursor c = msf_read(pdb->msf, pdb->section_map, MSF_READ_LIMIT);
    if (cursor_left(&c) == 0)
        return true;
    unsigned count = cursor_u16(&c);
    cursor_skip(&c, 2);
    for (uint64_t start = PAGE; count > 0 && cursor_ok(&c); count--) {
        cursor_skip(&c, 16);
        uint64_t end = start + cursor_u32(&c);
        ARRAY_PUSH(pdb->sections, (struct section){ .start = start, .end = end });
        start = (end + PAGE - 1) / PAGE * PAGE;
    }
    return cursor_ok(&c) || damaged(pdb, "section map");
}

static bool read_sections(struct pdb *pdb)
{
    struct msf_span headers = debug_stream(pdb, SLOT_ORIGINAL_SECTIONS);
    if (headers.end == 0)
        headers = debug_stream(pdb, SLOT_SECTIONS);
    if (headers.end == 0)
        return place_sections_by_size(pdb);
    for (; headers.start < headers.end; headers.start += SECTION_HEADER_SIZE) {
        struct cursor c = msf_read(pdb->msf, headers, SECTION_HEADER_SIZE);
        ARRAY_PUSH(pdb->sections, section_read(&c));
        if (!cursor_ok(&c))
            return damaged(pdb, "section headers");
    }
    return true;
}

static bool read_moves(struct pdb *pdb)
{
    struct msf_span omap = debug_stream(pdb, SLOT_OMAP_TO_SOURCE);
    for (; omap.start < omap.end; omap.start += 8) {
        struct cursor c = msf_read(pdb->msf, omap, 8);
        uint32_t from = cursor_u32(&c), to = cursor_u32(&c);
        if (!cursor_ok(&c))
            return damaged(pdb, "table of moved code");
        ARRAY_PUSH(pdb->functions->moves, (struct moved_code){ from, to });
    }
    return true;
}

/* Sections count from 1. One that does not exist lies where no function is kept. */
static struct section section_numbered(const struct pdb *pdb, uint16_t number)
{
    if (number == 0 || number > pdb->sections.count)
        return (struct section){ .start = UINT32_MAX, .end = UINT32_MAX };
    return pdb->sections.items[number - 1];
}

static void read_public(struct pdb *pdb, struct cursor *c)
{
    uint32_t flags = cursor_u32(c), offset = cursor_u32(c);
    struct section section = section_numbered(pdb, cursor_u16(c));
    struct bytes name = cursor_text8(c);
    if (flags & (PUBLIC_IS_CODE | PUBLIC_IS_FUNCTION))
        functions_add_label(pdb->functions, section.start + offset, section.end, name,
                            pdb->decoration);
}

static void add_procedure(struct pdb *pdb, struct msf_span record, uint64_t start, uint32_t size,
                          struct bytes name)
{
    struct functions *functions = pdb->functions;
    size_t before = functions->procedures.count;
    /* Assembly code and some of the compiler's own helpers have only a linker's name. */
    enum decoration decoration = bytes_start_with(name, "?") ? DECORATION_LINKER : DECORATION_NONE;

    functions_add_procedure(functions, start, start + size, name, decoration);
    pdb->open_procedure = functions->procedures.count > before ? before + 1 : 0;
    if (pdb->open_procedure) {
        ARRAY_LAST(functions->procedures).stream = (uint16_t)record.stream;
        ARRAY_LAST(functions->procedures).record = (uint32_t)record.start;
    }
}

static void read_method(struct pdb *pdb, struct msf_span record, struct cursor *c)
{
    cursor_skip(c, 24);
    add_procedure(pdb, record, cursor_u32(c), 1, bytes_of_text("method"));
}

static void read_procedure(struct pdb *pdb, struct msf_span record, struct cursor *c)
{
    cursor_skip(c, 12);
    uint32_t size = cursor_u32(c);
    cursor_skip(c, 12);
    uint64_t start = cursor_u32(c);
    start += section_numbered(pdb, cursor_u16(c)).start;
    cursor_skip(c, 1);
    add_procedure(pdb, record, start, size, cursor_text8(c));
}

static void read_thunk(struct pdb *pdb, struct cursor *c)
{
    cursor_skip(c, 12);
    uint64_t start = cursor_u32(c);
    start += section_numbered(pdb, cursor_u16(c)).start;
    uint16_t size = cursor_u16(c);
    cursor_skip(c, 1);
    functions_add_procedure(pdb->functions, start, start + size, cursor_text8(c),
                            DECORATION_LINKER);
}

static void read_separated_code(struct pdb *pdb, struct msf_span record, struct cursor *c)
{
    cursor_skip(c, 8);
    uint32_t size = cursor_u32(c);
    cursor_skip(c, 4);
    uint64_t start = cursor_u32(c), parent = cursor_u32(c);
    start += section_numbered(pdb, cursor_u16(c)).start;
    parent += section_numbered(pdb, cursor_u16(c)).start;
    ARRAY_PUSH(pdb->cold_parts, (struct cold_part){ start, start + size, parent, record });
}

static void read_record(struct pdb *pdb, struct msf_span record, struct cursor *c)
{
    unsigned kind = cursor_u16(c);

    if (pdb->is_managed) {
        if (kind == SYMBOL_GLOBAL_METHOD || kind == SYMBOL_STATIC_METHOD)
            read_method(pdb, record, c);
    } else if (kind == SYMBOL_PUBLIC) {
        read_public(pdb, c);
    } else if (symbol_is_procedure(kind)) {
        read_procedure(pdb, record, c);
    } else if (kind == SYMBOL_THUNK) {
        read_thunk(pdb, c);
    } else if (kind == SYMBOL_SEPARATED_CODE) {
        read_separated_code(pdb, record, c);
    } else if (symbol_is_inline_site(kind) && pdb->open_procedure) {
        pdb->functions->procedures.items[pdb->open_procedure - 1].has_inlined_code = true;
        pdb->has_lines = true;
    }
}

static bool read_records(struct pdb *pdb, struct msf_span records)
{
    while (records.start < records.end) {
        struct msf_span record = records;
        struct cursor c = msf_next_record(pdb->msf, &records);
        read_record(pdb, record, &c);
        if (!cursor_ok(&c))
            return msf_damaged_at(record, pdb->error);
        pdb->bytes_read += records.start - record.start;
        if (!progress_update(pdb->progress, pdb->bytes_read, pdb->error))
            return false;
    }
    return true;
}

static bool read_modules(struct pdb *pdb)
{
    struct map streams_read = { 0 };
    bool ok = true;
    for (struct msf_span list = pdb->module_list; ok && list.start < list.end;) {
        struct cursor c = msf_read(pdb->msf, list, MODULE_ENTRY_LIMIT);
        cursor_seek(&c, 34);
        uint16_t stream = cursor_u16(&c);
        struct msf_span records = { stream, 4, cursor_u32(&c) };
        uint32_t old_lines = cursor_u32(&c);
        struct msf_span lines = span_after(records, old_lines, cursor_u32(&c));
        cursor_seek(&c, 64);
        cursor_text8(&c); /* the object file */
        cursor_text8(&c); /* its library */
        list.start += (c.position + 3) / 4 * 4;
        if (!cursor_ok(&c)) {
            ok = damaged(pdb, "list of modules");
        } else if (stream != NO_STREAM && map_get(&streams_read, stream) == NONE) {
            pdb_lines_add_module(pdb->lines, records, lines);
            pdb->has_lines |= lines.start < lines.end;
            ok = read_records(pdb, records);
        }
        map_put(&streams_read, stream, 0);
    }
    map_free(&streams_read);
    return ok;
}

/* Comes before the moves are known, since a parent's address is the one that the linker gave it. */
static void name_cold_parts(struct pdb *pdb)
{
    if (pdb->cold_parts.count == 0)
        return;
    struct functions *functions = pdb->functions;
    functions_seal(functions);
    ARRAY(struct function) named = { 0 };
    for (size_t i = 0; i < pdb->cold_parts.count; i++) {
        struct cold_part part = pdb->cold_parts.items[i];
        if (part.parent > UINT32_MAX || part.end > UINT32_MAX)
            continue;
        const struct function *parent = functions_find(functions, (uint32_t)part.parent);
        ARRAY_PUSH(named, (struct function){
                              .name = parent ? parent->name : NULL,
                              .decoration = parent ? parent->decoration : DECORATION_NONE,
                              .start = (uint32_t)part.start,
                              .end = (uint32_t)part.end,
                              .record = (uint32_t)part.record.start,
                              .stream = (uint16_t)part.record.stream,
                          });
    }
    for (size_t i = 0; i < named.count; i++)
        ARRAY_PUSH(functions->procedures, named.items[i]);
    ARRAY_FREE(named);
}

static bool read_functions(struct pdb *pdb)
{
    if (pdb->is_managed)
        return read_modules(pdb);
    if (!read_sections(pdb) || !read_modules(pdb) ||
        !read_records(pdb, msf_whole(pdb->msf, pdb->public_stream)))
        return false;
    name_cold_parts(pdb);
    return read_moves(pdb);
}

bool pdb_read(struct file *file, const struct pdb_identity *wanted, enum pdb_code code,
              struct functions *functions, struct pdb_lines **lines, struct progress *progress,
              struct error *error)
{
    struct pdb pdb = { .functions = functions, .progress = progress, .error = error };
    *lines = NULL;
    pdb.is_managed = code == PDB_MANAGED;
    pdb.msf = msf_open(file, error);
    if (!pdb.msf)
        return false;
    pdb.lines = pdb_lines_new(pdb.msf);
    progress_begin(progress, "reading symbols", file_size(file));
    bool ok = read_dbi_header(&pdb) && check_identity(&pdb, wanted) && read_functions(&pdb);
    if (ok)
        functions_seal(functions);
    else
        functions_free(functions);
    ARRAY_FREE(pdb.sections);
    ARRAY_FREE(pdb.cold_parts);
    if (ok && pdb.has_lines)
        *lines = pdb.lines;
    else
        pdb_lines_free(pdb.lines);
    return ok;
}
