/* Parts of a long list, for passes that search it by halving. */
#pragma once

#include "reducer/source.h"

typedef struct {
    Span span;
    bool is_kept; /* the rest is to go; otherwise this part is */
    double odds;
} Part;

/* The halves of `whole`, their halves, and so on for a few levels or down to `shortest`. Returns a
 * GArray of Span. */
GArray *halvings(Span whole, guint shortest);

/* Returns a GArray of Part. `totals` are running totals of how suspect the items are. Where one
 * small part is enough, trying the kept parts by their odds finds it at one compile for each
 * halving; the others serve where several are needed. */
GArray *bisection_parts(Span whole, const double *totals, guint shortest, bool keeps_parts);
