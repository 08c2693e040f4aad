/*
 * A delta is tested by Student's t on the logarithms of the runs, since a slow machine multiplies
 * times rather than adding to them. Such a machine slows all of a run alike, so a row also counts
 * as changed if it has moved against the rest of its run, and further than the rest has.
 */
#include "query/diff/noise.h"

#include "base/array.h"

#include <math.h>

/* Sums of the same weights in another order differ by less than this share. */
#define ROUNDING 1e-11

/*
 * These are the chances that noise passes for growth. A table has hundreds of light rows, of which
 * some always look changed, so each row gets a part of the risk in proportion to its weight.
 */
#define RISK_OF_TABLE 0.2
#define LEAST_RISK_OF_ROW 0.005
#define MOST_RISK_OF_ROW 0.05

/* The rest of a run says how fast the machine was only if it is this share of the run. */
#define LEAST_REST 0.1

/* Of four runs or more, one is a mishap if it lies this many times the others' range from them. */
enum { RUNS_TO_SPARE_ONE = 4, MISHAP_DISTANCE = 4 };

/* The runs of one side, in rising order. */
struct runs {
    double values[MOST_RUNS];
    size_t count;
};

static void sort_runs(struct runs *runs, const double *values, size_t count)
{
    for (runs->count = 0; runs->count < count; runs->count++) {
        size_t at = runs->count;
        for (; at > 0 && runs->values[at - 1] > values[runs->count]; at--)
            runs->values[at] = runs->values[at - 1];
        runs->values[at] = values[runs->count];
    }
}

static double median_of(const struct runs *runs)
{
    return runs->values[(runs->count - 1) / 2] / 2 + runs->values[runs->count / 2] / 2;
}

static double range_of(const struct runs *runs)
{
    return runs->values[runs->count - 1] - runs->values[0];
}

struct estimate estimate_of(const double *values, struct sides sides)
{
    struct runs before, after;

    sort_runs(&before, values, sides.before);
    sort_runs(&after, values + sides.before, sides.after);
    double then = median_of(&before), now = median_of(&after);
    return (struct estimate){
        .before = then,
        .after = now,
        .delta = fabs(now - then) > ROUNDING * MAX(fabs(then), fabs(now)) ? now - then : 0,
        .spread = MAX(range_of(&before), range_of(&after)),
    };
}

struct moments {
    double count, mean, squares; /* the last is the sum of squared distances from the mean */
};

/* asinh() is a logarithm for values well above `floor`, and also takes those at or below zero. */
static struct moments moments_of(struct runs *runs, double floor)
{
    double *logs = runs->values;
    size_t first = 0, last = runs->count - 1;

    for (size_t i = 0; i <= last; i++)
        logs[i] = asinh(logs[i] / floor);
    if (runs->count >= RUNS_TO_SPARE_ONE) {
        if (logs[last] - logs[last - 1] > MISHAP_DISTANCE * (logs[last - 1] - logs[0]))
            last--;
        else if (logs[1] - logs[0] > MISHAP_DISTANCE * (logs[last] - logs[1]))
            first++;
    }

    struct moments moments = { .count = (double)(last + 1 - first) };
    for (size_t i = first; i <= last; i++)
        moments.mean += logs[i] / moments.count;
    for (size_t i = first; i <= last; i++)
        moments.squares += (logs[i] - moments.mean) * (logs[i] - moments.mean);
    return moments;
}

/*
 * Returns the chance that Student's t exceeds sqrt(freedom) * tan(angle). For a whole number of
 * degrees of freedom its distribution is a finite series in the cosine.
 */
static double student_tail(double angle, size_t freedom)
{
    bool is_odd = freedom % 2;
    double cosine = cos(angle), term = is_odd ? cosine : 1, sum = 0;

    for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return (1 - (is_odd ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum)) / 2;
}

/* Returns the chance that equal code gives means this far apart, in the direction of `delta`. */
static double chance_of_noise(struct moments before, struct moments after, double delta)
{
    double shift = delta > 0 ? after.mean - before.mean : before.mean - after.mean;
    double scatter = sqrt((before.squares + after.squares) * (1 / before.count + 1 / after.count));

    return student_tail(atan2(shift, scatter), (size_t)(before.count + after.count) - 2);
}

static bool differs(const double *values, struct sides sides, double delta, double risk)
{
    struct runs before, after;

    sort_runs(&before, values, sides.before);
    sort_runs(&after, values + sides.before, sides.after);
    double floor = MAX(fabs(median_of(&before)), fabs(median_of(&after))) / 10;
    return chance_of_noise(moments_of(&before, floor), moments_of(&after, floor), delta) <= risk;
}

static bool differs_from_rest(const double *values, const double *totals, struct sides sides,
                              const struct estimate *row, double risk)
{
    double rests[2 * MOST_RUNS] = { 0 }, ratios[2 * MOST_RUNS] = { 0 };

    for (size_t run = 0; run < run_count(sides); run++) {
        rests[run] = totals[run] - values[run];
        if (values[run] <= 0 || rests[run] < LEAST_REST * totals[run])
            return false;
        ratios[run] = values[run] / rests[run];
    }
    struct estimate rest = estimate_of(rests, sides);
    return fabs(log(row->after / row->before)) > fabs(log(rest.after / rest.before)) &&
           differs(ratios, sides, row->delta, risk);
}

struct estimate estimate_tested(const double *values, const double *totals, struct sides sides)
{
    struct estimate row = estimate_of(values, sides);
    if (row.delta == 0 || row.spread == 0)
        return row;

    struct estimate total = estimate_of(totals, sides);
    double size = MAX(fabs(row.before), fabs(row.after)), whole = MAX(total.before, total.after);
    double risk = size < whole ? RISK_OF_TABLE * size / whole : RISK_OF_TABLE;
    risk = MIN(MAX(risk, LEAST_RISK_OF_ROW), MOST_RISK_OF_ROW);
    row.is_noise = !differs(values, sides, row.delta, risk) &&
                   !differs_from_rest(values, totals, sides, &row, risk / 2);
    return row;
}
