#include "report/digest.h"

#include "base/text.h"
#include "report/markup.h"

enum { TITLE_WIDTH = 12, DEFAULT_WIDTH = 100 };

void digest_section(struct digest *digest, const char *title)
{
    digest->next_title = title;
}

struct digest_line *digest_add(struct digest *digest, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);

    ARRAY_PUSH(digest->lines,
               (struct digest_line){ .title = digest->next_title,
                                     .text = arena_text(&digest->arena, buffer_text(&text)) });
    digest->next_title = NULL;
    buffer_free(&text);
    return &ARRAY_LAST(digest->lines);
}

void digest_add_warnings(struct digest *digest)
{
    for (int notes = 0; notes <= 1; notes++) {
        digest_section(digest, notes ? "Notes" : "Warnings");
        for (size_t i = 0; i < digest->warnings.list.count; i++) {
            const struct warning *warning = &digest->warnings.list.items[i];
            if ((warning->kind == WARNING_NOTE) == notes)
                digest_add(digest, "%s", warning->message)->is_prose = true;
        }
    }
}

void digest_free(struct digest *digest)
{
    ARRAY_FREE(digest->lines);
    buffer_free(&digest->json.text);
    warnings_free(&digest->warnings);
    arena_free(&digest->arena);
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

static void add_text_line(struct buffer *out, const struct digest_line *line,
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

static void add_markdown_line(struct buffer *out, const struct digest_line *line)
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

bool digest_write(struct digest *digest, struct report_run *run, struct error *error)
{
    enum output_format format = run->query->format;
    if (format == OUTPUT_CSV)
        return FAIL(error, ERROR_USAGE,
                    "--format csv is for tables; this report comes as text, json or markdown");

    warnings_add_all(&run->warnings, &digest->warnings);
    struct buffer text = { 0 };
    if (format == OUTPUT_JSON) {
        json_out_remarks(&digest->json, (struct texts){ 0 }, &run->warnings);
        json_out_close(&digest->json, '}');
        buffer_add_text(&text, buffer_text(&digest->json.text));
    }
    for (size_t i = 0; format != OUTPUT_JSON && i < digest->lines.count; i++) {
        if (format == OUTPUT_MARKDOWN)
            add_markdown_line(&text, &digest->lines.items[i]);
        else
            add_text_line(&text, &digest->lines.items[i], run->request);
    }
    run->shows_warnings =
        format != OUTPUT_JSON && run->warnings.list.count == digest->warnings.list.count;
    fputs(buffer_text(&text), report_out(run->request));
    buffer_free(&text);
    return true;
}
