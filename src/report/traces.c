/*
 * `traces`: a row for each trace of a folder. It has many documents and needs their findings, so it
 * is no table of tables/. Each file is closed before the next is opened.
 */
#include "base/text.h"
#include "findings/kinds.h"
#include "findings/survey.h"
#include "report/report.h"

#include <math.h>

enum { PATH, FORMAT, DURATION, PROCESS, ALARMS, KIND, FINDING, PROBLEM, FIELD_COUNT };

static const struct column columns[FIELD_COUNT] = {
    { "file", "File", COLUMN_TEXT, PATH, IS_NAME },
    { "format", NULL, COLUMN_TEXT, FORMAT, 0 },
    { "duration_ms", "Length ms", COLUMN_MS, DURATION, 0 },
    { "process", "Process", COLUMN_TEXT, PROCESS, 0 },
    { "alarms", NULL, COLUMN_ID, ALARMS, 0 },
    { "kind", "Kind", COLUMN_TEXT, KIND, 0 },
    { "finding", "Finding", COLUMN_TEXT, FINDING, 0 },
    { "problem", NULL, COLUMN_TEXT, PROBLEM, 0 },
};

static size_t alarm_count(const struct findings *findings)
{
    size_t count = 0;
    while (count < findings->list.count && findings->list.items[count].kind->is_alarm)
        count++;
    return count;
}

static struct cell cell_of_finding(const struct finding *finding, unsigned field)
{
    struct cell cell = cell_text(field == KIND ? finding->kind->name : finding->text);
    cell.other_name = finding->kind->name;
    return cell;
}

/* It shows the first finding. A gate judges every alarm, so that none hides behind another. */
static struct cell cell_of_findings(const struct survey *survey, unsigned field,
                                    struct arena *arena)
{
    const struct findings *findings = &survey->findings;
    size_t count = MAX(alarm_count(findings), MIN(findings->list.count, 1));
    struct cell *members = arena_allocate(arena, count, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = cell_of_finding(&findings->list.items[i], field);

    struct cell cell = count ? members[0] : cell_or((struct cell){ 0 }, NULL_NONE);
    cell.members = members;
    cell.member_count = count;
    return cell;
}

static void fill_row(struct cell *cells, const struct survey *survey, struct arena *arena)
{
    size_t alarms = alarm_count(&survey->findings);
    bool is_counted = alarms > 0 || survey->findings.could_alarm;
    struct buffer text = { 0 };

    survey_describe(survey, &text);
    cells[FORMAT] = cell_or(cell_text(survey->format), NULL_UNKNOWN);
    cells[DURATION] =
        cell_or(cell_number(survey->duration_ms > 0 ? survey->duration_ms : NAN), NULL_UNKNOWN);
    cells[PROCESS] = cell_or(cell_text(survey->process), NULL_UNKNOWN);
    cells[ALARMS] = cell_or(cell_number(is_counted ? (double)alarms : NAN), NULL_NONE);
    cells[KIND] = cell_shown_as(cell_of_findings(survey, KIND, arena), survey_verdict(survey));
    cells[FINDING] = cell_shown_as(cell_of_findings(survey, FINDING, arena),
                                   arena_text(arena, buffer_text(&text)));
    cells[PROBLEM] =
        cell_or(cell_text(survey->failure ? survey->failure : survey->damage), NULL_NONE);
    buffer_free(&text);
}

static bool has_gate_on_findings(const struct printer *printer)
{
    struct gates gates = printer_gates(printer);
    for (size_t i = 0; i < gates.count; i++)
        if (gates.items[i].column >= ALARMS && gates.items[i].column <= FINDING)
            return true;
    return false;
}

static void note_blind_spots(struct report_run *run, const char *path, const struct survey *survey)
{
    if (survey->failure || survey->damage)
        warn_file(&run->blind_spots, WARNING_INCOMPLETE, path, "%s",
                  survey->failure ? survey->failure : survey->damage);
    else if (!survey->findings.could_alarm && has_gate_on_findings(run->printer))
        warn_file(&run->blind_spots, WARNING_INCOMPLETE, path,
                  "no alarm could show, since it has no events with stacks in the selection; "
                  "--rows chooses other files");
}

static struct table_layout layout_for(struct report_run *run)
{
    double count = (double)run->request->traces.count;
    struct table_layout layout = { columns,        FIELD_COUNT,         .unit = "count",
                                   .total = count, .gate_total = count, .choice_key = "kind" };
    for (size_t i = 0; finding_kind_at(i); i++)
        layout.choices = texts_with(&run->arena, layout.choices, finding_kind_at(i)->name);
    return layout;
}

/* Reads the file and prints its row. Returns whether to go on; `*ok` is false after a failure. */
static bool add_row(struct report_run *run, struct cell *cells, size_t *flawed, bool *ok,
                    struct error *error)
{
    struct survey survey = { 0 };
    bool goes_on = *ok =
        survey_trace(cells[PATH].text, &run->options->query, &survey, run->progress, error);

    if (goes_on) {
        fill_row(cells, &survey, &survey.findings.arena);
        note_blind_spots(run, cells[PATH].text, &survey);
        *flawed += survey.failure || survey.damage;
        goes_on = printer_add(run->printer, cells);
    }
    survey_free(&survey);
    return goes_on;
}

static bool run_traces(struct report_run *run, struct error *error)
{
    struct texts paths = run->request->traces;
    struct table_layout layout = layout_for(run);
    struct matcher picker = { 0 };
    size_t flawed = 0;
    bool ok = printer_begin(run->printer, &layout, error) &&
              matcher_init(&picker, run->options->display.rows, PART_ANY_NAME, error);

    /* A file whose row would not be printed or judged is not read. */
    for (size_t i = 0; ok && i < paths.count; i++) {
        struct cell cells[FIELD_COUNT] = { [PATH] = cell_text(paths.items[i]) };
        cells[PATH].other_name = path_base_name(paths.items[i]);
        if (!row_is_picked(&layout, cells, &picker) || printer_is_full(run->printer))
            printer_add(run->printer, cells);
        else if (!add_row(run, cells, &flawed, &ok, error))
            break;
    }
    run->has_no_data = printer_is_empty(run->printer);
    if (flawed)
        warn(&run->warnings, WARNING_PLAIN, "%zu of the files could not be read whole", flawed);
    matcher_free(&picker);
    return ok;
}

const struct report traces_report = {
    .name = "traces",
    .summary = "the traces of a folder, each with its length, process and first finding",
    .examples = "stackdive traces nightly/\n"
                "stackdive traces nightly/ --fail-if 'alarms > 0'\n"
                "stackdive traces *.nettrace --fail-if 'kind == stuck' --format markdown\n",
    .words = WORDS_NONE,
    .options = OPTIONS_SELECTION | OPTIONS_ROWS,
    .lists_traces = true,
    .run = run_traces,
};
