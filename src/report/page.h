/* What our HTML pages share: one offline file, light or dark, with no script. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Up to the opening of the body. `style` is more CSS of ours, or NULL. */
GString *page_begin(const char *title, const char *style);
char *page_end(GString *page);

/* Appends `format`, which is our own markup. Every argument is cleaned and escaped, so it stays
 * text, in an attribute too. The conversions are a bare %s, %u, %d, %g and %%. */
void page_add(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The style has a colour for cells and badges of these classes: "good", "bad", "odd", "none". */

typedef struct {
    double x, y;
    const char *label; /* shown when the pointer rests on it; may be NULL */
} ChartPoint;

typedef struct {
    const char *x_title, *y_title;
    bool logarithmic; /* the y axis */
    bool stepped;     /* a value holds until the next one */
} ChartStyle;

/* A line through `points`, a GArray of ChartPoint in the order of x, as inline SVG. Both axes
 * start at 0, or a logarithmic one at a power of ten. */
void page_add_chart(GString *page, const GArray *points, const ChartStyle *style);
