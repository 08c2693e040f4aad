#include "tests/support/portable_pdb_builder.h"

#include "base/array.h"
#include "tests/support/payload.h"

#include <sha2.h>
#include <zlib.h>

#define PUT(out, ...) put_payload(out, PAYLOAD(__VA_ARGS__), 8)

enum { SHA256_KIND = 1, SOURCE_KIND, LARGE_METHOD_COUNT = 70000 };

static const struct guid kinds[] = {
    GUID(0x8829d00f, 0x11b8, 0x4213, 0x878b, 0x770e8597ac16),
    GUID(0x0e8a571b, 0x6926, 0x466e, 0xb4ad, 0x8ab04611f5fe),
};

struct writer {
    const struct portable_plan *plan;
    size_t width; /* of an index in a heap, of a method's row, and of a parent */
    struct buffer blobs, rows;
};

static void put_big_endian(struct buffer *out, uint32_t value, size_t size)
{
    while (size-- > 0)
        put_number(out, value >> 8 * size & 0xFF, 1);
}

void put_compressed(struct buffer *out, uint32_t value)
{
    if (value < 0x80)
        put_big_endian(out, value, 1);
    else if (value < 0x4000)
        put_big_endian(out, value | 0x8000, 2);
    else
        put_big_endian(out, value | 0xC0000000, 4);
}

static void put_signed(struct buffer *out, int32_t value)
{
    uint32_t rotated = (uint32_t)value << 1 | (value < 0);
    if (value >= -0x40 && value < 0x40)
        put_big_endian(out, rotated & 0x7F, 1);
    else if (value >= -0x2000 && value < 0x2000)
        put_big_endian(out, (rotated & 0x3FFF) | 0x8000, 2);
    else
        put_big_endian(out, (rotated & 0x1FFFFFFF) | 0xC0000000, 4);
}

static void put_deflated(struct buffer *out, struct bytes plain)
{
    enum { ZLIB_HEADER = 2, ZLIB_TRAILER = 4 };
    uLongf size = compressBound(plain.size);
    uint8_t *packed = allocate(size, 1);
    compress(packed, &size, plain.data, plain.size);
    PUT(out, U32(plain.size), RAW(packed + ZLIB_HEADER, size - ZLIB_HEADER - ZLIB_TRAILER));
    free(packed);
}

static uint32_t add_blob(struct writer *writer, struct bytes blob)
{
    uint32_t index = (uint32_t)writer->blobs.size;
    put_compressed(&writer->blobs, (uint32_t)blob.size);
    buffer_add(&writer->blobs, blob.data, blob.size);
    return blob.size ? index : 0;
}

/* Frees `blob`. */
static void put_blob_cell(struct writer *writer, struct buffer *blob)
{
    put_number(&writer->rows, add_blob(writer, buffer_bytes(blob)), writer->width);
    buffer_free(blob);
}

static void put_document(struct writer *writer, const struct portable_document *document)
{
    struct buffer blob = { 0 };
    buffer_add_char(&blob, '/');
    for (const char *part = document->path;; part++) {
        size_t length = strcspn(part, "/");
        put_compressed(&blob, add_blob(writer, bytes_of(part, length)));
        part += length;
        if (!*part)
            break;
    }
    put_blob_cell(writer, &blob);
    put_number(&writer->rows, document->text ? SHA256_KIND : 0, writer->width);
    if (document->text) {
        uint8_t digest[SHA256_DIGEST_LENGTH];
        SHA2_CTX hash;
        SHA256Init(&hash);
        SHA256Update(&hash, (const uint8_t *)document->text, strlen(document->text));
        SHA256Final(digest, &hash);
        buffer_add(&blob, digest, sizeof digest);
    }
    put_blob_cell(writer, &blob);
    put_number(&writer->rows, 0, writer->width);
}

static void put_points(struct buffer *blob, const struct portable_point *points, size_t count)
{
    uint32_t line = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && points[i].document != points[i - 1].document)
            PUT(blob, U8(0), U8(points[i].document + 1));
        put_compressed(blob, points[i].il_offset - (i ? points[i - 1].il_offset : 0));
        PUT(blob, U8(0), U8(points[i].line ? 9 : 0));
        if (points[i].line == 0)
            continue;
        if (line)
            put_signed(blob, (int32_t)points[i].line - (int32_t)line);
        else
            put_compressed(blob, points[i].line);
        PUT(blob, U8(line ? 0 : 5));
        line = points[i].line;
    }
}

static void put_method(struct writer *writer, const struct portable_point *points, size_t count)
{
    struct buffer blob = { 0 };
    bool has_one_document = count > 0;
    for (size_t i = 1; i < count; i++)
        has_one_document &= points[i].document == points[0].document;
    PUT(&writer->rows, U16(has_one_document ? points->document + 1 : 0));
    if (count > 0)
        PUT(&blob, U8(0));
    if (count > 0 && !has_one_document)
        PUT(&blob, U8(points->document + 1));
    put_points(&blob, points, count);
    put_blob_cell(writer, &blob);
}

static uint32_t put_methods(struct writer *writer)
{
    const struct portable_plan *plan = writer->plan;
    const struct portable_point *next = plan->many_points ? plan->many_points : plan->points;
    const struct portable_point *end =
        next + (plan->many_points ? plan->many_count : COUNT_OF(plan->points));
    uint32_t method = 0;
    while (next < end && next->method) {
        const struct portable_point *first = next;
        for (method++; next < end && next->method == method;)
            next++;
        put_method(writer, first, (size_t)(next - first));
    }
    return method;
}

static uint32_t put_sources(struct writer *writer, uint32_t document_count)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < document_count; i++) {
        const struct portable_document *document = &writer->plan->documents[i];
        struct buffer blob = { 0 };
        if (document->embedding == NOT_EMBEDDED)
            continue;
        if (document->embedding == EMBEDDED_PACKED)
            put_deflated(&blob, bytes_of_text(document->text));
        else
            PUT(&blob, U32(0), RAW(document->text, strlen(document->text)));
        put_number(&writer->rows, (i + 1) << 5 | 22, writer->width);
        put_number(&writer->rows, SOURCE_KIND, writer->width);
        put_blob_cell(writer, &blob);
        count++;
    }
    return count;
}

/* One row in each of the tables 0x32 to 0x36, which a reader must step over. */
static void put_tables(struct writer *writer, struct buffer *out)
{
    const struct portable_plan *plan = writer->plan;
    uint32_t documents = 0;
    for (; documents < COUNT_OF(plan->documents) && plan->documents[documents].path; documents++)
        put_document(writer, &plan->documents[documents]);
    uint32_t methods = put_methods(writer);
    PUT(&writer->rows, ZEROS(20 + 7 * writer->width));
    uint32_t sources = put_sources(writer, documents);

    PUT(out, U32(0), U8(2), U8(0), U8(plan->is_large ? 7 : 0), U8(1), U64(UINT64_C(0xFF) << 0x30),
        U64(0), U32(documents), U32(methods), U32(1), U32(1), U32(1), U32(1), U32(1), U32(sources),
        RAW(writer->rows.data, writer->rows.size));
}

struct buffer portable_pdb_build(const struct portable_plan *plan)
{
    static const char *const names[] = { "#Pdb", "#~", "#GUID", "#Blob" };
    struct writer writer = { plan, .width = plan->is_large ? 4 : 2 };
    struct buffer file = { 0 }, streams[COUNT_OF(names)] = { 0 };
    size_t offset_at[COUNT_OF(names)];

    PUT(&writer.blobs, ZEROS(plan->is_large ? 0x10000 : 1));
    PUT(&streams[0], RAW(plan->guid.bytes, 16), ZEROS(8), U64(1 << 6),
        U32(plan->is_large ? LARGE_METHOD_COUNT : 100));
    put_tables(&writer, &streams[1]);
    PUT(&streams[2], RAW(kinds, sizeof kinds));
    streams[3] = writer.blobs;

    PUT(&file, RAW("BSJB", 4), U16(1), U16(1), U32(0), U32(12), ASTR("PDB v1.0"), ZEROS(5),
        U16(COUNT_OF(names)));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        offset_at[i] = file.size;
        PUT(&file, U32(0), U32(streams[i].size), ASTR(names[i]));
        put_padding(&file, 4);
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        put_padding(&file, 4);
        patch_number(&file, offset_at[i], file.size, 4);
        buffer_add(&file, streams[i].data, streams[i].size);
        buffer_free(&streams[i]);
    }
    buffer_free(&writer.rows);
    return file;
}

struct buffer assembly_build(struct bytes pdb)
{
    enum { IN_MEMORY = 0x2000, IN_FILE = 0x200, DIRECTORY_SIZE = 2 * 28, OPTIONAL_SIZE = 96 + 56 };
    struct buffer file = { 0 }, entry = { 0 };

    PUT(&entry, RAW("MPDB", 4));
    put_deflated(&entry, pdb);
    PUT(&file, RAW("MZ", 2), ZEROS(58), U32(64), RAW("PE\0", 4), U16(0x14C), U16(1), ZEROS(12),
        U16(OPTIONAL_SIZE), U16(0), U16(0x10B), ZEROS(90), U32(7), ZEROS(48), U32(IN_MEMORY),
        U32(DIRECTORY_SIZE));
    PUT(&file, ZEROS(8), U32(DIRECTORY_SIZE), U32(IN_MEMORY), U32(DIRECTORY_SIZE), U32(IN_FILE),
        ZEROS(16));
    put_padding(&file, IN_FILE);
    PUT(&file, ZEROS(12), U32(2), ZEROS(12), ZEROS(12), U32(pdb.size ? 17 : 16), U32(entry.size),
        U32(0), U32(IN_FILE + DIRECTORY_SIZE), RAW(entry.data, entry.size));
    buffer_free(&entry);
    return file;
}

struct buffer portable_pdb_sample(void)
{
    return portable_pdb_build(&(struct portable_plan){
        .documents = { { "/src/Cart.cs", "class Cart {}\n", EMBEDDED_PACKED },
                       { "Page.razor", "<p>\n", EMBEDDED_PLAIN } },
        .points = { { 1, 0, 10 },
                    { 1, 4, 0 },
                    { 1, 9, 300 },
                    { 3, 0, 7, 1 },
                    { 3, 200, 70000 },
                    { 3, 210, 2, 1 } },
    });
}
