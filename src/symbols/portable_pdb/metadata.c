#include "symbols/portable_pdb/metadata.h"

#include "base/number.h"
#include "symbols/compressed.h"

/* A column is one of these, or else the number of the table whose rows it names. */
enum column {
    COLUMN_NONE = 0,
    COLUMN_STRING = METADATA_TABLE_LIMIT,
    COLUMN_GUID,
    COLUMN_BLOB,
    COLUMN_U16,
    COLUMN_U32,
    COLUMN_PARENT,
};

enum { METHOD_DEFINITIONS = 0x06, VARIABLES = 0x33, CONSTANTS = 0x34, IMPORTS = 0x35 };

static const uint8_t columns[][METADATA_COLUMN_LIMIT] = {
    { COLUMN_BLOB, COLUMN_GUID, COLUMN_BLOB, COLUMN_GUID },
    { METADATA_DOCUMENTS, COLUMN_BLOB },
    { METHOD_DEFINITIONS, IMPORTS, VARIABLES, CONSTANTS, COLUMN_U32, COLUMN_U32 },
    { COLUMN_U16, COLUMN_U16, COLUMN_STRING },
    { COLUMN_STRING, COLUMN_BLOB },
    { IMPORTS, COLUMN_BLOB },
    { METHOD_DEFINITIONS, METHOD_DEFINITIONS },
    { COLUMN_PARENT, COLUMN_GUID, COLUMN_BLOB },
};

/* A parent is a row of any of these tables, with 5 bits to say which. */
static bool has_wide_parents(const struct metadata *metadata)
{
    static const uint8_t parents[] = { 0,  1,  2,  4,  6,  8,  9,  10, 14, 17, 20, 23, 26, 27,
                                       32, 35, 38, 39, 40, 42, 43, 44, 48, 50, 51, 52, 53 };
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (metadata->row_counts[parents[i]] >= 1U << (16 - 5))
            return true;
    return false;
}

static uint8_t column_width(const struct metadata *metadata, unsigned column, unsigned wide_heaps)
{
    switch (column) {
    case COLUMN_NONE:
        return 0;
    case COLUMN_STRING:
    case COLUMN_GUID:
    case COLUMN_BLOB:
        return wide_heaps >> (column - COLUMN_STRING) & 1 ? 4 : 2;
    case COLUMN_U16:
        return 2;
    case COLUMN_U32:
        return 4;
    case COLUMN_PARENT:
        return has_wide_parents(metadata) ? 4 : 2;
    default:
        return metadata->row_counts[column] > UINT16_MAX ? 4 : 2;
    }
}

static void read_row_counts(struct metadata *metadata, struct cursor *c, uint64_t present)
{
    for (unsigned table = 0; table < METADATA_TABLE_LIMIT; table++)
        if (present >> table & 1)
            metadata->row_counts[table] = cursor_u32(c);
}

static bool read_identity(struct metadata *metadata, struct bytes stream)
{
    struct cursor c = cursor_over(stream);
    metadata->id = cursor_guid(&c);
    cursor_skip(&c, 8); /* the rest of the id, which no trace records, and the entry point */
    read_row_counts(metadata, &c, cursor_u64(&c));
    return cursor_ok(&c);
}

static bool read_tables(struct metadata *metadata, struct bytes stream)
{
    struct cursor c = cursor_over(stream);
    cursor_seek(&c, 6);
    unsigned wide_heaps = cursor_u8(&c);
    cursor_seek(&c, 8);
    uint64_t present = cursor_u64(&c);
    cursor_seek(&c, 24);
    memset(&metadata->row_counts[METADATA_DOCUMENTS], 0, sizeof(uint32_t) * COUNT_OF(columns));
    read_row_counts(metadata, &c, present);

    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        size_t row_size = 0;
        for (size_t column = 0; column < METADATA_COLUMN_LIMIT; column++) {
            metadata->tables[i].widths[column] =
                column_width(metadata, columns[i][column], wide_heaps);
            row_size += metadata->tables[i].widths[column];
        }
        uint64_t size = (uint64_t)row_size * metadata->row_counts[METADATA_DOCUMENTS + i];
        metadata->tables[i].rows = cursor_take(&c, (size_t)MIN(size, SIZE_MAX));
        metadata->tables[i].row_size = row_size;
    }
    /* The tables of an assembly would come first, and a PDB has none of them. */
    return cursor_ok(&c) && (present & ((UINT64_C(1) << METADATA_DOCUMENTS) - 1)) == 0;
}

bool metadata_read(struct metadata *metadata, struct bytes file, struct error *error)
{
    struct bytes identity = { 0 }, tables = { 0 };
    struct cursor c = cursor_over(file);
    uint64_t end = 0;

    *metadata = (struct metadata){ 0 };
    cursor_seek(&c, 12);
    cursor_skip(&c, cursor_u32(&c)); /* the version */
    cursor_skip(&c, 2);
    for (unsigned count = cursor_u16(&c); count > 0 && cursor_ok(&c); count--) {
        uint32_t offset = cursor_u32(&c), size = cursor_u32(&c);
        struct bytes name = cursor_text8(&c);
        struct cursor whole = cursor_over(file);
        cursor_skip(&c, 3 - name.size % 4);
        cursor_seek(&whole, offset);
        struct bytes stream = cursor_take(&whole, size);
        end = MAX(end, (uint64_t)offset + size);
        if (bytes_are(name, "#Pdb"))
            identity = stream;
        else if (bytes_are(name, "#~"))
            tables = stream;
        else if (bytes_are(name, "#GUID"))
            metadata->guids = stream;
        else if (bytes_are(name, "#Blob"))
            metadata->blobs = stream;
    }
    if (cursor_ok(&c) && end > file.size)
        return FAIL(error, ERROR_INPUT, "damaged: truncated at byte %s of %s",
                    number_grouped((double)file.size, 0).text, number_grouped((double)end, 0).text);
    if (!cursor_ok(&c) || !read_identity(metadata, identity))
        return FAIL(error, ERROR_INPUT, "damaged in its header");
    return read_tables(metadata, tables) || FAIL(error, ERROR_INPUT, "damaged in its tables");
}

uint32_t metadata_cell(const struct metadata *metadata, enum metadata_table table, uint32_t row,
                       unsigned column)
{
    size_t index = table - METADATA_DOCUMENTS;
    const uint8_t *widths = metadata->tables[index].widths;
    struct cursor c = cursor_over(metadata->tables[index].rows);

    if (row == 0 || row > metadata->row_counts[table])
        return 0;
    cursor_seek(&c, (row - 1) * metadata->tables[index].row_size);
    for (unsigned before = 0; before < column; before++)
        cursor_skip(&c, widths[before]);
    return (uint32_t)cursor_unsigned(&c, widths[column]);
}

struct cursor metadata_blob(const struct metadata *metadata, uint32_t index)
{
    struct cursor heap = cursor_over(metadata->blobs);

    if (index == 0)
        return (struct cursor){ 0 };
    cursor_seek(&heap, index);
    struct cursor blob = cursor_over(cursor_take(&heap, compressed_unsigned(&heap)));
    if (!cursor_ok(&heap))
        cursor_fail(&blob);
    return blob;
}

struct guid metadata_guid(const struct metadata *metadata, uint32_t index)
{
    struct cursor c = cursor_over(metadata->guids);

    if (index == 0 || index > cursor_left(&c) / sizeof(struct guid))
        return (struct guid){ 0 };
    cursor_seek(&c, (index - 1) * sizeof(struct guid));
    return cursor_guid(&c);
}
