/*
 * Replaces, in the static build for x86_64, those of musl's functions that cost a trace's short
 * names the most: musl compares byte by byte, and starts every copy with a slow `rep movs`.
 * Compile it with -ffreestanding, or the compiler turns these loops into calls of themselves.
 */
#include <emmintrin.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOCK = 16, ALL_BYTES = 0xFFFF, WORTH_REP = 2048 };

typedef uint64_t __attribute__((aligned(1), may_alias)) loose_u64;
typedef uint32_t __attribute__((aligned(1), may_alias)) loose_u32;

static __m128i load(const unsigned char *at)
{
    return _mm_loadu_si128((const __m128i *)at);
}

static void store(unsigned char *at, __m128i block)
{
    _mm_storeu_si128((__m128i *)at, block);
}

/* Has a bit for each byte that the two blocks agree in. */
static unsigned equal_bytes(__m128i a, __m128i b)
{
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(a, b));
}

/* The first and the last piece may overlap. Both are read before either is written. */
static inline void move_short(unsigned char *to, const unsigned char *from, size_t size)
{
    if (size >= 8) {
        uint64_t first = *(const loose_u64 *)from, last = *(const loose_u64 *)(from + size - 8);
        *(loose_u64 *)to = first;
        *(loose_u64 *)(to + size - 8) = last;
    } else if (size >= 4) {
        uint32_t first = *(const loose_u32 *)from, last = *(const loose_u32 *)(from + size - 4);
        *(loose_u32 *)to = first;
        *(loose_u32 *)(to + size - 4) = last;
    } else if (size) {
        unsigned char first = from[0], middle = from[size / 2], last = from[size - 1];
        to[0] = first;
        to[size / 2] = middle;
        to[size - 1] = last;
    }
}

void *memmove(void *destination, const void *source, size_t size)
{
    unsigned char *to = destination;
    const unsigned char *from = source;
    if (size < BLOCK) {
        move_short(to, from, size);
    } else if ((uintptr_t)to - (uintptr_t)from < size) {
        __m128i first = load(from);
        for (size_t end = size; end > BLOCK; end -= BLOCK)
            store(to + end - BLOCK, load(from + end - BLOCK));
        store(to, first);
    } else if (size < WORTH_REP || (uintptr_t)from - (uintptr_t)to < size) {
        __m128i last = load(from + size - BLOCK);
        for (size_t at = 0; at + BLOCK < size; at += BLOCK)
            store(to + at, load(from + at));
        store(to + size - BLOCK, last);
    } else {
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
    }
    return destination;
}

void *memcpy(void *destination, const void *source, size_t size)
{
    return memmove(destination, source, size);
}

void *memset(void *destination, int byte, size_t size)
{
    unsigned char *to = destination;
    __m128i block = _mm_set1_epi8((char)byte);
    if (size < BLOCK) {
        move_short(to, (const unsigned char *)&block, size);
    } else if (size < WORTH_REP) {
        for (size_t at = 0; at + BLOCK < size; at += BLOCK)
            store(to + at, block);
        store(to + size - BLOCK, block);
    } else {
        __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
    }
    return destination;
}

/* Takes the bits of the bytes that differ, counted from `at`, of which there must be one. */
static int difference(const unsigned char *a, const unsigned char *b, size_t at, unsigned bits)
{
    at += (size_t)__builtin_ctz(bits);
    return a[at] - b[at];
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    if (size < BLOCK) {
        if (size >= 8 && *(const loose_u64 *)a == *(const loose_u64 *)b &&
            *(const loose_u64 *)(a + size - 8) == *(const loose_u64 *)(b + size - 8))
            return 0;
        for (size_t at = 0; at < size; at++)
            if (a[at] != b[at])
                return a[at] - b[at];
        return 0;
    }
    size_t last = size - BLOCK;
    for (size_t at = 0; at < last; at += BLOCK) {
        unsigned bits = equal_bytes(load(a + at), load(b + at)) ^ ALL_BYTES;
        if (bits)
            return difference(a, b, at, bits);
    }
    unsigned bits = equal_bytes(load(a + last), load(b + last)) ^ ALL_BYTES;
    return bits ? difference(a, b, last, bits) : 0;
}

/*
 * Returns the place of the first such byte, or at least `size`, which must not be 0. It reads
 * around the bytes, but only in aligned blocks, which never reach into another page.
 */
__attribute__((no_sanitize("address", "thread"))) static inline size_t find(const char *text,
                                                                            char byte, size_t size)
{
    __m128i wanted = _mm_set1_epi8(byte);
    size_t before = (uintptr_t)text % BLOCK;
    unsigned hits = equal_bytes(*(const __m128i *)(text - before), wanted) >> before;
    if (hits)
        return (size_t)__builtin_ctz(hits);
    for (size_t at = BLOCK - before; at < size; at += BLOCK) {
        hits = equal_bytes(*(const __m128i *)(text + at), wanted);
        if (hits)
            return at + (size_t)__builtin_ctz(hits);
    }
    return size;
}

void *memchr(const void *source, int byte, size_t size)
{
    size_t at = size ? find(source, (char)byte, size) : 0;
    return at < size ? (char *)source + at : NULL;
}

size_t strlen(const char *text)
{
    return find(text, 0, SIZE_MAX);
}
