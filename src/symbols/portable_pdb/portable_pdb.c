#include "symbols/portable_pdb/portable_pdb.h"

#include "base/map.h"
#include "base/text.h"
#include "io/compression/deflate.h"
#include "symbols/compressed.h"
#include "symbols/pe/image.h"
#include "symbols/portable_pdb/metadata.h"

#include <inttypes.h>

enum { SIZE_LIMIT_MIB = 512, PATH_LIMIT = 32 * 1024 };
enum { DOCUMENT_NAME, DOCUMENT_HASH_KIND, DOCUMENT_HASH };
enum { METHOD_DOCUMENT, METHOD_POINTS };
enum { EXTRA_PARENT, EXTRA_KIND, EXTRA_VALUE };
enum {
    PARENT_TAG_BITS = 5,
    PARENT_IS_DOCUMENT = 22,
    TOKEN_IS_METHOD = 0x06,
    HIDDEN_LINE = 0xFEEFEE
};

static const struct guid sha1_kind = GUID(0xff1816ec, 0xaa5e, 0x4d10, 0x87f7, 0x6f4963833460);
static const struct guid sha256_kind = GUID(0x8829d00f, 0x11b8, 0x4213, 0x878b, 0x770e8597ac16);
static const struct guid source_kind = GUID(0x0e8a571b, 0x6926, 0x466e, 0xb4ad, 0x8ab04611f5fe);

struct portable_pdb {
    struct buffer content;
    struct metadata metadata;
    struct map embedded_sources; /* from a document's row to its row among the extras */
    struct map file_by_row;
    ARRAY(struct source_file *) files; /* those asked for so far */
    struct arena arena;
};

bool is_portable_pdb(const struct file *file)
{
    uint8_t magic[4];
    return bytes_are(bytes_of(magic, file_read_at(file, 0, magic, sizeof magic)), "BSJB");
}

void portable_pdb_free(struct portable_pdb *pdb)
{
    if (!pdb)
        return;
    buffer_free(&pdb->content);
    map_free(&pdb->embedded_sources);
    map_free(&pdb->file_by_row);
    ARRAY_FREE(pdb->files);
    arena_free(&pdb->arena);
    free(pdb);
}

static bool check_size(uint64_t size, struct error *error)
{
    return size <= (uint64_t)SIZE_LIMIT_MIB << 20 ||
           FAIL(error, ERROR_INPUT, "over the limit of %d MiB for a portable PDB", SIZE_LIMIT_MIB);
}

/* Appends up to `size` bytes, fewer where the file ends. */
static void read_part(const struct file *file, uint64_t offset, uint64_t size, struct buffer *out)
{
    uint8_t piece[64 * 1024];
    for (size_t got = 1; got > 0 && size > 0; offset += got, size -= got) {
        got = file_read_at(file, offset, piece, (size_t)MIN(size, sizeof piece));
        buffer_add(out, piece, got);
    }
}

static void find_embedded_sources(struct portable_pdb *pdb)
{
    const struct metadata *metadata = &pdb->metadata;
    for (uint32_t row = metadata->row_counts[METADATA_EXTRAS]; row > 0; row--) {
        uint32_t parent = metadata_cell(metadata, METADATA_EXTRAS, row, EXTRA_PARENT);
        struct guid kind =
            metadata_guid(metadata, metadata_cell(metadata, METADATA_EXTRAS, row, EXTRA_KIND));
        if (parent % (1U << PARENT_TAG_BITS) == PARENT_IS_DOCUMENT &&
            guid_equal(&kind, &source_kind))
            map_put(&pdb->embedded_sources, parent >> PARENT_TAG_BITS, row);
    }
}

static bool check_identity(const struct guid *found, const struct guid *wanted, struct error *error)
{
    char found_text[GUID_TEXT_SIZE], wanted_text[GUID_TEXT_SIZE];
    return guid_equal(found, wanted) ||
           FAIL(error, ERROR_INPUT, "for another build: its GUID, %s, is not the trace's %s",
                guid_format(found, found_text), guid_format(wanted, wanted_text));
}

/* Takes over `content`. */
static struct portable_pdb *open_content(struct buffer content, const struct guid *wanted,
                                         struct error *error)
{
    struct portable_pdb *pdb = allocate(1, sizeof *pdb);
    pdb->content = content;
    if (!metadata_read(&pdb->metadata, buffer_bytes(&content), error) ||
        !check_identity(&pdb->metadata.id, wanted, error)) {
        portable_pdb_free(pdb);
        return NULL;
    }
    find_embedded_sources(pdb);
    return pdb;
}

struct portable_pdb *portable_pdb_read(const struct file *file, const struct guid *wanted,
                                       struct error *error)
{
    struct buffer content = { 0 };
    if (!check_size(file_size(file), error))
        return NULL;
    read_part(file, 0, file_size(file), &content);
    return open_content(content, wanted, error);
}

static bool unpack(struct bytes entry, struct buffer *content, struct error *error)
{
    struct cursor c = cursor_over(entry);
    bool is_marked = bytes_are(cursor_take(&c, 4), "MPDB");
    uint32_t size = cursor_u32(&c);

    if (is_marked && !check_size(size, error))
        return false;
    return (is_marked && deflate_expand(cursor_take(&c, cursor_left(&c)), size, content)) ||
           FAIL(error, ERROR_INPUT, "damaged in its embedded PDB");
}

struct portable_pdb *portable_pdb_read_embedded(const struct file *assembly,
                                                const struct guid *wanted, struct error *error)
{
    struct pe pe;
    struct pe_part part;
    struct buffer packed = { 0 }, content = { 0 };

    if (!pe_open(&pe, assembly, error))
        return NULL;
    if (!pe_find_debug_data(&pe, DEBUG_EMBEDDED_PDB, &part)) {
        *error = (struct error){ 0 };
        return NULL;
    }
    if (!check_size(MIN(part.size, file_size(assembly)), error))
        return NULL;
    read_part(assembly, part.start, part.size, &packed);
    bool ok = unpack(buffer_bytes(&packed), &content, error);
    buffer_free(&packed);
    if (ok)
        return open_content(content, wanted, error);
    buffer_free(&content);
    return NULL;
}

static struct cursor blob_in(const struct portable_pdb *pdb, enum metadata_table table,
                             uint32_t row, unsigned column)
{
    return metadata_blob(&pdb->metadata, metadata_cell(&pdb->metadata, table, row, column));
}

static struct bytes bytes_in(const struct portable_pdb *pdb, enum metadata_table table,
                             uint32_t row, unsigned column)
{
    struct cursor c = blob_in(pdb, table, row, column);
    return bytes_of(c.data, c.size);
}

/* A name is a separator and a list of parts, which documents share. NULL if it is damaged. */
static const char *read_path(struct portable_pdb *pdb, uint32_t row)
{
    struct cursor c = blob_in(pdb, METADATA_DOCUMENTS, row, DOCUMENT_NAME);
    struct buffer path = { 0 };
    uint8_t separator = cursor_u8(&c);

    for (bool is_first = true; cursor_left(&c) > 0; is_first = false) {
        struct cursor part = metadata_blob(&pdb->metadata, compressed_unsigned(&c));
        if (!cursor_ok(&part) || MAX(c.size, path.size + part.size) > PATH_LIMIT) {
            cursor_fail(&c);
            break;
        }
        if (separator && !is_first)
            utf8_add_repaired(&path, bytes_of(&separator, 1));
        utf8_add_repaired(&path, bytes_of(part.data, part.size));
    }
    const char *text = cursor_ok(&c) ? arena_copy(&pdb->arena, buffer_bytes(&path)) : NULL;
    buffer_free(&path);
    return text;
}

static const struct source_file *file_in_row(struct portable_pdb *pdb, uint32_t row)
{
    const struct metadata *metadata = &pdb->metadata;
    uint32_t known = map_get(&pdb->file_by_row, row);
    if (known != NONE)
        return pdb->files.items[known];
    const char *path = read_path(pdb, row);
    if (!path)
        return NULL;

    struct source_file *file = arena_allocate(&pdb->arena, 1, sizeof *file);
    struct guid kind = metadata_guid(
        metadata, metadata_cell(metadata, METADATA_DOCUMENTS, row, DOCUMENT_HASH_KIND));
    file->path = path;
    file->checksum_kind = guid_equal(&kind, &sha256_kind) ? CHECKSUM_SHA256
                          : guid_equal(&kind, &sha1_kind) ? CHECKSUM_SHA1
                                                          : CHECKSUM_NONE;
    file->checksum = bytes_in(pdb, METADATA_DOCUMENTS, row, DOCUMENT_HASH);
    file->embedded =
        bytes_in(pdb, METADATA_EXTRAS, map_get(&pdb->embedded_sources, row), EXTRA_VALUE);
    map_put(&pdb->file_by_row, row, (uint32_t)pdb->files.count);
    ARRAY_PUSH(pdb->files, file);
    return file;
}

/* Where a statement starts. Each is stored as its difference from the one before. */
struct point {
    uint64_t il_offset;
    uint32_t document;
    int64_t line; /* 0 before the first point that is not hidden */
};

/* Reads what follows a point's offset. False for a hidden point, which is the compiler's own. */
static bool read_span(struct cursor *c, struct point *point)
{
    uint32_t lines = compressed_unsigned(c), columns = compressed_unsigned(c);
    if (lines == 0 && columns == 0)
        return false;
    point->line += point->line ? compressed_signed(c) : (int32_t)compressed_unsigned(c);
    compressed_unsigned(c); /* the column */
    if (point->line <= 0 || point->line > INT32_MAX)
        cursor_fail(c);
    return point->line != HIDDEN_LINE;
}

/* Returns the last visible point at or before the offset, or else the first. */
static struct point find_point(struct cursor *c, uint32_t document, uint32_t il_offset)
{
    struct point point = { .document = document }, found = { 0 };

    compressed_unsigned(c); /* the signature of the local variables */
    if (document == 0)
        point.document = compressed_unsigned(c);
    for (bool is_first = true; cursor_left(c) > 0; is_first = false) {
        uint32_t step = compressed_unsigned(c);
        if (step == 0 && !is_first) {
            point.document = compressed_unsigned(c);
            continue;
        }
        point.il_offset += step;
        if (found.line && point.il_offset > il_offset)
            break;
        if (read_span(c, &point))
            found = point;
    }
    return found;
}

bool portable_pdb_locate(struct portable_pdb *pdb, uint32_t token, uint32_t il_offset,
                         struct location *location, struct error *error)
{
    uint32_t row = token >> 24 == TOKEN_IS_METHOD ? token & 0xFFFFFF : 0;
    struct cursor c = blob_in(pdb, METADATA_METHODS, row, METHOD_POINTS);
    struct point point = { 0 };

    if (cursor_left(&c) > 0)
        point = find_point(
            &c, metadata_cell(&pdb->metadata, METADATA_METHODS, row, METHOD_DOCUMENT), il_offset);
    if (cursor_ok(&c) && point.line == 0)
        return true;
    location->file = cursor_ok(&c) ? file_in_row(pdb, point.document) : NULL;
    if (!location->file)
        return FAIL(error, ERROR_INPUT, "damaged in the lines of method 0x%08" PRIX32, token);
    location->line = (uint32_t)point.line;
    return true;
}
