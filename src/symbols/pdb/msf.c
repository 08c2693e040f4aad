#include "symbols/pdb/msf.h"

#include "base/map.h"
#include "base/number.h"

#include <inttypes.h>

enum { SMALLEST_BLOCK = 512, LARGEST_BLOCK = 64 * 1024, FIRST_READ = 8 * 1024 };

static const char magic[32] = "Microsoft C/C++ MSF 7.00\r\n\x1a"
                              "DS\0\0";

struct msf_stream {
    uint32_t size;
    struct bytes blocks; /* their 32-bit numbers */
};

struct msf {
    struct file *file;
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
        /* Blocks that follow one another in the file take one read. */
        for (struct cursor ahead = blocks; piece < size; blocks = ahead) {
            if (cursor_u32(&ahead) != block + (skipped + piece) / msf->block_size)
                break;
            piece = MIN(size, piece + msf->block_size);
        }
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

void msf_close(struct msf *msf)
{
    file_close(msf->file);
    ARRAY_FREE(msf->streams);
    free(msf->directory);
    free(msf);
}

struct msf *msf_open(struct file *file, struct error *error)
{
    struct msf *msf = allocate(1, sizeof *msf);
    msf->file = file_share(file);
    msf->window_stream = NONE;
    if (read_container(msf, error))
        return msf;
    msf_close(msf);
    return NULL;
}

struct msf_span msf_whole(const struct msf *msf, uint32_t stream)
{
    uint32_t size = stream < msf->streams.count ? msf->streams.items[stream].size : 0;
    return (struct msf_span){ stream, 0, size };
}

/* A read that carries on from the last one gets a whole window, and a jump only a little. */
static bool fill_window(struct msf *msf, struct msf_span rest, size_t size)
{
    bool carries_on = rest.stream == msf->window_stream && rest.start >= msf->window_offset &&
                      rest.start <= msf->window_offset + msf->window_size;
    msf->window_offset = rest.start;
    msf->window_size =
        (size_t)MIN(rest.end - rest.start, carries_on ? MSF_READ_LIMIT : MAX(size, FIRST_READ));
    bool ok = copy_from_stream(msf, msf->streams.items[rest.stream], rest.start, msf->window,
                               msf->window_size);
    msf->window_stream = ok ? rest.stream : NONE;
    return ok;
}

struct cursor msf_read(struct msf *msf, struct msf_span span, size_t size)
{
    struct msf_span rest = msf_after(msf_whole(msf, span.stream), span.start);
    uint64_t end = MIN(span.end, rest.end);
    if (span.start >= end)
        return (struct cursor){ 0 };
    size = (size_t)MIN(MIN(size, MSF_READ_LIMIT), end - span.start);

    bool is_at_hand = span.stream == msf->window_stream && span.start >= msf->window_offset &&
                      span.start + size <= msf->window_offset + msf->window_size;
    if (!is_at_hand && !fill_window(msf, rest, size))
        return (struct cursor){ 0 };
    return cursor_over(bytes_of(msf->window + (span.start - msf->window_offset), size));
}

struct cursor msf_next_record(struct msf *msf, struct msf_span *records)
{
    struct cursor c = msf_read(msf, *records, 2);
    uint16_t size = cursor_u16(&c);
    c = msf_read(msf, msf_after(*records, 2), size);
    records->start += 2U + size;
    if (size < 2 || cursor_left(&c) != size)
        cursor_fail(&c);
    return c;
}

bool msf_damaged_at(struct msf_span place, struct error *error)
{
    return FAIL(error, ERROR_INPUT, "damaged at byte %" PRIu64 " of stream %" PRIu32, place.start,
                place.stream);
}
