#include "tests/support/pdb_builder.h"

#include "symbols/pe/section.h"
#include "tests/support/payload.h"

#include <md5.h>
#include <zlib.h>

enum { INFO = 1, TYPES, DBI, IDS, PUBLICS, MODULE, SECTIONS, MOVES, NAMES_STREAM, STREAM_COUNT };
enum { FIRST_ID = 0x1000, HEADER_ENTRY = 0, SOURCE_ENTRY = 8 };
enum { CODE_FLAGS = 0x60000020, DATA_FLAGS = 0x40000040 };

#define PUT(out, ...) put_payload(out, PAYLOAD(__VA_ARGS__), 8)

static void put_section(struct buffer *out, uint32_t start, uint32_t end, uint32_t flags)
{
    PUT(out, ZEROS(8), U32(end - start), U32(start), U32(end - start), U32(start), ZEROS(12),
        U32(flags));
}

static unsigned section_of(uint32_t address)
{
    return address < PDB_SECOND_SECTION ? 1 : 2;
}

static uint32_t offset_of(uint32_t address)
{
    return address - (address < PDB_SECOND_SECTION ? PDB_FIRST_SECTION : PDB_SECOND_SECTION);
}

static void end_record(struct buffer *out, size_t start)
{
    put_padding(out, 4);
    patch_number(out, start, out->size - start - 2, 2);
}

#define PUT_RECORD(out, ...) \
    do { \
        size_t record_start = (out)->size; \
        PUT(out, U16(0), __VA_ARGS__); \
        end_record(out, record_start); \
    } while (0)

/* Each symbol has one type, for its class, and two ids: for its namespace and for itself. */
static uint32_t id_of(size_t index)
{
    return FIRST_ID + 2 * (uint32_t)index + 1;
}

static void put_types(struct buffer *streams, const struct pdb_plan *plan)
{
    for (int stream = TYPES; stream <= IDS; stream += IDS - TYPES)
        PUT(&streams[stream], U32(20040203), U32(56), U32(FIRST_ID), U32(id_of(plan->symbol_count)),
            U32(0), U16(NO_STREAM), ZEROS(34));
    for (size_t i = 0; i < plan->symbol_count; i++) {
        const struct pdb_symbol *symbol = &plan->symbols[i];
        if (symbol->kind != PDB_SITE) {
            PUT(&streams[TYPES], U16(2), U16(0));
            PUT(&streams[IDS], U16(2), U16(0), U16(2), U16(0));
            continue;
        }
        const char *class = symbol->class_name, *space = symbol->namespace_name;
        PUT_RECORD(&streams[TYPES], U16(0x1504), ZEROS(16), U16(0x8004), U32(70000),
                   ASTR(class ? class : ""));
        PUT_RECORD(&streams[IDS], U16(0x1605), U32(0), ASTR(space ? space : ""));
        PUT_RECORD(&streams[IDS], U16(class ? 0x1602 : 0x1601),
                   U32(class   ? FIRST_ID + i
                       : space ? id_of(i) - 1
                               : 0),
                   U32(0), ASTR(symbol->name));
    }
}

static void put_lines(struct buffer *out, const struct pdb_symbol *symbol, size_t index)
{
    size_t count = 0;
    while (count < COUNT_OF(symbol->lines) && symbol->lines[count].line)
        count++;
    if (count > 0 && symbol->kind == PDB_SITE) {
        PUT(out, U32(0xF6), U32(24), U32(1), U32(id_of(index)), U32(HEADER_ENTRY),
            U32(symbol->lines[0].line), U32(1), U32(SOURCE_ENTRY));
    } else if (count > 0) {
        PUT(out, U32(0xF2), U32(12 + 20 * count), U32(offset_of(symbol->address)),
            U16(section_of(symbol->address)), U16(0), U32(symbol->size));
        for (const struct pdb_line *line = symbol->lines; line < symbol->lines + count; line++)
            PUT(out, U32(line->is_in_header ? HEADER_ENTRY : SOURCE_ENTRY), U32(1), U32(20),
                U32(line->offset), U32(line->line | 0x80000000));
    }
}

static void put_files(struct buffer *streams)
{
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5_CTX hash;
    MD5Init(&hash);
    MD5Update(&hash, (const uint8_t *)PDB_SOURCE_TEXT, strlen(PDB_SOURCE_TEXT));
    MD5Final(digest, &hash);
    PUT(&streams[MODULE], U32(0xF4), U32(30), U32(0), U32(0), U32(sizeof PDB_HEADER), U8(16), U8(1),
        RAW(digest, sizeof digest), ZEROS(2));
    PUT(&streams[NAMES_STREAM], U32(0xEFFEEFFE), U32(1), U32(0), ASTR(PDB_HEADER),
        ASTR(PDB_SOURCE));
    PUT(&streams[INFO], U32(17), ASTR("/LinkInfo"), ASTR("/names"), U32(2), U32(4), U32(1), U32(3),
        U32(0), U32(0), U32(MOVES), U32(10), U32(NAMES_STREAM));
}

static void put_symbol(struct buffer *out, const struct pdb_symbol *symbol, size_t index)
{
    size_t start = out->size;
    uint32_t offset = offset_of(symbol->address), section = section_of(symbol->address);
    put_number(out, 0, 2);
    if (symbol->kind == PDB_PROCEDURE)
        PUT(out, U16(0x1110), ZEROS(12), U32(symbol->size), ZEROS(12), U32(offset), U16(section),
            U8(0), ASTR(symbol->name));
    else if (symbol->kind == PDB_METHOD)
        PUT(out, U16(0x112A), ZEROS(12), U32(symbol->size), ZEROS(8), U32(symbol->parent),
            U32(offset), U16(section), ZEROS(3), ASTR(symbol->name));
    else if (symbol->kind == PDB_SITE)
        PUT(out, U16(0x114D), ZEROS(8), U32(id_of(index)), ASTR(symbol->annotations));
    else if (symbol->kind == PDB_SITE_END)
        PUT(out, U16(0x114E));
    else if (symbol->kind == PDB_THUNK)
        PUT(out, U16(0x1102), ZEROS(12), U32(offset), U16(section), U16(symbol->size), U8(0),
            ASTR(symbol->name));
    else if (symbol->kind == PDB_COLD_PART)
        PUT(out, U16(0x1132), ZEROS(8), U32(symbol->size), U32(0), U32(offset),
            U32(offset_of(symbol->parent)), U16(section), U16(section_of(symbol->parent)));
    else
        PUT(out, U16(0x110E), U32(symbol->kind == PDB_PUBLIC ? 2 : 0), U32(offset), U16(section),
            ASTR(symbol->name));
    end_record(out, start);
    if (symbol->kind == PDB_PROCEDURE)
        PUT(out, U16(2), U16(0x1012)); /* a record that is not read */
}

static void put_dbi(struct buffer *out, const struct pdb_plan *plan, size_t module_size,
                    size_t lines_size)
{
    struct buffer modules = { 0 };
    PUT(&modules, ZEROS(34), U16(NO_STREAM), ZEROS(28), ASTR("import.obj"), ASTR("a.lib"));
    put_padding(&modules, 4);
    PUT(&modules, ZEROS(34), U16(MODULE), U32(module_size), U32(0), U32(lines_size), ZEROS(16),
        ASTR("a.obj"), ASTR(""));
    put_padding(&modules, 4);

    enum { SECTION_MAP_SIZE = 44, SKIPPED_PART_SIZE = 4, DEBUG_SLOTS = 11 };
    size_t slots = plan->lacks_section_headers ? 0 : DEBUG_SLOTS;
    PUT(out, U32(UINT32_MAX), U32(19990903), U32(plan->identity.age), ZEROS(8), U16(PUBLICS),
        U16(0), U32(modules.size), U32(SKIPPED_PART_SIZE), U32(SECTION_MAP_SIZE),
        U32(SKIPPED_PART_SIZE), U32(0), U32(0), U32(slots * 2), U32(SKIPPED_PART_SIZE), U16(0),
        U16(plan->is_x86 ? MACHINE_X86 : MACHINE_X64), U32(0));
    PUT(out, RAW(modules.data, modules.size), ZEROS(SKIPPED_PART_SIZE), U16(2), U16(2), ZEROS(16),
        U32(PDB_FIRST_SECTION_END - PDB_FIRST_SECTION), ZEROS(16),
        U32(PDB_SECOND_SECTION_END - PDB_SECOND_SECTION), ZEROS(2 * SKIPPED_PART_SIZE));
    for (size_t slot = 0; slot < slots; slot++)
        put_number(out, slot == 3 ? MOVES : slot == 5 ? SECTIONS : NO_STREAM, 2);
    buffer_free(&modules);
}

/* Writes the blocks last one first, as nothing may rely on their order, and lists them. */
static void scatter(struct buffer *file, size_t block_size, struct bytes stream,
                    struct buffer *list)
{
    size_t count = (stream.size + block_size - 1) / block_size;
    for (size_t block = count; block-- > 0;) {
        size_t start = block * block_size;
        buffer_add(file, stream.data + start, MIN(block_size, stream.size - start));
        put_padding(file, block_size);
    }
    for (size_t block = 0; block < count; block++)
        put_number(list, file->size / block_size - 1 - block, 4);
}

static struct buffer pack_streams(const struct buffer *streams, size_t block_size)
{
    struct buffer file = { 0 }, directory = { 0 }, list = { 0 }, head = { 0 };
    PUT(&file, ZEROS(block_size));
    put_number(&directory, STREAM_COUNT, 4);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        put_number(&directory, streams[i].size ? streams[i].size : UINT32_MAX, 4);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        scatter(&file, block_size, buffer_bytes(&streams[i]), &directory);
    scatter(&file, block_size, buffer_bytes(&directory), &list);

    PUT(&head, ASTR("Microsoft C/C++ MSF 7.00\r\n\032DS"), ZEROS(2), U32(block_size), U32(1),
        U32(0), U32(directory.size), U32(0));
    scatter(&file, block_size, buffer_bytes(&list), &head);
    patch_number(&head, 40, file.size / block_size, 4);
    memcpy(file.data, head.data, head.size);
    buffer_free(&directory);
    buffer_free(&list);
    buffer_free(&head);
    return file;
}

struct buffer pdb_build(const struct pdb_plan *plan)
{
    struct buffer streams[STREAM_COUNT] = { 0 };
    PUT(&streams[INFO], U32(20000404), U32(0), U32(plan->identity.age + plan->edits),
        RAW(plan->identity.guid.bytes, 16));
    put_number(&streams[MODULE], 4, 4);
    for (size_t i = 0; i < plan->symbol_count; i++) {
        const struct pdb_symbol *symbol = &plan->symbols[i];
        bool is_public = symbol->kind == PDB_PUBLIC || symbol->kind == PDB_PUBLIC_DATA;
        put_symbol(&streams[is_public ? PUBLICS : MODULE], symbol, i);
    }
    size_t symbols_size = streams[MODULE].size;
    for (size_t i = 0; i < plan->symbol_count; i++)
        put_lines(&streams[MODULE], &plan->symbols[i], i);
    if (streams[MODULE].size > symbols_size) {
        put_files(streams);
        put_types(streams, plan);
    }
    put_dbi(&streams[DBI], plan, symbols_size, streams[MODULE].size - symbols_size);
    buffer_add_text(&streams[MODULE], "references, which are no records");
    put_section(&streams[SECTIONS], PDB_FIRST_SECTION, PDB_FIRST_SECTION_END, CODE_FLAGS);
    put_section(&streams[SECTIONS], PDB_SECOND_SECTION, PDB_SECOND_SECTION_END, CODE_FLAGS);
    for (size_t i = 0; i < plan->move_count; i++)
        PUT(&streams[MOVES], U32(plan->moves[i].from), U32(plan->moves[i].to));

    struct buffer file = pack_streams(streams, plan->block_size ? plan->block_size : 512);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        buffer_free(&streams[i]);
    return file;
}

/* The export directory lies in the code section, as it does in older images. */
static void put_exports(struct buffer *out, const struct pe_plan *plan)
{
    enum { ADDRESSES = 40, NAMES = ADDRESSES + 32, INDEXES = NAMES + 32, TEXT = INDEXES + 16 };
    size_t start = out->size, count = 0, named = 0;
    PUT(out, ZEROS(16), U32(1), ZEROS(8), U32(start + ADDRESSES), U32(start + NAMES),
        U32(start + INDEXES), ZEROS(TEXT - ADDRESSES));
    for (; count < COUNT_OF(plan->exports) && plan->exports[count].address; count++) {
        patch_number(out, start + ADDRESSES + count * 4, plan->exports[count].address, 4);
        if (!plan->exports[count].name)
            continue;
        patch_number(out, start + NAMES + named * 4, out->size, 4);
        patch_number(out, start + INDEXES + named++ * 2, count, 2);
        PUT(out, ASTR(plan->exports[count].name));
    }
    patch_number(out, start + 20, count, 4);
    patch_number(out, start + 24, named, 4);
}

/* Everything lies in the file where it does in memory. */
struct buffer pe_build(const struct pe_plan *plan)
{
    struct buffer file = { 0 };
    size_t bounds = 0, before_directories = plan->is_x86 ? 96 : 112;
    while (bounds < COUNT_OF(plan->bounds) && plan->bounds[bounds].start)
        bounds++;
    PUT(&file, RAW("MZ", 2), ZEROS(58), U32(64), RAW("PE\0", 4),
        U16(plan->is_x86 ? MACHINE_X86 : MACHINE_X64), U16(2), U32(plan->link_time), ZEROS(8),
        U16(before_directories + 32), U16(0));
    PUT(&file, U16(plan->is_x86 ? 0x10B : 0x20B), ZEROS(54), U32(PE_SIZE),
        ZEROS(before_directories - 64), U32(4), U32(PE_FORWARDER),
        U32(plan->exports[0].address ? 0x400 : 0), ZEROS(16), U32(PE_DATA), U32(bounds * 12));
    put_section(&file, PE_CODE, PE_DATA, CODE_FLAGS);
    put_section(&file, PE_DATA, PE_SIZE, DATA_FLAGS);
    put_padding(&file, PE_FORWARDER);
    put_exports(&file, plan);
    put_padding(&file, PE_DATA);
    for (size_t i = 0; i < bounds; i++)
        PUT(&file, U32(plan->bounds[i].start), U32(plan->bounds[i].end), U32(0));
    put_padding(&file, PE_SIZE);
    return file;
}

/* A block of MSZIP is "CK" and a deflate stream; a checksum of 0 means that there is none. */
static void put_cabinet_block(struct buffer *out, struct bytes plain)
{
    enum { ZLIB_HEADER = 2, ZLIB_TRAILER = 4 };
    uLongf size = compressBound(plain.size);
    uint8_t *packed = allocate(size, 1);
    compress(packed, &size, plain.data, plain.size);
    size -= ZLIB_HEADER + ZLIB_TRAILER;
    PUT(out, U32(0), U16(size + 2), U16(plain.size), RAW("CK", 2), RAW(packed + ZLIB_HEADER, size));
    free(packed);
}

struct buffer cabinet_build(const char *name, struct bytes content)
{
    enum { BLOCK = 32768, FOLDER = 36, FILES = 44, MSZIP = 1 };
    struct buffer file = { 0 };
    PUT(&file, RAW("MSCF", 4), ZEROS(12), U32(FILES), U32(0), U8(3), U8(1), U16(1), U16(1),
        ZEROS(6));
    PUT(&file, U32(0), U16((content.size + BLOCK - 1) / BLOCK), U16(MSZIP));
    PUT(&file, U32(content.size), ZEROS(12), ASTR(name));
    patch_number(&file, FOLDER, file.size, 4);
    for (size_t start = 0; start < content.size; start += BLOCK)
        put_cabinet_block(&file, bytes_of(content.data + start, MIN(BLOCK, content.size - start)));
    patch_number(&file, 8, file.size, 4);
    return file;
}

struct buffer pdb_sample(void)
{
    static const struct moved_code moves[] = { { 0x1000, 0x1000 }, { 0x90000, 0 } };
    return pdb_build(&(struct pdb_plan){
        PDB_SYMBOLS({ PDB_PROCEDURE, 0x1000, 0x20, .name = "shop::total",
                      .lines = { { 0, 10 }, { 8, 3, true } } },
                    { PDB_SITE, .name = "{ctor}", .class_name = "Cart",
                      .annotations = "\x0B\x24\x05\x08\x03\x04\x04\x10", .lines = { { 0, 20 } } },
                    { PDB_SITE, .name = "min", .namespace_name = "std",
                      .annotations = "\x0C\x08\x08", .lines = { { 0, 30 } } },
                    { .kind = PDB_SITE_END }, { .kind = PDB_SITE_END },
                    { PDB_METHOD, 0x1100, 0x20, "Main", 0x06000001, .lines = { { 0, 7 } } },
                    { PDB_PUBLIC, 0x1040, .name = "??$twice@J@shop@@YAJJ@Z" },
                    { PDB_PUBLIC_DATA, 0x1050, .name = "counter" },
                    { PDB_THUNK, 0x1060, 6, .name = "Sleep" },
                    { PDB_COLD_PART, 0x80000, 0x10, .parent = 0x1000 }),
        .moves = moves,
        .move_count = COUNT_OF(moves),
    });
}

struct buffer pe_sample(void)
{
    return pe_build(&(struct pe_plan){
        .exports = { { 0x1000, "plain" }, { 0x1040, NULL }, { PE_FORWARDER, "Sleepy" } },
        .bounds = { { 0x1000, 0x1020 }, { 0x1020, 0x1040 } },
    });
}
