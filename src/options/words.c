#include "options/words.h"

#include "base/text.h"

#include <ctype.h>

/* `at` is just past the opening $'. Returns what follows the closing quote, or NULL. */
static const char *read_escaped(struct buffer *word, const char *at)
{
    for (; *at && *at != '\''; at++) {
        if (at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
            isxdigit((unsigned char)at[3])) {
            buffer_add_char(word, (char)strtol((char[]){ at[2], at[3], '\0' }, NULL, 16));
            at += 3;
            continue;
        }
        bool escaped = at[0] == '\\' && at[1];
        at += escaped;
        buffer_add(word, escaped && *at == 'n' ? "\n" : escaped && *at == 't' ? "\t" : at, 1);
    }
    return *at ? at + 1 : NULL;
}

/* Returns what follows the word, or NULL when a quote stays open. */
static const char *read_word(struct buffer *word, const char *at)
{
    while (at && *at && !isspace((unsigned char)*at)) {
        if (at[0] == '$' && at[1] == '\'') {
            at = read_escaped(word, at + 2);
        } else if (*at == '\'' || *at == '"') {
            const char *close = strchr(at + 1, *at);
            if (!close)
                return NULL;
            buffer_add(word, at + 1, (size_t)(close - at - 1));
            at = close + 1;
        } else {
            buffer_add_char(word, *at++);
        }
    }
    return at;
}

bool words_split(struct arena *arena, const char *line, struct texts *words, struct error *error)
{
    struct buffer word = { 0 };
    *words = (struct texts){ 0 };
    while (line && *(line += strspn(line, " \t\r\n\v\f"))) {
        buffer_truncate(&word, 0);
        if ((line = read_word(&word, line)))
            *words = texts_with(arena, *words, buffer_text(&word));
    }
    buffer_free(&word);
    return line || FAIL(error, ERROR_USAGE, "a quote is not closed");
}

static bool is_plain(const char *word)
{
    for (const char *at = word; *at; at++) {
        if ((unsigned char)*at >= 0x80 ||
            (!isalnum((unsigned char)*at) && !strchr("-_./:=,+%@", *at)))
            return false;
    }
    return *word && *word != '=';
}

static bool has_controls(const char *word)
{
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (*at < ' ' || *at == 0x7F || (at[0] == 0xC2 && at[1] < 0xA0))
            return true;
    }
    return !utf8_is_valid(bytes_of_text(word));
}

static void add_quoted(struct buffer *line, const char *word)
{
    bool escapes = has_controls(word);
    buffer_add_text(line, escapes ? "$'" : "'");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (escapes && (*at < ' ' || *at >= 0x7F || *at == '\'' || *at == '\\'))
            buffer_format(line, "\\x%02x", *at);
        else if (*at == '\'')
            buffer_add_text(line, "'\"'\"'");
        else
            buffer_add(line, at, 1);
    }
    buffer_add_char(line, '\'');
}

const char *words_join(struct arena *arena, struct texts words)
{
    struct buffer line = { 0 };
    for (size_t i = 0; i < words.count; i++) {
        if (i > 0)
            buffer_add_char(&line, ' ');
        if (is_plain(words.items[i]))
            buffer_add_text(&line, words.items[i]);
        else
            add_quoted(&line, words.items[i]);
    }
    return arena_take(arena, &line);
}

/* The next functions guess what a mistyped word meant. */

enum { LONGEST_NAME = 48 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Counts the insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = { { 0 } };
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_size][b_size];
}

void nearest_consider(struct nearest *nearest, const char *candidate)
{
    size_t size = strlen(nearest->word), candidate_size = strlen(candidate);
    if (size > LONGEST_NAME || candidate_size > LONGEST_NAME)
        return;

    size_t distance = edit_distance(nearest->word, size, candidate, candidate_size);
    bool abbreviates = size >= 3 && text_starts_with(candidate, nearest->word);
    if ((distance <= (size + 1) / 3 || abbreviates) &&
        (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
