#include "formats/chrome/trace_time.h"

#include "base/decimal.h"

#include <math.h>
#include <stdlib.h>

struct microseconds {
    int64_t whole;
    int64_t ns; /* the fraction, from 0 to 1000 */
};

static bool is_digit_at(struct bytes text, size_t at)
{
    return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

/* Reads digits with an optional fraction, which is how nearly every file writes a time. */
static bool parse_plain(struct bytes text, struct microseconds *time)
{
    size_t at = 0;
    int64_t tenths_of_ns = 0;
    for (time->whole = 0; is_digit_at(text, at) && time->whole < TRACE_TIME_LIMIT / 10; at++)
        time->whole = time->whole * 10 + (text.data[at] - '0');
    if (at > 0 && at < text.size && text.data[at] == '.')
        for (int64_t worth = 1000; is_digit_at(text, ++at); worth /= 10)
            tenths_of_ns += worth * (text.data[at] - '0');
    time->ns = (tenths_of_ns + 5) / 10;
    return at > 0 && at == text.size;
}

static bool parse_microseconds(struct bytes text, struct microseconds *time)
{
    double number;
    if (parse_plain(text, time))
        return true;
    if (!parse_decimal(text, &number) || fabs(number) > (double)TRACE_TIME_LIMIT)
        return false;
    *time =
        (struct microseconds){ (int64_t)floor(number), llround((number - floor(number)) * 1e3) };
    return true;
}

bool trace_clock_read(struct trace_clock *clock, struct bytes microseconds, int64_t *ns)
{
    struct microseconds time;
    if (!parse_microseconds(microseconds, &time))
        return false;
    if (!clock->has_origin)
        *clock = (struct trace_clock){ true, time.whole };
    if (llabs(time.whole - clock->origin_us) >= TRACE_TIME_LIMIT / 1000)
        return false;
    *ns = (time.whole - clock->origin_us) * 1000 + time.ns;
    return true;
}

bool trace_duration_read(struct bytes microseconds, int64_t *ns)
{
    return trace_clock_read(&(struct trace_clock){ .has_origin = true }, microseconds, ns);
}

bool trace_time_add(int64_t *time, int64_t duration)
{
    if (llabs(*time + duration) > TRACE_TIME_LIMIT)
        return false;
    *time += duration;
    return true;
}
