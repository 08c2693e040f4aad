#include "report/outline.h"

#include "base/text.h"
#include "report/markup.h"

enum { TITLE_WIDTH = 12, DEFAULT_WIDTH = 100 };

void outline_section(struct outline *outline, const char *title)
{
    outline->next_title = title;
}

struct outline_line *outline_add(struct outline *outline, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);

    ARRAY_PUSH(outline->lines,
               (struct outline_line){ .title = outline->next_title,
                                      .text = arena_text(&outline->arena, buffer_text(&text)) });
    outline->next_title = NULL;
    buffer_free(&text);
    return &ARRAY_LAST(outline->lines);
}

void outline_add_warnings(struct outline *outline)
{
    for (int notes = 0; notes <= 1; notes++) {
        outline_section(outline, notes ? "Notes" : "Warnings");
        for (size_t i = 0; i < outline->warnings.list.count; i++) {
            const struct warning *warning = &outline->warnings.list.items[i];
            if ((warning->kind == WARNING_NOTE) == notes)
                outline_add(outline, "%s", warning->message)->is_prose = true;
        }
    }
}

void outline_release(struct outline *outline)
{
    ARRAY_FREE(outline->lines);
    buffer_free(&outline->json.text);
    warnings_free(&outline->warnings);
    arena_free(&outline->arena);
}

/* Breaks at spaces, and indents what runs on. A word that is too long stays whole. */
static void add_wrapped(struct buffer *out, const char *text, size_t room)
{
    for (size_t fits; text[fits = text_fit(text, room)];) {
        while (fits > 0 && text[fits] != ' ')
            fits--;
        if (fits == 0)
            fits = strcspn(text + 1, " ") + 1;
        if (!text[fits])
            break;
        buffer_add(out, text, fits);
        buffer_format(out, "\n%*s", TITLE_WIDTH + 2, "");
        text += fits + 1;
    }
    buffer_add_text(out, text);
}

static void add_text_line(struct buffer *out, const struct outline_line *line,
                          const struct report_request *request)
{
    struct buffer text = { 0 };
    text_add_printable(&text, line->text, request->ascii);
    size_t room = (request->width >= 40 ? request->width : DEFAULT_WIDTH) - TITLE_WIDTH;
    bool bold = request->color && line->title;
    buffer_format(out, "%s%-*s%s", bold ? "\x1B[1m" : "", TITLE_WIDTH,
                  line->title ? line->title : "", bold ? "\x1B[0m" : "");

    if (line->is_prose) {
        add_wrapped(out, buffer_text(&text), room - 2);
    } else if (request->width && !line->is_command && text_width(buffer_text(&text)) > room) {
        buffer_add(out, buffer_text(&text), text_fit(buffer_text(&text), room - 3));
        buffer_add_text(out, "...");
    } else {
        buffer_add_text(out, buffer_text(&text));
    }
    buffer_add_char(out, '\n');
    buffer_free(&text);
}

static void add_markdown_line(struct buffer *out, const struct outline_line *line)
{
    if (line->title)
        buffer_format(out, "%s### %s\n\n", out->size ? "\n" : "", line->title);
    if (line->is_command) {
        /* An indented block, which no text can close. */
        buffer_add_text(out, "    ");
        text_add_printable(out, line->text, false);
    } else {
        buffer_add_text(out, "- ");
        markdown_add_text(out, line->text + strspn(line->text, " "));
    }
    buffer_add_char(out, '\n');
}

bool outline_write(struct outline *outline, struct report_run *run, struct error *error)
{
    enum output_format format = run->query->format;
    if (format == OUTPUT_CSV)
        return FAIL(error, ERROR_USAGE,
                    "--format csv is for tables; this report comes as text, json or markdown");

    warnings_add_all(&run->warnings, &outline->warnings);
    struct buffer text = { 0 };
    if (format == OUTPUT_JSON) {
        json_out_remarks(&outline->json, (struct texts){ 0 }, &run->warnings);
        json_out_close(&outline->json, '}');
        buffer_add_text(&text, buffer_text(&outline->json.text));
    }
    for (size_t i = 0; format != OUTPUT_JSON && i < outline->lines.count; i++) {
        if (format == OUTPUT_MARKDOWN)
            add_markdown_line(&text, &outline->lines.items[i]);
        else
            add_text_line(&text, &outline->lines.items[i], run->request);
    }
    run->shows_warnings =
        format != OUTPUT_JSON && run->warnings.list.count == outline->warnings.list.count;
    fputs(buffer_text(&text), report_out(run->request));
    buffer_free(&text);
    return true;
}
