/* One line of perf script text, as a header, an event's name and a frame. */
#include "formats/perf/lines.h"

#include "formats/perf/events.h"
#include "formats/perf/frames.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct perf_header header;
    struct buffer name = { 0 };
    if (size == 0)
        return 0;
    if (perf_parse_header(bytes_of(data, size), &header)) {
        struct perf_naming naming;
        perf_add_frame_name(&name, perf_parse_frame(header.rest));
        perf_parse_naming(&header, &naming);
        perf_parse_lost(&header);
    }
    perf_event_add_source_name(&name, bytes_of(data, size));
    perf_event_unit(perf_event_named(bytes_of(data, size)));
    perf_add_frame_name(&name, perf_parse_frame(bytes_of(data, size)));
    perf_parse_source_line(bytes_of(data, size), &(struct bytes){ 0 });
    buffer_free(&name);
    return 0;
}
