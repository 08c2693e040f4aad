#include "analysis/sources/rounds.h"

#include "base/bisect.h"

#include <math.h>

/* The sampler sleeps this long between rounds, and the samples of one are microseconds apart. */
#define INTERVAL_MS 1.0

/* A longer silence is not a slow round: it hides rounds that held no thread at all. */
#define LONGEST_ROUND_MS 20.0

/* Other threads suspend the runtime too, but only the sampler does it this often in a row. */
enum { SUSPENSIONS_OF_THE_SAMPLER = 5 };

static uint32_t current_round(const struct rounds *rounds)
{
    return (uint32_t)rounds->starts.count;
}

/* A recording may ask for fewer rounds, so a stall is judged by the shortest one. */
static void measure_round(struct rounds *rounds, double start_ms, double end_ms)
{
    enum { STALLED_ROUNDS = 10 };
    double ms = MAX(end_ms - start_ms, INTERVAL_MS);

    if (rounds->shortest_ms > 0 && ms > STALLED_ROUNDS * rounds->shortest_ms)
        ARRAY_PUSH(rounds->stalls, (struct stall){ start_ms + rounds->shortest_ms, end_ms });
    if (rounds->shortest_ms == 0 || ms < rounds->shortest_ms)
        rounds->shortest_ms = ms;
}

static void begin_round(struct rounds *rounds, double time_ms)
{
    if (rounds->starts.count > 0)
        measure_round(rounds, ARRAY_LAST(rounds->starts), time_ms);
    ARRAY_PUSH(rounds->starts, time_ms);
    rounds->running_now = 0;
    rounds->has_stayer = false;
}

/* The end of the last appearance, if one of the rounds up to `last_round` lacks the thread. */
static double absence(const struct rounds *rounds, const struct presence *thread,
                      uint32_t last_round)
{
    if (thread->next_round == 0 || thread->next_round > last_round)
        return NAN;
    double start_ms = rounds->starts.items[thread->next_round - 1];
    return start_ms - thread->seen_ms > LONGEST_ROUND_MS ? thread->seen_ms + INTERVAL_MS : start_ms;
}

static bool was_in_last_round(const struct rounds *rounds, const struct presence *thread)
{
    return thread->sampled_round > 0 && thread->sampled_round + 1 == current_round(rounds);
}

/*
 * A round holds each thread once, so one that comes again begins the next. A pause says less, since
 * the sampler can lose its core halfway: it decides only while no thread stays from round to round.
 */
static bool begins_round(const struct rounds *rounds, const struct presence *thread, double time_ms)
{
    return thread->sampled_round == current_round(rounds) ||
           rounds->suspensions >= SUSPENSIONS_OF_THE_SAMPLER ||
           (!rounds->has_stayer && !was_in_last_round(rounds, thread) &&
            time_ms - rounds->last_sample_ms > LONGEST_ROUND_MS);
}

double rounds_take_sample(struct rounds *rounds, struct presence *thread, double time_ms,
                          bool is_running)
{
    if (begins_round(rounds, thread, time_ms))
        begin_round(rounds, time_ms);
    rounds->last_sample_ms = time_ms;
    rounds->suspensions = 0;
    rounds->has_stayer |= was_in_last_round(rounds, thread);
    thread->sampled_round = current_round(rounds);
    if (is_running) {
        rounds->running++;
        rounds->running_now++;
        rounds->queued += rounds->cores > 0 && rounds->running_now > rounds->cores;
        rounds->most_running = MAX(rounds->most_running, rounds->running_now);
    }

    double absent_ms = rounds_take_event(rounds, thread, time_ms);
    thread->was_sample = true;
    return absent_ms;
}

double rounds_take_event(const struct rounds *rounds, struct presence *thread, double time_ms)
{
    /* The current round may yet come to this thread. */
    uint32_t round = current_round(rounds);
    double absent_ms = absence(rounds, thread, round > 0 ? round - 1 : 0);

    /* Without the sampler, only events that follow each other closely say where a thread stayed. */
    if (round == 0 && thread->next_round > 0 && time_ms - thread->seen_ms > LONGEST_ROUND_MS)
        absent_ms = thread->seen_ms + INTERVAL_MS;
    thread->was_sample = false;
    thread->next_round = round + 1;
    thread->seen_ms = time_ms;
    return absent_ms;
}

void rounds_take_suspension(struct rounds *rounds, uint32_t thread, double time_ms)
{
    if (rounds->suspensions == 0 || rounds->suspender != thread) {
        rounds->suspensions = 0;
        rounds->suspender = thread;
        rounds->suspended_ms = time_ms;
    }
    if (++rounds->suspensions == SUSPENSIONS_OF_THE_SAMPLER)
        begin_round(rounds, rounds->suspended_ms);
}

/* An event is only a moment, so it counts for nothing unless its thread is seen again. */
double rounds_last_absence(const struct rounds *rounds, const struct presence *thread)
{
    double absent_ms = absence(rounds, thread, current_round(rounds));

    return isnan(absent_ms) || !thread->was_sample ? thread->seen_ms : absent_ms;
}

struct stall rounds_next_stall(const struct rounds *rounds, double time_ms)
{
    size_t low = 0;

    BISECT(low, rounds->stalls.count, middle, rounds->stalls.items[middle].end_ms <= time_ms);
    return low < rounds->stalls.count ? rounds->stalls.items[low]
                                      : (struct stall){ INFINITY, INFINITY };
}

void rounds_free(struct rounds *rounds)
{
    ARRAY_FREE(rounds->stalls);
    ARRAY_FREE(rounds->starts);
}
