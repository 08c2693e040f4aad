#include "query/filter/matcher.h"

#include "base/text.h"
#include "model/command_line.h"
#include "model/names.h"
#include "model/namesakes.h"

#include <ctype.h>

enum {
    MAX_CANDIDATES = 10,
    SUGGESTIONS = 3,
    SUGGESTION_COLUMNS = 60,
    FRAMES_SEARCHED_FOR_SUGGESTIONS = 30000,
};

/* The texts that stand for one frame. */
struct candidates {
    const char *texts[MAX_CANDIDATES];
    size_t count;
    const char *with_arguments[4]; /* a process's names that hold its arguments or its assembly */
};

bool matcher_init(struct matcher *matcher, struct texts patterns, enum frame_part part,
                  struct error *error)
{
    *matcher = (struct matcher){ .part = part };
    ARRAY_EXTEND(matcher->has_matched, patterns.count);
    return patterns_add_all(&matcher->patterns, patterns, error);
}

static void offer(struct candidates *candidates, const char *text)
{
    if (*text && (candidates->count == 0 || strcmp(text, candidates->texts[0]) != 0))
        candidates->texts[candidates->count++] = text;
}

/* Offers each of the NUL-separated texts. */
static void offer_composed(struct candidates *candidates, const struct buffer *composed,
                           size_t start)
{
    for (size_t at = start; at < composed->size; at += strlen(composed->data + at) + 1)
        offer(candidates, composed->data + at);
}

static void offer_process(struct candidates *candidates, const struct frame *frame,
                          struct buffer *composed)
{
    struct frame bare = *frame;

    /* The short name leaves out the arguments of a frame that has them set aside. */
    bare.with_arguments = frame->name;
    name_add(composed, &bare, NAME_SHORT);
    buffer_add_char(composed, '\0');
    size_t bare_start = composed->size;
    buffer_add_text(composed, *frame->stem ? frame->stem : frame->name);
    buffer_add_char(composed, '\0');
    bare.method = process_name_program(frame->method);
    name_add(composed, &bare, NAME_SHORT);

    offer_composed(candidates, composed, bare_start);
    offer(candidates, bare.method);
    candidates->with_arguments[0] = frame->name;
    candidates->with_arguments[1] = frame->with_arguments;
    candidates->with_arguments[2] = frame->method;
    candidates->with_arguments[3] = buffer_text(composed);
}

static void compose_names(struct buffer *composed, const struct frame *frame)
{
    for (enum name_style style = NAME_SHORT; style <= NAME_MODULE; style++) {
        name_add(composed, frame, style);
        buffer_add_char(composed, '\0');
    }
}

/* Appends "shop::Cart::total" for "shop::Cart<int>::total<true>". */
static void compose_without_templates(struct buffer *composed, const struct frame *frame)
{
    size_t depth = 0;

    for (const char *at = frame->type; *at; at++) {
        depth += *at == '<';
        if (depth == 0)
            buffer_add_char(composed, *at);
        depth -= *at == '>' && depth > 0;
    }
    buffer_add_text(composed, "::");
    bool is_operator = text_starts_with(frame->method, "operator");
    buffer_add(composed, frame->method, strcspn(frame->method, is_operator ? "" : "<"));
    buffer_add_char(composed, '\0');
}

static void offer_any_name(struct candidates *candidates, const struct frame *frame,
                           struct buffer *composed)
{
    offer(candidates, frame->name);
    if (*frame->type && *frame->method)
        compose_names(composed, frame);
    else
        name_add(composed, frame, NAME_SHORT);
    /* A perf map writes "Type::Method" for what C# calls "Type.Method". */
    if (frame->kind == FRAME_CODE && frame->has_colons) {
        struct frame dotted = *frame;
        dotted.name = "";
        dotted.has_colons = false;
        compose_names(composed, &dotted);
        if (*frame->type != '<' && *frame->method != '<')
            compose_without_templates(composed, frame);
    }
    offer_composed(candidates, composed, 0);
    offer(candidates, frame->method);
    offer(candidates, frame->type);
}

static struct candidates candidates_of(struct matcher *matcher, const struct frame *frame)
{
    struct buffer *composed = &matcher->scratch;
    struct candidates candidates = { 0 };

    buffer_truncate(composed, 0);
    if (matcher->part == PART_ANY_NAME && frame->kind == FRAME_PROCESS) {
        offer_process(&candidates, frame, composed);
    } else if (matcher->part == PART_ANY_NAME) {
        offer_any_name(&candidates, frame, composed);
    } else if (frame_kind_is_owner(frame->kind)) {
        return candidates;
    } else if (matcher->part == PART_METHOD_NAMES) {
        buffer_format(composed, "%s.%s", frame->type, frame->method);
        candidates = (struct candidates){
            .texts = { buffer_text(composed), frame->method, frame->type },
            .count = 3,
        };
    } else if (matcher->part == PART_MODULE) {
        offer(&candidates, frame->module);
        offer(&candidates, path_base_name(frame->path));
    } else {
        candidates.texts[candidates.count++] =
            matcher->part == PART_TYPE ? frame->type : frame->method;
    }
    return candidates;
}

static bool any_matches(struct regex *pattern, const struct candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++)
        if (regex_matches(pattern, candidates->texts[i]))
            return true;
    /*
     * A pattern that starts with * does not see arguments, or *childitem* would match every stack
     * of `pwsh -c Get-ChildItem`.
     */
    for (size_t i = 0; i < COUNT_OF(candidates->with_arguments); i++) {
        const char *text = candidates->with_arguments[i];
        if (text && *text && *regex_pattern(pattern) != '*' && regex_matches(pattern, text))
            return true;
    }
    return false;
}

static bool matches_names(struct matcher *matcher, const struct frame *frame)
{
    bool matches = false;

    if (!matcher_given(matcher))
        return false;
    struct candidates candidates = candidates_of(matcher, frame);
    for (size_t i = 0; i < matcher->patterns.list.count; i++) {
        bool *has_matched = &matcher->has_matched.items[i];
        if (!(matches && *has_matched) && any_matches(matcher->patterns.list.items[i], &candidates))
            matches = *has_matched = true;
    }
    return matches;
}

static bool has_exact_pattern(const struct matcher *matcher, const struct frame *frame)
{
    struct arena arena = { 0 };
    const char *exact = pattern_of_frame(&arena, frame);
    bool has_it = false;

    for (size_t i = 0; i < matcher->patterns.list.count; i++)
        has_it |= strcmp(regex_pattern(matcher->patterns.list.items[i]), exact) == 0;
    arena_free(&arena);
    return has_it;
}

bool matcher_matches_frame(struct matcher *matcher, const struct frame *frame)
{
    if (matcher->needs_exact_threads && frame->kind == FRAME_THREAD &&
        !has_exact_pattern(matcher, frame))
        return false;
    bool matches = matches_names(matcher, frame);

    if (frame->is_inlined) {
        struct frame called = frame_as_called(*frame);
        matches |= matches_names(matcher, &called);
    }
    /* Whether a function's name ends in its file depends on the trace, so a pattern may omit it. */
    if (!matcher_given(matcher) || !frame_has_source_file(frame) || !*frame_file_suffix(frame))
        return matches;
    struct frame bare = *frame;
    char *name = copy_text(frame->name);
    name[frame_file_suffix(frame) - frame->name] = '\0';
    bare.name = name;
    matches |= matches_names(matcher, &bare);
    free(name);
    return matches;
}

bool matcher_matches(struct matcher *matcher, const struct frames *frames, uint32_t id)
{
    struct frame frame = frames_get(frames, id);
    return matcher_matches_frame(matcher, &frame);
}

bool matcher_ok(const struct matcher *matcher, struct error *error)
{
    return patterns_ok(&matcher->patterns, error);
}

struct suggestion {
    double likeness;
    char *text;
};

static void lower_in_place(struct buffer *text)
{
    for (size_t i = 0; i < text->size; i++)
        text->data[i] = (char)tolower((unsigned char)text->data[i]);
}

/* Scores a text by how many of the word's runs of three letters it has. Shorter texts win ties. */
static double likeness_of(const char *word, const struct buffer *text)
{
    size_t found = 0, runs = 0;

    for (; strnlen(word, 3) == 3; word++) {
        char run[] = { word[0], word[1], word[2], '\0' };
        if (!strpbrk(run, "*?[]`")) {
            runs++;
            found += strstr(buffer_text(text), run) != NULL;
        }
    }
    return 2 * found > runs ? (double)found + 1 / (double)(text->size + 1) : 0;
}

static void keep_if_closer(struct suggestion best[SUGGESTIONS], double likeness, const char *text)
{
    size_t place = SUGGESTIONS;

    for (size_t i = 0; i < SUGGESTIONS; i++)
        if (best[i].text && strcmp(best[i].text, text) == 0)
            return;
    while (place > 0 && best[place - 1].likeness < likeness)
        place--;
    if (place == SUGGESTIONS)
        return;
    free(best[SUGGESTIONS - 1].text);
    memmove(best + place + 1, best + place, (SUGGESTIONS - 1 - place) * sizeof *best);
    best[place] = (struct suggestion){ likeness, copy_text(text) };
}

static void add_part(struct buffer *out, const struct frame *frame, enum frame_part part)
{
    if (part == PART_MODULE || part == PART_TYPE || part == PART_METHOD)
        buffer_add_text(out, part == PART_MODULE ? frame->module
                             : part == PART_TYPE ? frame->type
                                                 : frame->method);
    else
        name_add(out, frame, part == PART_ANY_NAME ? NAME_SHORT : NAME_QUALIFIED);
}

static void add_suggestions(struct buffer *out, const char *pattern, enum frame_part part,
                            const struct frames *frames)
{
    struct suggestion best[SUGGESTIONS] = { 0 };
    struct buffer word = { 0 }, text = { 0 }, lowered = { 0 };

    buffer_add_text(&word, pattern);
    lower_in_place(&word);
    for (uint32_t id = 0; id < MIN(frames_count(frames), FRAMES_SEARCHED_FOR_SUGGESTIONS); id++) {
        struct frame frame = frames_get(frames, id);
        buffer_truncate(&text, 0);
        buffer_truncate(&lowered, 0);
        add_part(&text, &frame, part);
        buffer_add_text(&lowered, buffer_text(&text));
        lower_in_place(&lowered);
        keep_if_closer(best, likeness_of(buffer_text(&word), &lowered), buffer_text(&text));
    }
    for (size_t i = 0; i < SUGGESTIONS && best[i].text; i++) {
        int size = (int)text_fit(best[i].text, SUGGESTION_COLUMNS);
        buffer_format(out, "%s%.*s%s", i == 0 ? "; the nearest: " : ", ", size, best[i].text,
                      best[i].text[size] ? "..." : "");
        free(best[i].text);
    }
    buffer_free(&word);
    buffer_free(&text);
    buffer_free(&lowered);
}

void warn_unmatched(struct warnings *warnings, const char *option, const char *pattern,
                    const char *advice)
{
    struct buffer subject = { 0 };

    buffer_format(&subject, "%s '%s'", option, pattern);
    warn_about(warnings, WARNING_PLAIN, TOPIC_UNMATCHED_PATTERN, buffer_text(&subject),
               " matches no frame%s", *advice ? advice : "; `top` lists those there are");
    buffer_free(&subject);
}

void matcher_warn_unmatched(const struct matcher *matcher, const char *option,
                            const struct frames *frames, struct warnings *warnings)
{
    for (size_t i = 0; i < matcher->patterns.list.count; i++) {
        const char *pattern = regex_pattern(matcher->patterns.list.items[i]);
        struct buffer advice = { 0 };

        if (matcher->has_matched.items[i])
            continue;
        if (pattern_is_plain(pattern))
            buffer_add_text(&advice, " (without * it must be the whole name)");
        add_suggestions(&advice, pattern, matcher->part, frames);
        warn_unmatched(warnings, option, pattern, buffer_text(&advice));
        buffer_free(&advice);
    }
}

void matcher_free(struct matcher *matcher)
{
    patterns_free(&matcher->patterns);
    buffer_free(&matcher->scratch);
    ARRAY_FREE(matcher->has_matched);
}

const char *pattern_of_frame(struct arena *arena, const struct frame *frame)
{
    return pattern_exactly(arena, frame->name);
}
