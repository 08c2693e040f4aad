#include "tests/support/compound_builder.h"

#include "tests/support/payload.h"
#include "tests/support/xca_compress.h"

#include <stdlib.h>
#include <zlib.h>

enum { MINI_SECTOR = 64, MINI_LIMIT = 4096, ENTRY_SIZE = 128, HEADER_FAT_COUNT = 109 };

static const uint32_t FREE = 0xFFFFFFFF, END = 0xFFFFFFFE, FAT = 0xFFFFFFFD, DIFAT = 0xFFFFFFFC;

/* Sectors of one size, and the table that chains them. */
struct area {
    size_t sector_size;
    bool backwards;
    struct buffer sectors, table;
};

static void pad(struct buffer *buffer, size_t multiple, char filler)
{
    while (buffer->size % multiple)
        buffer_add_char(buffer, filler);
}

static size_t sectors_for(size_t size, size_t sector_size)
{
    return (size + sector_size - 1) / sector_size;
}

/* Returns the first sector. */
static uint32_t add_chain(struct area *area, struct bytes content)
{
    size_t base = area->table.size / 4, count = sectors_for(content.size, area->sector_size);
    for (size_t i = 0; i < count; i++) {
        size_t piece = area->backwards ? count - 1 - i : i, at = piece * area->sector_size;
        size_t next = area->backwards ? base + i - 1 : base + i + 1;
        buffer_add(&area->sectors, content.data + at, MIN(area->sector_size, content.size - at));
        pad(&area->sectors, area->sector_size, 0);
        put_number(&area->table, piece + 1 == count ? END : next, 4);
    }
    return count == 0 ? END : (uint32_t)(area->backwards ? base + count - 1 : base);
}

static uint32_t next_child(const struct compound_item *items, size_t count, size_t parent,
                           size_t after)
{
    for (size_t number = after + 1; number <= count; number++)
        if (items[number - 1].parent == parent)
            return (uint32_t)number;
    return FREE;
}

static void put_entry(struct buffer *out, const char *name, unsigned type, uint32_t sibling,
                      uint32_t child)
{
    size_t name_size = 2 * (strlen(name) + 1);
    put_payload(out,
                PAYLOAD(WSTR(name), ZEROS(64 - name_size), U16(name_size), U8(type), U8(1),
                        U32(FREE), U32(sibling), U32(child), ZEROS(48)),
                0);
}

static void place_entry(struct buffer *directory, size_t number, uint32_t first, size_t size)
{
    patch_number(directory, number * ENTRY_SIZE + 116, first, 4);
    patch_number(directory, number * ENTRY_SIZE + 120, size, 8);
}

static bool is_mini(const struct compound_item *item)
{
    return item->content.data && item->content.size < MINI_LIMIT;
}

static struct buffer build_directory(const struct compound_item *items, size_t count,
                                     struct area *mini)
{
    struct buffer directory = { 0 };
    put_entry(&directory, "Root Entry", 5, FREE, next_child(items, count, 0, 0));
    for (size_t number = 1; number <= count; number++) {
        const struct compound_item *item = &items[number - 1];
        put_entry(&directory, item->name, item->content.data ? 2 : 1,
                  next_child(items, count, item->parent, number),
                  item->content.data ? FREE : next_child(items, count, number, number));
        if (is_mini(item))
            place_entry(&directory, number, add_chain(mini, item->content), item->content.size);
    }
    return directory;
}

struct layout {
    size_t fat_count, difat_count, directory_count, mini_fat_count;
    uint32_t mini_fat;
};

static void plan_tables(struct layout *layout, size_t other_sectors, size_t sector_size)
{
    size_t per_sector = sector_size / 4;
    while (layout->fat_count * per_sector <
           other_sectors + layout->fat_count + layout->difat_count) {
        layout->fat_count++;
        layout->difat_count = sectors_for(
            MAX(layout->fat_count, HEADER_FAT_COUNT) - HEADER_FAT_COUNT, per_sector - 1);
    }
}

static void put_header(struct buffer *file, unsigned version, const struct layout *layout)
{
    put_payload(file,
                PAYLOAD(RAW("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", 8), ZEROS(16), U16(0x3E),
                        U16(version), U16(0xFFFE), U16(version == 3 ? 9 : 12), U16(6), ZEROS(6),
                        U32(version == 3 ? 0 : layout->directory_count), U32(layout->fat_count),
                        U32(layout->fat_count + layout->difat_count), U32(0), U32(MINI_LIMIT),
                        U32(layout->mini_fat), U32(layout->mini_fat_count),
                        U32(layout->difat_count ? layout->fat_count : END),
                        U32(layout->difat_count)),
                0);
    for (size_t i = 0; i < HEADER_FAT_COUNT; i++)
        put_number(file, i < layout->fat_count ? i : FREE, 4);
}

static void put_difat(struct buffer *file, const struct layout *layout, size_t sector_size)
{
    for (size_t i = 1, listed = HEADER_FAT_COUNT; i <= layout->difat_count; i++) {
        for (size_t slot = 1; slot < sector_size / 4; slot++, listed++)
            put_number(file, listed < layout->fat_count ? listed : FREE, 4);
        put_number(file, i < layout->difat_count ? layout->fat_count + i : END, 4);
    }
}

struct buffer compound_build(struct compound_options options, const struct compound_item *items,
                             size_t count)
{
    size_t size = options.version == 3 ? 512 : 4096;
    struct area mini = { MINI_SECTOR, .backwards = options.backwards };
    struct area area = { size, .backwards = options.backwards };
    struct buffer directory = build_directory(items, count, &mini), file = { 0 };
    pad(&directory, size, 0);
    pad(&mini.table, size, '\xFF');

    struct layout layout = { .directory_count = directory.size / size,
                             .mini_fat_count = mini.table.size / size };
    size_t others =
        layout.directory_count + layout.mini_fat_count + sectors_for(mini.sectors.size, size);
    for (size_t i = 0; i < count; i++)
        others += is_mini(&items[i]) ? 0 : sectors_for(items[i].content.size, size);
    plan_tables(&layout, others, size);
    for (size_t i = 0; i < layout.fat_count + layout.difat_count; i++)
        put_number(&area.table, i < layout.fat_count ? FAT : DIFAT, 4);
    for (size_t i = 1; i <= layout.directory_count; i++)
        put_number(&area.table, i < layout.directory_count ? area.table.size / 4 + 1 : END, 4);

    layout.mini_fat = add_chain(&area, buffer_bytes(&mini.table));
    place_entry(&directory, 0, add_chain(&area, buffer_bytes(&mini.sectors)), mini.sectors.size);
    for (size_t i = 0; i < count; i++)
        if (items[i].content.size >= MINI_LIMIT)
            place_entry(&directory, i + 1, add_chain(&area, items[i].content),
                        items[i].content.size);

    put_header(&file, options.version, &layout);
    pad(&file, size, 0);
    buffer_add(&file, area.table.data, area.table.size);
    pad(&file, size, '\xFF');
    put_difat(&file, &layout, size);
    buffer_add(&file, directory.data, directory.size);
    buffer_add(&file, area.sectors.data, area.sectors.size);

    struct buffer *parts[] = { &directory, &mini.sectors, &mini.table, &area.sectors, &area.table };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_free(parts[i]);
    return file;
}

static void put_chunk(struct buffer *out, struct bytes plain)
{
    struct buffer packed = { 0 };
    xpress_huffman_compress(plain, &packed);
    struct bytes stored = packed.size < plain.size ? buffer_bytes(&packed) : plain;
    put_payload(out,
                PAYLOAD(U32(crc32(0, plain.data, (uInt)plain.size)), U32(plain.size),
                        U32(crc32(0, stored.data, (uInt)stored.size)), U32(stored.size),
                        RAW(stored.data, stored.size)),
                0);
    buffer_free(&packed);
}

struct buffer diagsession_pack(struct bytes plain, size_t segment_size, size_t chunk_size)
{
    struct buffer out = { 0 };
    for (size_t start = 0; start < plain.size; start += segment_size) {
        size_t end = MIN(start + segment_size, plain.size), header_at = out.size;
        put_number(&out, end - start, 8);
        for (size_t at = start; at < end; at += chunk_size)
            put_chunk(&out, bytes_of(plain.data + at, MIN(chunk_size, end - at)));
        patch_number(&out, header_at + 4, out.size - header_at - 8, 4);
    }
    return out;
}

struct buffer diagsession_names(const char *const *pairs)
{
    enum { SECTION_AT = 48, INDEX_AT = 56, FIRST_ID = 2 };
    size_t count = 0;
    while (pairs[2 * count])
        count++;
    struct buffer set = { 0 };
    put_payload(&set,
                PAYLOAD(U16(0xFFFE), ZEROS(22), U32(1), ZEROS(16), U32(SECTION_AT), U32(0),
                        U32(count + 1), U32(0), U32(16 + 8 * count), ZEROS(8 * count), U32(count)),
                0);
    for (size_t i = 0; i < count; i++) {
        const char *name = pairs[2 * i];
        put_payload(&set, PAYLOAD(U32(FIRST_ID + i), U32(strlen(name) + 1), WSTR(name)), 0);
        pad(&set, 4, 0);
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = pairs[2 * i + 1];
        patch_number(&set, INDEX_AT + 8 * (i + 1), FIRST_ID + i, 4);
        patch_number(&set, INDEX_AT + 8 * (i + 1) + 4, set.size - SECTION_AT, 4);
        put_payload(&set, PAYLOAD(U32(8), U32(2 * (strlen(name) + 1)), WSTR(name)), 0);
        pad(&set, 4, 0);
    }
    patch_number(&set, SECTION_AT, set.size - SECTION_AT, 4);
    return set;
}

struct buffer diagsession_build(struct compound_options options, struct bytes etl, struct bytes pdb)
{
    static const char metadata[] =
        "<Package xmlns='urn:diagnosticshub-package-metadata-2-1'><Content>"
        "<Resource Name='SymCache' ResourcePackageUriPrefix='B2'/>"
        "<Resource Name='app.etl' ResourcePackageUriPrefix='A1'/></Content></Package>";
    struct buffer parts[] = {
        diagsession_names((const char *[]){ "E1", "a1", "E10", "B2", NULL }),
        diagsession_pack(etl, 1 << 20, 1 << 16),
        diagsession_names((const char *[]){ "F1", "app.pdb", NULL }),
        diagsession_pack(pdb, 1 << 20, 1 << 16),
    };
    const struct compound_item items[] = {
        { "metadata.xml", .content = bytes_of_text(metadata) },
        { "\5Names", .content = buffer_bytes(&parts[0]) },
        { "E1", .content = buffer_bytes(&parts[1]) },
        { .name = "E10" },
        { "\5Names", buffer_bytes(&parts[2]), 4 },
        { "F1", buffer_bytes(&parts[3]), 4 },
    };
    struct buffer file = compound_build(options, items, pdb.data ? COUNT_OF(items) : 3);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_free(&parts[i]);
    return file;
}
