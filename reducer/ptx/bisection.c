#include "reducer/ptx/bisection.h"

enum { MOST_PARTS = 8, MOST_KEPT_PARTS = 5 };

/* However innocent a part looks, the search should not count on that. */
#define BEST_ODDS 3.0

GArray *halvings(Span whole, guint shortest)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Span));
    guint64 length = span_length(whole);

    for (guint count = 2; count <= MOST_PARTS && length / count >= shortest; count *= 2) {
        for (guint i = 0; i < count; i++) {
            Span part = {whole.start + length * i / count, whole.start + length * (i + 1) / count};

            g_array_append_val(parts, part);
        }
    }
    return parts;
}

static double suspicion_in(Span span, const double *totals)
{
    return totals[span.end] - totals[span.start];
}

/* The shortest stretch that holds half of the suspicion, among those at either end. */
static Span suspect_end(Span whole, const double *totals)
{
    double half = suspicion_in(whole, totals) / 2;
    Span front = {whole.start, whole.start + 1}, back = {whole.end - 1, whole.end};

    while (suspicion_in(front, totals) < half && suspicion_in(back, totals) < half) {
        front.end++;
        back.start--;
    }
    return suspicion_in(front, totals) >= half ? front : back;
}

/* Each is half of what the failure of those before it would leave. The search ranks by gain times
 * odds, so the odds undo the gain to keep that order. */
static void add_kept_parts(GArray *parts, Span whole, const double *totals, guint shortest)
{
    Span rest = whole;
    double rank = 2 * BEST_ODDS;

    for (guint i = 1; i <= MOST_KEPT_PARTS && !span_is_empty(rest); i++) {
        bool is_last = i == MOST_KEPT_PARTS || span_length(rest) < 2 * shortest;
        Span kept = is_last ? rest : suspect_end(rest, totals);
        double gain = 1 - (double)span_length(kept) / span_length(whole);
        Part part = {kept, true, rank / MAX(gain, 0.1)};

        if (gain > 0)
            g_array_append_val(parts, part);
        rest =
            kept.start == rest.start ? (Span){kept.end, rest.end} : (Span){rest.start, kept.start};
        rank *= 0.85;
    }
}

GArray *bisection_parts(Span whole, const double *totals, guint shortest, bool keeps_parts)
{
    g_autoptr(GArray) even = halvings(whole, shortest);
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));

    if (keeps_parts)
        add_kept_parts(parts, whole, totals, shortest);
    for (guint i = 0; i < even->len; i++) {
        Span span = g_array_index(even, Span, i);
        double share = suspicion_in(span, totals) / suspicion_in(whole, totals);
        Part part = {span, false, CLAMP((1 - share) / share, 0.05, BEST_ODDS)};

        g_array_append_val(parts, part);
    }
    return parts;
}
