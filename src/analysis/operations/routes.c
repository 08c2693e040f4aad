#include "analysis/operations/routes.h"

#include "base/map.h"
#include "base/text.h"

#define PLACEHOLDER "/{id}"

/*
 * A program has a few fixed words in one place of its paths, and uses them again and again. Under
 * the root, /api and /v1 it has many, so there every number below is ROOT_FACTOR times as high.
 */
enum {
    MOST_WORDS = 20, /* more different segments than this are values */
    MOST_RARE_WORDS = 7, /* and so are more than this, if they hardly repeat */
    MOST_JOINED_WORDS = 5, /* such as reset-password or oauth2 */
    MOST_SLUGS = 2, /* such as how-to-cook-rice */
    ROOT_FACTOR = 4,
    /* Among values, a word that is used this many times as often as the others is still fixed. */
    FIXED_FACTOR = 10,
    DEEPEST_ROUTE = 32,
};

enum look { LOOKS_WORD, LOOKS_JOINED, LOOKS_SLUG, LOOKS_ID };

struct route_path {
    uint32_t count;
    uint32_t step, rest; /* the step reached so far, and the offset of what follows it */
};

struct route_step {
    uint32_t before; /* or NONE */
    enum look look;
    uint32_t count;
    /* These are about the steps that follow it, but for {id}. */
    uint32_t following[LOOKS_ID], following_count;
    bool is_root;
};

static enum look look_of(struct bytes segment)
{
    size_t digits = 0, hex = 0, joints = 0, capitals = 0, runs = 0;

    for (size_t i = 0; i < segment.size; i++) {
        uint8_t c = segment.data[i];
        bool is_digit = c >= '0' && c <= '9';
        if (c == '@' || c == '%' || c == ' ' || c == '=' || c == '{')
            return LOOKS_ID;
        runs += is_digit && (i == 0 || segment.data[i - 1] < '0' || segment.data[i - 1] > '9');
        digits += is_digit;
        hex += is_digit || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
        joints += c == '-' || c == '_';
        capitals += c >= 'A' && c <= 'Z';
    }
    bool is_version = segment.size > 1 && (segment.data[0] | 0x20) == 'v' && segment.size <= 5 &&
                      segment.data[1] >= '0' && segment.data[1] <= '9';
    if (is_version)
        return LOOKS_WORD;
    /* These are numbers, hashes and GUIDs, and tokens of mixed letters and digits. */
    if ((digits > 0 && digits + joints == segment.size) || digits >= 4 || runs >= 3 ||
        (hex + joints == segment.size && hex >= (digits ? 6 : 12)) ||
        (segment.size >= 16 && capitals * 3 >= segment.size && (digits || capitals < hex * 4) &&
         capitals + joints < segment.size))
        return LOOKS_ID;
    return joints >= 2 ? LOOKS_SLUG : joints || digits ? LOOKS_JOINED : LOOKS_WORD;
}

static size_t path_offset(const char *text)
{
    const char *slash = strchr(text, '/');

    if (slash && slash > text && slash[-1] == ':' && slash[1] == '/')
        slash = strchr(slash + 2, '/');
    return slash ? (size_t)(slash - text) : strlen(text);
}

/* Returns the segment at the start of `text`, with its slash. */
static struct bytes segment_at(const char *text)
{
    return bytes_of(text, 1 + strcspn(text + 1, "/"));
}

static struct bytes without_slash(struct bytes segment)
{
    return bytes_of(segment.data + 1, segment.size - 1);
}

uint32_t routes_add(struct routes *routes, const char *text, uint32_t count)
{
    size_t offset = path_offset(text);
    const char *rest = text + offset;

    buffer_truncate(&routes->text, 0);
    buffer_add(&routes->text, text, offset);
    for (int depth = 0; *rest && depth < DEEPEST_ROUTE; depth++) {
        struct bytes segment = segment_at(rest);
        if (look_of(without_slash(segment)) == LOOKS_ID)
            buffer_add_text(&routes->text, PLACEHOLDER);
        else if (segment.size > 1 || (depth == 0 && !rest[1]))
            buffer_add(&routes->text, segment.data, segment.size);
        rest += segment.size;
    }

    uint32_t path = intern_add(&routes->paths, buffer_bytes(&routes->text));
    ARRAY_EXTEND(routes->list, (size_t)path + 1);
    routes->list.items[path].count += count;
    return path;
}

static uint32_t step_after(struct routes *routes, uint32_t before, struct bytes text)
{
    buffer_truncate(&routes->text, 0);
    buffer_add(&routes->text, &before, sizeof before);
    buffer_add(&routes->text, text.data, text.size);

    uint32_t step = intern_add(&routes->steps, buffer_bytes(&routes->text));
    if (step < routes->figures.count)
        return step;
    struct route_step made = { .before = before, .is_root = true };
    if (before != NONE) {
        struct bytes word = without_slash(text);
        made.look = look_of(word);
        made.is_root = bytes_are(word, "api") || (made.look == LOOKS_WORD && word.size > 1 &&
                                                  word.data[1] >= '0' && word.data[1] <= '9');
        if (made.look != LOOKS_ID)
            routes->figures.items[before].following[made.look]++;
    }
    ARRAY_PUSH(routes->figures, made);
    return step;
}

static bool is_value(const struct routes *routes, const struct route_step *step)
{
    const struct route_step *before = &routes->figures.items[step->before];
    uint64_t factor = before->is_root ? ROOT_FACTOR : 1, slugs = before->following[LOOKS_SLUG];
    uint64_t joined = slugs + before->following[LOOKS_JOINED];
    uint64_t all = joined + before->following[LOOKS_WORD];

    if ((step->look >= LOOKS_JOINED && joined > MOST_JOINED_WORDS * factor) ||
        (step->look >= LOOKS_SLUG && slugs > MOST_SLUGS * factor))
        return true;
    /* Where the values are slugs, the few plain words among them are fixed. */
    if (step->look == LOOKS_WORD && before->following[LOOKS_WORD] <= MOST_RARE_WORDS * factor)
        return false;
    uint64_t others = before->following_count - step->count;
    if (step->look == LOOKS_WORD && step->count * (all - 1) >= FIXED_FACTOR * others)
        return false;
    return all > MOST_WORDS * factor ||
           (all > MOST_RARE_WORDS * factor && before->following_count <= 2 * all);
}

/* Takes every path one segment further. Returns false when all have ended. */
static bool advance(struct routes *routes)
{
    uint32_t first_new = intern_count(&routes->steps);

    for (uint32_t i = 0; i < routes->list.count; i++) {
        struct route_path *path = &routes->list.items[i];
        const char *rest = intern_text(&routes->paths, i) + path->rest;
        if (!*rest)
            continue;
        uint32_t before = path->step;
        path->step = step_after(routes, before, segment_at(rest));
        path->rest += (uint32_t)segment_at(rest).size;
        routes->figures.items[path->step].count += path->count;
        if (routes->figures.items[path->step].look != LOOKS_ID)
            routes->figures.items[before].following_count += path->count;
    }
    for (uint32_t i = 0; i < routes->list.count; i++) {
        struct route_path *path = &routes->list.items[i];
        const struct route_step *step = &routes->figures.items[path->step];
        if (path->step >= first_new && is_value(routes, step))
            path->step = step_after(routes, step->before, bytes_of_text(PLACEHOLDER));
    }
    return intern_count(&routes->steps) > first_new;
}

void routes_settle(struct routes *routes)
{
    for (uint32_t i = 0; i < routes->list.count; i++) {
        const char *text = intern_text(&routes->paths, i);
        struct route_path *path = &routes->list.items[i];
        path->rest = (uint32_t)path_offset(text);
        path->step = step_after(routes, NONE, bytes_of(text, path->rest));
    }
    while (advance(routes))
        continue;
}

void routes_add_name(const struct routes *routes, uint32_t path, struct buffer *out)
{
    uint32_t steps[DEEPEST_ROUTE + 1], count = 0;

    for (uint32_t step = routes->list.items[path].step; step != NONE && count < COUNT_OF(steps);
         step = routes->figures.items[step].before)
        steps[count++] = step;
    while (count > 0)
        buffer_add_text(out, intern_text(&routes->steps, steps[--count]) + sizeof(uint32_t));
}

void routes_free(struct routes *routes)
{
    intern_free(&routes->paths);
    ARRAY_FREE(routes->list);
    intern_free(&routes->steps);
    ARRAY_FREE(routes->figures);
    buffer_free(&routes->text);
}
