#include "formats/folded/lines.h"

#include "base/decimal.h"
#include "formats/stacks/lines.h"

#include <ctype.h>

static bool is_number_with_comma(struct bytes word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!isdigit(word.data[i]) && (i == 0 || (word.data[i] != ',' && word.data[i] != '.')))
            return false;
    }
    return bytes_contain(word, ",");
}

struct folded_line folded_split(struct bytes text)
{
    while (text.size > 0 && isblank(text.data[text.size - 1]))
        text.size--;
    if (text.size == 0 || (bytes_start_with(text, "# ") && !bytes_contain(text, ";")))
        return (struct folded_line){ .kind = FOLDED_IGNORED };

    size_t start = text.size;
    while (start > 0 && !isblank(text.data[start - 1]))
        start--;
    struct bytes last_word = bytes_of(text.data + start, text.size - start);
    struct folded_line line = { FOLDED_STACK, bytes_of(text.data, start ? start - 1 : 0), 0 };
    if (start > 0 && parse_decimal(last_word, &line.weight))
        return line;
    if (text.data[0] == '#')
        line.kind = FOLDED_IGNORED;
    else
        line.kind = start > 0 && is_number_with_comma(last_word) ? FOLDED_COMMA : FOLDED_STRAY;
    return line;
}

bool folded_take_count(struct folded_line *line, double *count)
{
    struct folded_line shorter = folded_split(line->frames);
    if (shorter.kind != FOLDED_STACK || shorter.weight < 0 || line->weight < 0)
        return false;
    line->frames = shorter.frames;
    *count = shorter.weight;
    return true;
}

struct bytes folded_unpadded(struct bytes name)
{
    struct bytes trimmed = bytes_trimmed(name);
    if (trimmed.size == name.size || trimmed.size == 0)
        return name;
    /* Blanks at the end of a process's arguments or an exception's message are the trace's own. */
    if (bytes_contain(trimmed, "Args:") || bytes_start_with(trimmed, "Throw("))
        trimmed.size = name.size - (size_t)(trimmed.data - name.data);
    return trimmed;
}

/* Recognition. Many a log has lines that end in a number, so the names must look like frames. */

static struct bytes take_name(struct bytes *frames)
{
    const uint8_t *separator = memchr(frames->data, ';', frames->size);
    struct bytes name =
        bytes_of(frames->data, separator ? (size_t)(separator - frames->data) : frames->size);
    size_t taken = name.size + (separator != NULL);
    *frames = bytes_of(frames->data + taken, frames->size - taken);
    return bytes_trimmed(name);
}

static bool starts_like_a_log_line(struct bytes text)
{
    size_t at = text.size > 0 && text.data[0] == '[', digits = 0;
    for (; at < text.size && isdigit(text.data[at]); at++)
        digits++;
    return digits >= 2 && at + 1 < text.size && text.data[at] != '\0' &&
           strchr("-:/", text.data[at]) && isdigit(text.data[at + 1]);
}

static bool has_joined_frames(struct bytes text)
{
    for (size_t i = 1; i + 1 < text.size; i++) {
        if (text.data[i] == ';' && !isblank(text.data[i + 1]))
            return true;
    }
    return false;
}

static bool looks_like_one_frame(struct bytes name)
{
    bool has_letter = false, has_space = false;
    for (size_t i = 0; i < name.size; i++) {
        has_letter |= isalpha(name.data[i]) || name.data[i] >= 0x80 || name.data[i] == '?';
        has_space |= isblank(name.data[i]) != 0;
    }
    bool is_code =
        bytes_contain(name, "(") || bytes_contain(name, "!") || bytes_contain(name, "::");
    /* A quote is more likely the start of some JSON. */
    if (bytes_contain(name, "\":"))
        return false;
    return name.size == 0 || (has_letter && (!has_space || is_code));
}

/* Prose has a space after ";" too, so most of what lies between them must look like a frame. */
static bool looks_like_frames(struct folded_line line)
{
    double count;
    size_t names = 0, likely = 0;
    if (looks_like_one_frame(line.frames))
        return true;
    folded_take_count(&line, &count);
    for (struct bytes rest = line.frames; rest.size > 0; names++)
        likely += looks_like_one_frame(take_name(&rest));
    return likely * 2 > names;
}

int folded_probe(const struct member *member)
{
    struct bytes rest = member->text_head, text;
    size_t lines = 0, damaged = 0, weighted = 0, joined = 0, single = 0;
    bool is_whole = member->head.size < INPUT_HEAD_SIZE;
    while (bytes_take_line(&rest, &text)) {
        if (memchr(text.data, '\0', text.size)) {
            damaged++;
            continue;
        }
        /* One deep stack can outrun the head. */
        if (rest.size == 0 && !is_whole && lines + damaged == 0)
            return has_joined_frames(text) && !bytes_contain(text, "={") ? 5 : 0;
        struct folded_line line = folded_split(text);
        if (line.kind == FOLDED_IGNORED ||
            (rest.size == 0 && line.kind == FOLDED_STRAY && joined > 0))
            continue;
        lines += rest.size > 0 || is_whole || line.kind != FOLDED_STRAY;
        if (line.kind == FOLDED_STRAY || starts_like_a_log_line(text))
            continue;
        weighted++;
        joined += has_joined_frames(line.frames);
        single += looks_like_frames(line);
    }
    if (joined > 0 && weighted * 2 >= lines + damaged)
        return BID_GUESS;
    return weighted == lines && single * 2 >= lines && lines > damaged ? 10 : 0;
}

/* A lone count on the last line is taken for a cut only after this many lines with two. */
enum { ENOUGH_TO_BE_SURE = 10 };

enum role { ROLE_STACK, ROLE_CALLER, ROLE_LEAF };

/* What the lines so far say on whether the first of two numbers is a count. */
struct survey {
    struct map roles; /* by the hash of a stack, or of a name that ends in a number */
    size_t lines;
    bool has_lone_count;
};

static bool is_new_or_alike(struct survey *survey, struct bytes name, enum role role)
{
    return map_get_or_put(&survey->roles, ~bytes_hash(name), role) == role;
}

/* PerfView's frames "GC Gen 2" and "EventData Size 24" are known to end in a number. */
static bool is_numbered_marker(struct bytes leaf)
{
    size_t spaces = 0;
    for (size_t i = 0; i < leaf.size; i++)
        spaces += leaf.data[i] == ' ';
    return spaces == 2 &&
           (bytes_start_with(leaf, "GC Gen ") || bytes_start_with(leaf, "EventData "));
}

/*
 * A differential file lists each stack once, so "Worker 1 5" beside "Worker 2 7" are two names. So
 * is "Worker 1" when it is a caller elsewhere.
 */
static bool may_have_two_counts(struct survey *survey, struct folded_line line)
{
    struct bytes rest = line.frames, name;
    double count;
    if (survey->has_lone_count)
        return false;
    if (!folded_take_count(&line, &count)) {
        survey->has_lone_count = true;
        return survey->lines >= ENOUGH_TO_BE_SURE;
    }
    for (name = take_name(&rest); rest.size > 0; name = take_name(&rest)) {
        if (folded_split(name).kind == FOLDED_STACK && !is_new_or_alike(survey, name, ROLE_CALLER))
            return false;
    }
    size_t known = survey->roles.count;
    map_put(&survey->roles, bytes_hash(line.frames), ROLE_STACK);
    survey->lines++;
    return survey->roles.count > known && !is_numbered_marker(name) &&
           is_new_or_alike(survey, name, ROLE_LEAF);
}

bool folded_is_differential(const struct read_request *request)
{
    struct stream *text = input_text(request->input, request->member);
    struct survey survey = { 0 };
    bool may_be = true;
    for (struct bytes row; may_be && stream_line(text, &row);) {
        struct folded_line line = folded_split(row);
        if (line.kind == FOLDED_STACK && !memchr(row.data, '\0', row.size))
            may_be = may_have_two_counts(&survey, line) && !progress_cancelled(request->progress);
    }
    stream_close(text);
    map_free(&survey.roles);
    return may_be && survey.lines > 1;
}
