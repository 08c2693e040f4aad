/* The table of formats. Each row is defined in a file of its own. */
#include "formats/format.h"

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
