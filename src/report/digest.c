#include "report/digest.h"

#include "base/text.h"
#include "report/markup.h"

enum { TITLE_WIDTH = 12, RUN_ON_INDENT = 2, NARROWEST = 40, SCREEN_WIDTH = 80 };
enum { SCREEN_LINES = 23 }; /* and one for the prompt */

/* What becomes of a line that is too long. Prose is never cut, and a command always stays. */
enum overflow { OVERFLOW_STAYS, OVERFLOW_WRAPS, OVERFLOW_IS_CUT };

void digest_section(struct digest *digest, const char *title)
{
    digest->next_title = title;
}

struct digest_line *digest_add(struct digest *digest, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&digest->arena, format, arguments);
    va_end(arguments);

    ARRAY_PUSH(digest->lines, (struct digest_line){ .title = digest->next_title, .text = text });
    digest->next_title = NULL;
    return &ARRAY_LAST(digest->lines);
}

void digest_add_warnings(struct digest *digest, const char *file, size_t most_damage)
{
    size_t damage = 0;
    for (int notes = 0; notes <= 1; notes++) {
        digest_section(digest, notes ? "Notes" : "Warnings");
        for (size_t i = 0; i < digest->warnings.list.count; i++) {
            const struct warning *warning = &digest->warnings.list.items[i];
            if ((warning->kind == WARNING_NOTE) != notes ||
                (warning->kind == WARNING_DAMAGE && ++damage > most_damage))
                continue;
            digest_add(digest, "%s", warning_text(warning, file))->is_prose = true;
        }
        if (!notes && damage > most_damage)
            digest_add(digest, "and more damage, which `info` lists");
    }
}

void digest_free(struct digest *digest)
{
    ARRAY_FREE(digest->lines);
    buffer_free(&digest->json.text);
    warnings_free(&digest->warnings);
    arena_free(&digest->arena);
}

/* Returns a break after a colon that keeps the message behind it on one line, or else 0. */
static size_t break_after_colon(const char *text, size_t end, size_t room)
{
    for (size_t at = end; at > end / 2; at--) {
        if (text[at] == ' ' && text[at - 1] == ':')
            return text_width(text + at + 1) <= room ? at : 0;
    }
    return 0;
}

/* Breaks at spaces, and indents what runs on. A word that is too long stays whole. */
static void add_wrapped(struct buffer *out, const char *text, size_t room, size_t indent)
{
    const size_t run_on_room = room - indent;
    for (size_t fits; text[fits = text_fit(text, room)];) {
        size_t colon = break_after_colon(text, fits, run_on_room);
        fits = colon ? colon : fits;
        while (fits > 0 && text[fits] != ' ')
            fits--;
        if (fits == 0)
            fits = strcspn(text + 1, " ") + 1;
        if (!text[fits])
            break;
        buffer_add(out, text, fits);
        buffer_format(out, "\n%*s", (int)(TITLE_WIDTH + indent), "");
        text += fits + 1;
        room = run_on_room;
    }
    buffer_add_text(out, text);
}

static void add_text_line(struct buffer *out, const struct digest_line *line,
                          enum overflow overflow, const struct report_request *request)
{
    struct buffer text = { 0 };
    text_add_printable(&text, line->text, request->ascii);
    size_t room = (request->width >= NARROWEST ? request->width : SCREEN_WIDTH) - TITLE_WIDTH;
    bool bold = request->color && line->title;
    buffer_format(out, "%s%-*s%s", bold ? "\x1B[1m" : "", TITLE_WIDTH,
                  line->title ? line->title : "", bold ? "\x1B[0m" : "");

    if (line->is_command)
        overflow = OVERFLOW_STAYS;
    if (overflow == OVERFLOW_WRAPS || (overflow == OVERFLOW_IS_CUT && line->is_prose)) {
        add_wrapped(out, buffer_text(&text), room, MIN(line->indent + RUN_ON_INDENT, room / 2));
    } else if (overflow == OVERFLOW_IS_CUT && text_width(buffer_text(&text)) > room) {
        buffer_add(out, buffer_text(&text), text_fit(buffer_text(&text), room - 3));
        buffer_add_text(out, "...");
    } else {
        buffer_add_text(out, buffer_text(&text));
    }
    buffer_add_char(out, '\n');
    buffer_free(&text);
}

static size_t screen_lines(const struct buffer *text, const struct report_request *request)
{
    size_t width = request->width >= NARROWEST ? request->width : SCREEN_WIDTH, count = 0,
           column = 0;
    for (size_t i = 0; i < text->size; i++) {
        column += ((unsigned char)text->data[i] & 0xC0) != 0x80;
        if (text->data[i] == '\n') {
            count += 1 + (column > 1 ? (column - 2) / width : 0);
            column = 0;
        }
    }
    return count;
}

/* Sets `out` to the lines but those that `is_dropped` marks, which may be NULL. */
static void set_text(struct buffer *out, const struct digest *digest, const bool *is_dropped,
                     enum overflow overflow, const struct report_request *request)
{
    const char *title = NULL;

    buffer_truncate(out, 0);
    for (size_t i = 0; i < digest->lines.count; i++) {
        struct digest_line line = digest->lines.items[i];
        title = line.title = line.title ? line.title : title;
        if (is_dropped && is_dropped[i])
            continue;
        add_text_line(out, &line, overflow, request);
        title = NULL;
    }
}

/* Drops the last of the sparest lines that are left. Returns false if none is spare. */
static bool drop_line(const struct digest *digest, bool *is_dropped)
{
    size_t sparest = SIZE_MAX;
    unsigned most = 1;

    for (size_t i = 0; i < digest->lines.count; i++) {
        if (!is_dropped[i] && digest->lines.items[i].spare >= most) {
            most = digest->lines.items[i].spare;
            sparest = i;
        }
    }
    if (sparest != SIZE_MAX)
        is_dropped[sparest] = true;
    return sparest != SIZE_MAX;
}

/* Gives up spare lines, as few as it can, and only then the ends of long ones. */
static void set_one_screen(struct buffer *out, const struct digest *digest,
                           const struct report_request *request)
{
    struct report_request plain = *request;
    bool *is_dropped = allocate(digest->lines.count, sizeof *is_dropped);
    bool fits;

    plain.color = false;
    do {
        set_text(out, digest, is_dropped, OVERFLOW_WRAPS, &plain);
        fits = screen_lines(out, request) <= SCREEN_LINES;
    } while (!fits && drop_line(digest, is_dropped));
    set_text(out, digest, is_dropped, fits ? OVERFLOW_WRAPS : OVERFLOW_IS_CUT, request);
    free(is_dropped);
}

/* The first line is the heading, and each later section an item of one list. */
static void add_markdown(struct buffer *out, const struct digest *digest)
{
    for (size_t i = 0; i < digest->lines.count; i++) {
        const struct digest_line *line = &digest->lines.items[i];
        bool is_alone = line->title && (i + 1 == digest->lines.count || line[1].title);
        if (i == 0)
            buffer_add_text(out, "### ");
        else if (line->title)
            buffer_format(out, "- **%s:**%s", line->title,
                          line->is_command ? "\n\n"
                          : is_alone       ? " "
                                           : "\n  - ");
        else if (!line->is_command)
            buffer_add_text(out, "  - ");

        if (line->is_command) {
            /* An indented block, which no text can close. */
            buffer_add_text(out, "      ");
            text_add_printable(out, line->text, false);
        } else {
            markdown_add_text(out, line->text + strspn(line->text, " "));
        }
        buffer_add_text(out, i == 0 ? "\n\n" : "\n");
    }
}

bool digest_write(struct digest *digest, struct report_run *run, struct error *error)
{
    enum output_format format = run->options->display.format;
    if (format == OUTPUT_CSV)
        return FAIL(error, ERROR_USAGE,
                    "--format csv is for tables; this report comes as text, json or markdown");

    warnings_add_all(&run->warnings, &digest->warnings);
    struct buffer text = { 0 };
    if (format == OUTPUT_JSON) {
        json_out_remarks(&digest->json, (struct texts){ 0 }, &run->warnings);
        json_out_close(&digest->json, '}');
        buffer_add_text(&text, buffer_text(&digest->json.text));
    } else if (format == OUTPUT_MARKDOWN) {
        add_markdown(&text, digest);
    } else if (digest->is_one_screen && !run->options->display.unlimited) {
        set_one_screen(&text, digest, run->request);
    } else {
        set_text(&text, digest, NULL, run->request->width ? OVERFLOW_WRAPS : OVERFLOW_STAYS,
                 run->request);
    }
    run->shows_warnings =
        format != OUTPUT_JSON && run->warnings.list.count == digest->warnings.list.count;
    fputs(buffer_text(&text), report_out(run->request));
    buffer_free(&text);
    return true;
}
