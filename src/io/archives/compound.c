#include "io/archives/compound.h"

#include "base/arena.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/number.h"
#include "base/text.h"

#include <stdio.h>

enum { HEADER_SIZE = 512, SECTOR_SHIFT_AT = 0x1E, FAT_COUNT_AT = 0x2C, LARGEST_SECTOR = 4096 };
enum { MINI_SECTOR_SIZE = 64, MINI_STREAM_LIMIT = 4096, ENTRY_SIZE = 128, NAME_SIZE = 64 };
enum { TYPE_STORAGE = 1, TYPE_STREAM = 2, TYPE_ROOT = 5 };

static const uint32_t LAST_SECTOR = 0xFFFFFFFA, END_OF_CHAIN = 0xFFFFFFFE;

struct numbers {
    ARRAY(uint32_t) list;
};

/* A run of a stream's bytes that lie together in the file. */
struct extent {
    uint64_t offset, size;
};

struct entry {
    struct compound_entry shown;
    uint32_t siblings[2], child, first_sector;
    bool is_linked;
    uint64_t size;
    size_t first_extent, extent_count; /* these hold less than `size` when the chain is broken */
};

struct compound {
    struct file *file;
    struct arena names;
    ARRAY(struct entry) entries;
    ARRAY(struct extent) extents;
};

/* The FAT or the mini FAT: for each sector that exists, the next one of its chain. */
struct allocation {
    struct numbers next;
    bool *is_taken;
    uint32_t sector_count, sector_size;
};

struct opening {
    struct compound *compound;
    struct error *damage;
    struct allocation fat, mini_fat;
    struct numbers mini_stream; /* the sectors that hold the mini sectors */
    uint8_t room[LARGEST_SECTOR];
};

struct header {
    uint32_t fat_count, directory, mini_fat, difat; /* the last three are first sectors */
    struct bytes fat_sectors; /* the first 109; the DIFAT lists the others */
};

bool is_compound(struct bytes head)
{
    return bytes_start_with(head, "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1");
}

static void note_damage(struct opening *opening, const char *part, const char *fault)
{
    if (opening->damage->kind == ERROR_NONE)
        error_set(opening->damage, ERROR_INPUT, "the compound file is damaged: its %s %s", part,
                  fault);
}

static void note_cut(struct opening *opening, const char *part)
{
    if (opening->damage->kind == ERROR_NONE)
        error_set(opening->damage, ERROR_INPUT,
                  "the compound file is truncated at byte %s, before the end of its %s",
                  number_grouped((double)file_size(opening->compound->file), 0).text, part);
}

static uint64_t sector_offset(const struct opening *opening, uint32_t sector)
{
    return ((uint64_t)sector + 1) * opening->fat.sector_size;
}

static struct cursor read_sector(struct opening *opening, uint32_t sector)
{
    size_t size = file_read_at(opening->compound->file, sector_offset(opening, sector),
                               opening->room, opening->fat.sector_size);
    return cursor_over(bytes_of(opening->room, size));
}

static void size_table(struct allocation *table, uint64_t sector_count, uint32_t sector_size)
{
    table->sector_count = (uint32_t)MIN(sector_count, LAST_SECTOR);
    table->sector_size = sector_size;
    table->is_taken = allocate(table->sector_count, sizeof *table->is_taken);
}

/* False, with the damage noted, unless the sector exists and has no other use. */
static bool take_sector(struct opening *opening, struct allocation *table, uint32_t sector,
                        const char *part)
{
    if (sector < table->sector_count && !table->is_taken[sector]) {
        table->is_taken[sector] = true;
        return true;
    }
    if (sector < table->sector_count)
        note_damage(opening, part, "loops, or runs into another part");
    else if (sector <= LAST_SECTOR && table == &opening->fat)
        note_cut(opening, part);
    else
        note_damage(opening, part, "breaks off");
    return false;
}

/* The sectors that hold `size` bytes from `first` on; with UINT64_MAX, the whole chain. */
static struct numbers follow_chain(struct opening *opening, struct allocation *table,
                                   uint32_t first, uint64_t size, const char *part)
{
    struct numbers chain = { 0 };
    for (uint32_t sector = first; (uint64_t)chain.list.count * table->sector_size < size;) {
        if ((sector == END_OF_CHAIN && size == UINT64_MAX) ||
            !take_sector(opening, table, sector, part))
            break;
        ARRAY_PUSH(chain.list, sector);
        sector = sector < table->next.list.count ? table->next.list.items[sector] : NONE;
    }
    return chain;
}

static void add_numbers(struct numbers *numbers, struct cursor c)
{
    while (cursor_left(&c) >= 4)
        ARRAY_PUSH(numbers->list, cursor_u32(&c));
}

static bool read_header(struct opening *opening, uint8_t room[HEADER_SIZE], struct header *header)
{
    const struct file *file = opening->compound->file;
    struct cursor c = cursor_over(bytes_of(room, file_read_at(file, 0, room, HEADER_SIZE)));
    cursor_seek(&c, SECTOR_SHIFT_AT);
    unsigned shift = cursor_u16(&c);
    cursor_seek(&c, FAT_COUNT_AT);
    header->fat_count = cursor_u32(&c);
    header->directory = cursor_u32(&c);
    cursor_skip(&c, 8);
    header->mini_fat = cursor_u32(&c);
    cursor_skip(&c, 4);
    header->difat = cursor_u32(&c);
    cursor_skip(&c, 4);
    header->fat_sectors = cursor_take(&c, cursor_left(&c));

    bool has_known_sectors = shift == 9 || shift == 12; /* versions 3 and 4 */
    if (c.size < HEADER_SIZE)
        note_cut(opening, "header");
    else if (!has_known_sectors)
        note_damage(opening, "header", "gives a size of sectors that does not exist");
    else
        size_table(&opening->fat, MAX(file_size(file) >> shift, 1) - 1, 1U << shift);
    return opening->fat.sector_size != 0;
}

/* A sector of the DIFAT lists sectors of the FAT, and ends in the next sector of the DIFAT. */
static struct numbers list_fat_sectors(struct opening *opening, const struct header *header)
{
    struct numbers sectors = { 0 };
    add_numbers(&sectors, cursor_over(header->fat_sectors));
    for (uint32_t difat = header->difat; sectors.list.count < header->fat_count &&
                                         take_sector(opening, &opening->fat, difat, "DIFAT");) {
        add_numbers(&sectors, read_sector(opening, difat));
        difat = sectors.list.items[--sectors.list.count];
    }
    sectors.list.count = MIN(sectors.list.count, header->fat_count);
    return sectors;
}

static void read_fat(struct opening *opening, const struct header *header)
{
    struct numbers sectors = list_fat_sectors(opening, header), *next = &opening->fat.next;
    for (size_t i = 0; i < sectors.list.count && next->list.count < opening->fat.sector_count;
         i++) {
        if (take_sector(opening, &opening->fat, sectors.list.items[i], "FAT"))
            add_numbers(next, read_sector(opening, sectors.list.items[i]));
        while (next->list.count < (i + 1) * (opening->fat.sector_size / 4))
            ARRAY_PUSH(next->list, NONE);
    }
    ARRAY_FREE(sectors.list);
}

static struct entry read_entry(struct opening *opening, struct bytes stored)
{
    struct cursor c = cursor_over(stored);
    struct entry entry = { 0 };
    struct cursor name = cursor_over(cursor_take(&c, NAME_SIZE));
    cursor_skip(&c, 2);
    unsigned type = cursor_u8(&c);
    if (type != TYPE_STORAGE && type != TYPE_STREAM && type != TYPE_ROOT)
        return entry;
    cursor_skip(&c, 1);
    entry.siblings[0] = cursor_u32(&c);
    entry.siblings[1] = cursor_u32(&c);
    entry.child = cursor_u32(&c);
    cursor_skip(&c, 36);
    entry.first_sector = cursor_u32(&c);
    /* Writers of version 3 may leave junk in the upper half of the size. */
    entry.size = opening->fat.sector_size == LARGEST_SECTOR ? cursor_u64(&c) : cursor_u32(&c);
    entry.size = MIN(entry.size, INT64_MAX);
    entry.shown.is_stream = type == TYPE_STREAM;

    struct buffer text = { 0 };
    utf8_add_utf16(&text, cursor_text16(&name));
    entry.shown.name = arena_take(&opening->compound->names, &text);
    return entry;
}

static void read_directory(struct opening *opening, uint32_t first)
{
    struct numbers chain = follow_chain(opening, &opening->fat, first, UINT64_MAX, "directory");
    for (size_t i = 0; i < chain.list.count; i++) {
        struct cursor c = read_sector(opening, chain.list.items[i]);
        while (cursor_left(&c) >= ENTRY_SIZE && opening->compound->entries.count < LAST_SECTOR)
            ARRAY_PUSH(opening->compound->entries,
                       read_entry(opening, cursor_take(&c, ENTRY_SIZE)));
    }
    ARRAY_FREE(chain.list);
}

static void link_entry(struct opening *opening, uint32_t index, uint32_t parent,
                       struct numbers *pending)
{
    struct compound *compound = opening->compound;
    if (index == NONE)
        return;
    if (index >= compound->entries.count || !compound->entries.items[index].shown.name ||
        compound->entries.items[index].is_linked) {
        note_damage(opening, "directory", "loops, or lacks an entry");
        return;
    }
    compound->entries.items[index].is_linked = true;
    compound->entries.items[index].shown.parent = parent;
    ARRAY_PUSH(pending->list, index);
}

/* The children of a storage form a binary tree. An entry that no tree reaches stays in the root. */
static void find_parents(struct opening *opening)
{
    struct numbers pending = { 0 };
    link_entry(opening, COMPOUND_ROOT, COMPOUND_ROOT, &pending);
    while (pending.list.count) {
        uint32_t index = pending.list.items[--pending.list.count];
        const struct entry *entry = &opening->compound->entries.items[index];
        link_entry(opening, entry->siblings[0], entry->shown.parent, &pending);
        link_entry(opening, entry->siblings[1], entry->shown.parent, &pending);
        if (!entry->shown.is_stream)
            link_entry(opening, entry->child, index, &pending);
    }
    ARRAY_FREE(pending.list);
}

/* Small streams lie in mini sectors, which are pieces of the root's own stream. */
static void read_mini_fat(struct opening *opening, uint32_t first)
{
    const struct entry *root = &opening->compound->entries.items[COMPOUND_ROOT];
    struct allocation *fat = &opening->fat;
    opening->mini_stream =
        follow_chain(opening, fat, root->first_sector, root->size, "mini stream");
    uint64_t size = (uint64_t)opening->mini_stream.list.count * fat->sector_size;
    size_table(&opening->mini_fat, size / MINI_SECTOR_SIZE, MINI_SECTOR_SIZE);

    struct numbers chain = follow_chain(opening, fat, first, size ? UINT64_MAX : 0, "mini FAT");
    for (size_t i = 0; i < chain.list.count; i++)
        add_numbers(&opening->mini_fat.next, read_sector(opening, chain.list.items[i]));
    ARRAY_FREE(chain.list);
}

static uint64_t mini_sector_offset(const struct opening *opening, uint32_t mini_sector)
{
    uint64_t place = (uint64_t)mini_sector * MINI_SECTOR_SIZE, size = opening->fat.sector_size;
    return sector_offset(opening, opening->mini_stream.list.items[place / size]) + place % size;
}

static void locate_stream(struct opening *opening, struct entry *entry)
{
    struct compound *compound = opening->compound;
    bool is_mini = entry->size < MINI_STREAM_LIMIT;
    struct allocation *table = is_mini ? &opening->mini_fat : &opening->fat;
    char part[2 * NAME_SIZE];
    snprintf(part, sizeof part, "stream %s", entry->shown.name);
    struct numbers chain = follow_chain(opening, table, entry->first_sector, entry->size, part);

    entry->first_extent = compound->extents.count;
    for (uint64_t i = 0, end = 0; i < chain.list.count; i++) {
        uint32_t sector = chain.list.items[i];
        struct extent piece = {
            is_mini ? mini_sector_offset(opening, sector) : sector_offset(opening, sector),
            MIN(table->sector_size, entry->size - i * table->sector_size),
        };
        if (piece.offset == end)
            ARRAY_LAST(compound->extents).size += piece.size;
        else
            ARRAY_PUSH(compound->extents, piece);
        end = piece.offset + piece.size;
    }
    entry->extent_count = compound->extents.count - entry->first_extent;
    ARRAY_FREE(chain.list);
}

static void read_entries(struct opening *opening, const struct header *header)
{
    struct compound *compound = opening->compound;
    read_fat(opening, header);
    read_directory(opening, header->directory);
    find_parents(opening);
    if (compound->entries.count == 0)
        return;
    read_mini_fat(opening, header->mini_fat);
    for (size_t i = 0; i < compound->entries.count; i++)
        if (compound->entries.items[i].shown.is_stream)
            locate_stream(opening, &compound->entries.items[i]);
}

static void free_table(struct allocation *table)
{
    ARRAY_FREE(table->next.list);
    free(table->is_taken);
}

struct compound *compound_open(struct file *file, struct error *damage)
{
    struct compound *compound = allocate(1, sizeof *compound);
    compound->file = file_share(file);

    struct opening opening = { .compound = compound, .damage = damage };
    uint8_t room[HEADER_SIZE];
    struct header header;
    if (read_header(&opening, room, &header))
        read_entries(&opening, &header);
    free_table(&opening.fat);
    free_table(&opening.mini_fat);
    ARRAY_FREE(opening.mini_stream.list);
    return compound;
}

void compound_close(struct compound *compound)
{
    file_close(compound->file);
    arena_free(&compound->names);
    ARRAY_FREE(compound->entries);
    ARRAY_FREE(compound->extents);
    free(compound);
}

uint32_t compound_entry_count(const struct compound *compound)
{
    return (uint32_t)compound->entries.count;
}

const struct compound_entry *compound_entry(const struct compound *compound, uint32_t index)
{
    return &compound->entries.items[index].shown;
}

struct reading {
    const struct compound *compound;
    const struct entry *entry;
    size_t extent; /* counted within the entry */
    uint64_t done_of_extent, done;
};

static size_t read_extents(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct reading *reading = state;
    const struct entry *entry = reading->entry;
    size_t got = 0;
    if (reading->extent < entry->extent_count) {
        struct extent extent =
            reading->compound->extents.items[entry->first_extent + reading->extent];
        got = file_read_at(reading->compound->file, extent.offset + reading->done_of_extent, into,
                           (size_t)MIN(size, extent.size - reading->done_of_extent));
        reading->done += got;
        reading->done_of_extent += got;
        if (reading->done_of_extent == extent.size) {
            reading->extent++;
            reading->done_of_extent = 0;
        }
    }
    if (got == 0 && reading->done < entry->size)
        error_set(damage, ERROR_INPUT, "only the first %s of its %s stored bytes can be found",
                  number_grouped((double)reading->done, 0).text,
                  number_grouped((double)entry->size, 0).text);
    return got;
}

static uint64_t extents_consumed(const void *state)
{
    return ((const struct reading *)state)->done;
}

struct stream *compound_stream(const struct compound *compound, uint32_t index)
{
    static const struct stream_source source = { read_extents, extents_consumed, free, NULL };
    struct reading *reading = allocate(1, sizeof *reading);
    *reading = (struct reading){ .compound = compound, .entry = &compound->entries.items[index] };
    return stream_new(&source, reading, reading->entry->size);
}
