#include "formats/format.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/foreign.h"
#include "io/xml.h"

/* Each row of the table is defined in its format's folder. */
extern const struct format chrome_trace_format;
extern const struct format cpuprofile_format;
extern const struct format debugtools_format;
extern const struct format etl_format;
extern const struct format folded_format;
extern const struct format heapprofile_format;
extern const struct format nettrace_format;
extern const struct format perf_script_format;
extern const struct format perfview_format;
extern const struct format perfview_json_format;
extern const struct format pprof_format;
extern const struct format speedscope_format;
extern const struct format svg_format;

static const struct format *const formats[] = {
    /* clang-format off */
    &chrome_trace_format,
    &cpuprofile_format,
    &debugtools_format,
    &etl_format,
    &folded_format,
    &heapprofile_format,
    &nettrace_format,
    &perf_script_format,
    &perfview_format,
    &perfview_json_format,
    &pprof_format,
    &speedscope_format,
    &svg_format,
    NULL,
    /* clang-format on */
};

const struct format *format_at(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index] : NULL;
}

struct bid {
    const struct format *format; /* NULL when none bids */
    int value;
    const struct foreign_kind *foreign; /* what the member is instead, if that is known */
};

const struct format *format_named(const char *name)
{
    const struct format *format;
    for (size_t i = 0; (format = format_at(i)); i++) {
        if (strcmp(format->name, name) == 0)
            break;
    }
    return format;
}

static void refuse(const struct input *input, const struct bid *bids, struct error *error)
{
    size_t telling = 0;
    for (size_t i = 1; i < input_member_count(input); i++)
        if (foreign_kind_precedes(bids[i].foreign, bids[telling].foreign))
            telling = i;

    const char *what = input_member_count(input) > 1
                           ? "the archive holds no trace of a known format"
                           : "not a trace of any known format";
    if (input_damage(input))
        error_set(error, ERROR_INPUT, "%s: %s", input_name(input), input_damage(input));
    else if (bids[telling].foreign)
        error_set(error, ERROR_INPUT, "%s: %s", input_member(input, telling)->label,
                  bids[telling].foreign->cause);
    else
        error_set(error, ERROR_INPUT, "%s: %s ('stackdive --help' lists the formats)",
                  input_name(input), what);
}

static struct bid best_bid_for(const struct member *member)
{
    struct bid best = { .foreign = foreign_kind_of(member) };
    const struct format *format;
    for (size_t i = 0; !best.foreign && (format = format_at(i)); i++) {
        int value = format->probe ? format->probe(member) : 0;
        if (value > best.value)
            best = (struct bid){ .format = format, .value = value };
    }
    return best;
}

static bool is_left_out(struct bid other, struct bid chosen)
{
    if (other.foreign)
        return other.foreign->is_trace;
    if (other.format == chosen.format)
        return !chosen.format->merges_members;
    return other.value > BID_GUESS || other.value == BID_NEEDS_TOOL;
}

/* Text beside a file that needs a tool is what the tool made of it, as in perfcollect's archive. */
static bool is_original(const struct read_request *request, const struct bid *bids, size_t index)
{
    const char *name = input_member(request->input, index)->name;
    const char *chosen = input_member(request->input, request->member)->name;
    size_t folder = (size_t)(path_base_name(name) - name);
    return bids[index].value == BID_NEEDS_TOOL && bids[request->member].value > BID_NEEDS_TOOL &&
           bids[index].format == bids[request->member].format &&
           path_base_name(chosen) == chosen + folder && strncmp(name, chosen, folder) == 0;
}

static void warn_of_other_traces(const struct read_request *request, const struct bid *bids)
{
    const char *example = NULL;
    double count = 0;
    for (size_t i = 0; i < input_member_count(request->input); i++) {
        if (i != request->member && is_left_out(bids[i], bids[request->member]) &&
            !is_original(request, bids, i) && count++ == 0)
            example = input_member(request->input, i)->name;
    }
    if (example)
        warn_file(&request->trace->warnings, WARNING_INCOMPLETE, request->label,
                  "only this trace was read, and not %s other%s in the archive (%s%s); unpack it "
                  "to open another",
                  number_grouped(count, 0).text, plural(count), example, count > 1 ? ", ..." : "");
}

static bool ranks_before(const struct bid *bids, size_t a, size_t b)
{
    return bids[a].value != bids[b].value ? bids[a].value > bids[b].value : a < b;
}

/* Returns the member to try after `failed`, or `count` if at most a weak guess is left. */
static size_t next_best(const struct bid *bids, size_t count, size_t failed)
{
    size_t next = count;
    for (size_t i = 0; i < count; i++) {
        if (bids[i].value >= BID_NEEDS_TOOL && ranks_before(bids, failed, i) &&
            (next == count || ranks_before(bids, i, next)))
            next = i;
    }
    return next;
}

const struct format *format_recognise(struct read_request *request, struct error *error)
{
    size_t count = input_member_count(request->input), best = 0;
    struct bid *bids = allocate(count, sizeof *bids);
    for (size_t i = 0; i < count; i++) {
        bids[i] = best_bid_for(input_member(request->input, i));
        if (bids[i].value > bids[best].value)
            best = i;
    }
    for (size_t i = 0; i < request->failures && best < count; i++)
        best = next_best(bids, count, best);
    if (best == count) {
        free(bids);
        error_set(error, ERROR_INPUT, "%s: holds no other trace", input_name(request->input));
        return NULL;
    }
    const struct format *format = bids[best].format;
    request->member = best;
    request->label = input_member(request->input, best)->label;
    if (format)
        warn_of_other_traces(request, bids);
    else
        refuse(request->input, bids, error);
    free(bids);
    return format;
}

/* An ETL file starts with the size of a buffer, and an export has no mark before its first list. */
static bool may_become_growing(const struct member *member)
{
    enum { ETL_HEAD_SIZE = 128, MAGIC_SIZE = 4 };
    struct bytes head = member->head, text = member->text_head, root = xml_root_name(text);

    if (head.size < ETL_HEAD_SIZE &&
        (head.size < MAGIC_SIZE || (head.data[0] % 8 == 0 && head.data[3] <= 1) ||
         memcmp(head.data, "Nettrace", MIN(head.size, strlen("Nettrace"))) == 0))
        return true;
    return head.size < INPUT_HEAD_SIZE && bytes_start_with(text, "<") &&
           root.size <= strlen("Root") && memcmp(root.data, "Root", root.size) == 0;
}

const struct format *format_with_excerpts(const struct file *file)
{
    uint8_t room[INPUT_HEAD_SIZE];
    struct bytes head = bytes_of(room, file_read_at(file, 0, room, sizeof room));
    const struct format *format;

    for (size_t i = 0; (format = format_at(i)); i++)
        if (format->open_excerpt && format->probe(&(struct member){ "", "", head, head }) > 0)
            break;
    return format;
}

bool format_check_growing(const struct input *input, struct error *error)
{
    const struct member *member = input_member(input, 0);
    const struct format *format = best_bid_for(member).format;

    if (format && format->can_grow && !(format->open_events && input_is_packed(input)))
        return true;
    return FAIL(error, may_become_growing(member) ? ERROR_TRUNCATED : ERROR_INPUT,
                "%s: --follow needs a DebugTools export, or a nettrace or an ETL file that is not "
                "compressed",
                input_name(input));
}
