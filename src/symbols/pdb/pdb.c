#include "symbols/pdb/pdb.h"

#include "base/cursor.h"
#include "base/map.h"
#include "base/number.h"
#include "symbols/pe/section.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { SMALLEST_BLOCK = 512, LARGEST_BLOCK = 64 * 1024, MSF_READ_LIMIT = 64 * 1024 };

static const char magic[32] = "Microsoft C/C++ MSF 7.00\r\n\x1a"
                              "DS\0\0";

struct msf_stream {
    uint32_t size;
    struct bytes blocks; /* their 32-bit numbers */
};

/* MSF is the container of a PDB: numbered streams, each scattered over the file's blocks. */
struct msf {
    const struct file *file;
    uint32_t block_size, block_count;
    uint8_t *directory;
    ARRAY(struct msf_stream) streams;

    /* The part of a stream that was read last. */
    uint32_t window_stream;
    uint64_t window_offset;
    size_t window_size;
    uint8_t window[MSF_READ_LIMIT];
};

static const char *kind_of_other_file(struct bytes head)
{
    if (bytes_start_with(head, "BSJB"))
        return "a portable PDB, which holds no native addresses";
    if (bytes_start_with(head, "Microsoft MSFZ"))
        return "a compressed (MSFZ) PDB, which is not supported";
    if (bytes_start_with(head, "Microsoft C/C++ program database"))
        return "a PDB of the obsolete version 2, which is not supported";
    return head.size ? "not a PDB" : "empty";
}

static size_t blocks_for(const struct msf *msf, uint64_t size)
{
    return (size_t)((size + msf->block_size - 1) / msf->block_size);
}

static bool copy_from_stream(const struct msf *msf, struct msf_stream stream, uint64_t offset,
                             uint8_t *into, size_t size)
{
    struct cursor blocks = cursor_over(stream.blocks);
    cursor_skip(&blocks, (size_t)(offset / msf->block_size) * 4);
    size_t skipped = (size_t)(offset % msf->block_size);
    while (size > 0) {
        uint64_t block = cursor_u32(&blocks);
        size_t piece = MIN(size, msf->block_size - skipped);
        if (!cursor_ok(&blocks) ||
            file_read_at(msf->file, block * msf->block_size + skipped, into, piece) != piece)
            return false;
        into += piece;
        size -= piece;
        skipped = 0;
    }
    return true;
}

static bool list_streams(struct msf *msf, struct bytes directory)
{
    struct cursor c = cursor_over(directory);
    uint32_t count = cursor_u32(&c);
    if (count > cursor_left(&c) / 4)
        return false;
    struct cursor sizes = cursor_over(cursor_take(&c, (size_t)count * 4));
    uint64_t blocks_used = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = cursor_u32(&sizes);
        if (size == UINT32_MAX) /* a deleted stream */
            size = 0;
        blocks_used += blocks_for(msf, size);
        struct bytes blocks = cursor_take(&c, blocks_for(msf, size) * 4);
        /* Streams are referred to by 16-bit numbers, of which the last means "none". */
        if (i < UINT16_MAX)
            ARRAY_PUSH(msf->streams, (struct msf_stream){ size, blocks });
    }
    return cursor_ok(&c) && blocks_used <= msf->block_count;
}

/* The header lists the blocks of a list, which in turn lists the blocks of the directory. */
static bool read_directory(struct msf *msf, struct cursor *header, uint32_t size)
{
    if (size == 0 || blocks_for(msf, size) > msf->block_count)
        return false;
    uint32_t list_size = (uint32_t)blocks_for(msf, size) * 4;
    struct msf_stream list = { list_size, cursor_take(header, blocks_for(msf, list_size) * 4) };
    if (!cursor_ok(header))
        return false;

    uint8_t *blocks = allocate(list_size, 1);
    struct msf_stream directory = { size, bytes_of(blocks, list_size) };
    msf->directory = allocate(size, 1);
    bool ok = copy_from_stream(msf, list, 0, blocks, list_size) &&
              copy_from_stream(msf, directory, 0, msf->directory, size);
    free(blocks);
    return ok && list_streams(msf, bytes_of(msf->directory, size));
}

static bool read_container(struct msf *msf, struct error *error)
{
    uint8_t head[SMALLEST_BLOCK];
    struct bytes bytes = bytes_of(head, file_read_at(msf->file, 0, head, sizeof head));
    struct cursor c = cursor_over(bytes);
    if (!bytes_equal(cursor_take(&c, sizeof magic), bytes_of(magic, sizeof magic)))
        return FAIL(error, ERROR_INPUT, "%s", kind_of_other_file(bytes));
    msf->block_size = cursor_u32(&c);
    cursor_skip(&c, 4);
    msf->block_count = cursor_u32(&c);
    uint32_t directory_size = cursor_u32(&c);
    cursor_skip(&c, 4);

    uint32_t block = msf->block_size;
    if (!cursor_ok(&c) || block < SMALLEST_BLOCK || block > LARGEST_BLOCK || (block & (block - 1)))
        return FAIL(error, ERROR_INPUT, "damaged in its header");
    uint64_t whole_size = (uint64_t)block * msf->block_count;
    if (file_size(msf->file) < whole_size)
        return FAIL(error, ERROR_INPUT, "damaged: truncated at byte %s of %s",
                    number_grouped((double)file_size(msf->file), 0).text,
                    number_grouped((double)whole_size, 0).text);
    if (!read_directory(msf, &c, directory_size))
        return FAIL(error, ERROR_INPUT, "damaged in its directory of streams");
    return true;
}

static void msf_close(struct msf *msf)
{
    ARRAY_FREE(msf->streams);
    free(msf->directory);
    free(msf);
}

/*
 * Reads the directory; `file` is borrowed. The streams together are never larger than the file. An
 * error completes "the file is ...", and names the kind of a file that is something else.
 */
static struct msf *msf_open(const struct file *file, struct error *error)
{
    struct msf *msf = allocate(1, sizeof *msf);
    msf->file = file;
    msf->window_stream = NONE;
    if (read_container(msf, error))
        return msf;
    msf_close(msf);
    return NULL;
}

/* 0 for a stream that does not exist. */
static uint32_t msf_size(const struct msf *msf, uint32_t stream)
{
    return stream < msf->streams.count ? msf->streams.items[stream].size : 0;
}

/*
 * Up to `size` bytes (at most MSF_READ_LIMIT), fewer at the stream's end, valid until the next
 * call. Reading forward in small pieces is cheap.
 */
static struct cursor msf_read(struct msf *msf, uint32_t stream, uint64_t offset, size_t size)
{
    struct cursor nothing = { 0 };
    if (offset >= msf_size(msf, stream))
        return nothing;
    size_t available = (size_t)MIN(msf_size(msf, stream) - offset, MSF_READ_LIMIT);
    size = MIN(size, available);

    if (stream != msf->window_stream || offset < msf->window_offset ||
        offset + size > msf->window_offset + msf->window_size) {
        msf->window_stream = NONE;
        if (!copy_from_stream(msf, msf->streams.items[stream], offset, msf->window, available))
            return nothing;
        msf->window_stream = stream;
        msf->window_offset = offset;
        msf->window_size = available;
    }
    return cursor_over(bytes_of(msf->window + (offset - msf->window_offset), size));
}

enum { STREAM_INFO = 1, STREAM_DBI = 3, NO_STREAM = 0xFFFF };
enum { DBI_HEADER_SIZE = 64, MODULE_ENTRY_LIMIT = 16 * 1024, PAGE = 0x1000 };
enum { SLOT_OMAP_TO_SOURCE = 3, SLOT_SECTIONS = 5, SLOT_ORIGINAL_SECTIONS = 10 };
enum { PUBLIC_IS_CODE = 1, PUBLIC_IS_FUNCTION = 2 };

enum record_kind {
    RECORD_THUNK = 0x1102,
    RECORD_PUBLIC = 0x110E,
    RECORD_STATIC_PROCEDURE = 0x110F,
    RECORD_GLOBAL_PROCEDURE = 0x1110,
    RECORD_SEPARATED_CODE = 0x1132,
    RECORD_STATIC_PROCEDURE_ID = 0x1146,
    RECORD_GLOBAL_PROCEDURE_ID = 0x1147,
};

/* A part of a stream. */
struct span {
    uint32_t stream;
    uint64_t start, end;
};

/* A piece of a function that the compiler moved away from the rest because it seldom runs. */
struct cold_part {
    uint64_t start, end, parent;
};

struct pdb {
    struct msf *msf;
    uint32_t age, public_stream;
    enum decoration decoration;
    struct span module_list, section_map, debug_header;
    ARRAY(struct section) sections;
    ARRAY(struct cold_part) cold_parts;

    struct functions *functions;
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

static struct cursor read_from(struct pdb *pdb, struct span span, size_t size)
{
    uint64_t left = span.start < span.end ? span.end - span.start : 0;
    return msf_read(pdb->msf, span.stream, span.start, (size_t)MIN(size, left));
}

static struct span whole_stream(const struct pdb *pdb, uint32_t stream)
{
    return (struct span){ stream, 0, msf_size(pdb->msf, stream) };
}

static struct span span_after(struct span before, uint64_t gap, uint32_t size)
{
    return (struct span){ before.stream, before.end + gap, before.end + gap + size };
}

static bool read_dbi_header(struct pdb *pdb)
{
    struct span header = { STREAM_DBI, 0, DBI_HEADER_SIZE };
    struct cursor c = read_from(pdb, header, DBI_HEADER_SIZE);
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

    bool fits = pdb->debug_header.end <= msf_size(pdb->msf, STREAM_DBI);
    return (cursor_ok(&c) && signature == UINT32_MAX && fits) || damaged(pdb, "DBI stream");
}

static bool check_identity(struct pdb *pdb, const struct pdb_identity *wanted)
{
    struct cursor c = msf_read(pdb->msf, STREAM_INFO, 8, 20);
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

static struct span debug_stream(struct pdb *pdb, unsigned slot)
{
    struct span entry = pdb->debug_header;
    entry.start += slot * 2U;
    struct cursor c = read_from(pdb, entry, 2);
    uint16_t stream = cursor_u16(&c);
    return whole_stream(pdb, cursor_ok(&c) ? stream : NO_STREAM);
}

/* NGEN writes no section headers. Its sections follow one another, each on a new page. */
static bool place_sections_by_size(struct pdb *pdb)
{
    struct cursor c = read_from(pdb, pdb->section_map, MSF_READ_LIMIT);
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
    struct span headers = debug_stream(pdb, SLOT_ORIGINAL_SECTIONS);
    if (headers.end == 0)
        headers = debug_stream(pdb, SLOT_SECTIONS);
    if (headers.end == 0)
        return place_sections_by_size(pdb);
    for (; headers.start < headers.end; headers.start += SECTION_HEADER_SIZE) {
        struct cursor c = read_from(pdb, headers, SECTION_HEADER_SIZE);
        ARRAY_PUSH(pdb->sections, section_read(&c));
        if (!cursor_ok(&c))
            return damaged(pdb, "section headers");
    }
    return true;
}

static bool read_moves(struct pdb *pdb)
{
    struct span omap = debug_stream(pdb, SLOT_OMAP_TO_SOURCE);
    for (; omap.start < omap.end; omap.start += 8) {
        struct cursor c = read_from(pdb, omap, 8);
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

static void read_procedure(struct pdb *pdb, struct cursor *c)
{
    cursor_skip(c, 12);
    uint32_t size = cursor_u32(c);
    cursor_skip(c, 12);
    uint64_t start = cursor_u32(c);
    start += section_numbered(pdb, cursor_u16(c)).start;
    cursor_skip(c, 1);
    struct bytes name = cursor_text8(c);
    /* Assembly code and some of the compiler's own helpers have only a linker's name. */
    enum decoration decoration = bytes_start_with(name, "?") ? DECORATION_LINKER : DECORATION_NONE;
    functions_add_procedure(pdb->functions, start, start + size, name, decoration);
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

static void read_separated_code(struct pdb *pdb, struct cursor *c)
{
    cursor_skip(c, 8);
    uint32_t size = cursor_u32(c);
    cursor_skip(c, 4);
    uint64_t start = cursor_u32(c), parent = cursor_u32(c);
    start += section_numbered(pdb, cursor_u16(c)).start;
    parent += section_numbered(pdb, cursor_u16(c)).start;
    ARRAY_PUSH(pdb->cold_parts, (struct cold_part){ start, start + size, parent });
}

static void read_record(struct pdb *pdb, struct cursor *c)
{
    switch (cursor_u16(c)) {
    case RECORD_PUBLIC:
        read_public(pdb, c);
        break;
    case RECORD_STATIC_PROCEDURE:
    case RECORD_GLOBAL_PROCEDURE:
    case RECORD_STATIC_PROCEDURE_ID:
    case RECORD_GLOBAL_PROCEDURE_ID:
        read_procedure(pdb, c);
        break;
    case RECORD_THUNK:
        read_thunk(pdb, c);
        break;
    case RECORD_SEPARATED_CODE:
        read_separated_code(pdb, c);
        break;
    default:
        break;
    }
}

static bool read_records(struct pdb *pdb, struct span records)
{
    while (records.start < records.end) {
        struct cursor c = read_from(pdb, records, 2);
        uint16_t size = cursor_u16(&c);
        records.start += 2;
        c = read_from(pdb, records, size);
        bool is_whole = cursor_left(&c) == size;
        read_record(pdb, &c);
        if (!is_whole || !cursor_ok(&c))
            return FAIL(pdb->error, ERROR_INPUT, "damaged at byte %" PRIu64 " of stream %" PRIu32,
                        records.start - 2, records.stream);
        records.start += size;
        pdb->bytes_read += size + 2U;
        if (!progress_update(pdb->progress, pdb->bytes_read, pdb->error))
            return false;
    }
    return true;
}

static bool read_modules(struct pdb *pdb)
{
    struct map streams_read = { 0 };
    bool ok = true;
    for (struct span list = pdb->module_list; ok && list.start < list.end;) {
        struct cursor c = read_from(pdb, list, MODULE_ENTRY_LIMIT);
        cursor_seek(&c, 34);
        uint16_t stream = cursor_u16(&c);
        struct span records = { stream, 4, cursor_u32(&c) };
        cursor_seek(&c, 64);
        cursor_text8(&c); /* the object file */
        cursor_text8(&c); /* its library */
        list.start += (c.position + 3) / 4 * 4;
        if (!cursor_ok(&c))
            ok = damaged(pdb, "list of modules");
        else if (stream != NO_STREAM && map_get(&streams_read, stream) == NONE)
            ok = read_records(pdb, records);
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
        struct function function = parent ? *parent : (struct function){ 0 };
        function.start = (uint32_t)part.start;
        function.end = (uint32_t)part.end;
        ARRAY_PUSH(named, function);
    }
    for (size_t i = 0; i < named.count; i++)
        ARRAY_PUSH(functions->procedures, named.items[i]);
    ARRAY_FREE(named);
}

static bool read_functions(struct pdb *pdb)
{
    if (!read_sections(pdb) || !read_modules(pdb) ||
        !read_records(pdb, whole_stream(pdb, pdb->public_stream)))
        return false;
    name_cold_parts(pdb);
    return read_moves(pdb);
}

bool pdb_read(const struct file *file, const struct pdb_identity *wanted,
              struct functions *functions, struct progress *progress, struct error *error)
{
    struct pdb pdb = { .functions = functions, .progress = progress, .error = error };
    pdb.msf = msf_open(file, error);
    if (!pdb.msf)
        return false;
    progress_begin(progress, "reading symbols", file_size(file));
    bool ok = read_dbi_header(&pdb) && check_identity(&pdb, wanted) && read_functions(&pdb);
    if (ok)
        functions_seal(functions);
    else
        functions_free(functions);
    ARRAY_FREE(pdb.sections);
    ARRAY_FREE(pdb.cold_parts);
    msf_close(pdb.msf);
    return ok;
}
