/* A line chart as inline SVG. */
#include "report/page.h"

#include <math.h>

enum { WIDTH = 720, HEIGHT = 260, LEFT = 72, RIGHT = 700, TOP = 12, BOTTOM = 216 };

/* Values are exponents of ten when it is logarithmic. */
typedef struct {
    double low, high, step;
    bool logarithmic;
    int start, end; /* in pixels */
} Axis;

static Axis linear_axis(double most, int start, int end)
{
    double rough = (most > 0 ? most : 1) / 5;
    double unit = pow(10, floor(log10(rough)));
    double step = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : rough > unit ? 2 : 1);

    return (Axis){0, MAX(ceil(most / step), 1) * step, step, false, start, end};
}

static Axis logarithmic_axis(double least, double most, int start, int end)
{
    double low = floor(log10(MAX(least, 1)));

    return (Axis){low, MAX(ceil(log10(MAX(most, 1))), low + 1), 1, true, start, end};
}

static int axis_pixel(const Axis *axis, double value)
{
    double scaled = axis->logarithmic ? log10(MAX(value, 1)) : value;

    return axis->start +
           (int)lround((scaled - axis->low) / (axis->high - axis->low) * (axis->end - axis->start));
}

static int axis_ticks(const Axis *axis)
{
    return (int)lround((axis->high - axis->low) / axis->step) + 1;
}

static double axis_tick(const Axis *axis, int index)
{
    double value = axis->low + index * axis->step;

    return axis->logarithmic ? pow(10, value) : value;
}

static void add_axes(GString *page, const Axis *x, const Axis *y, const ChartStyle *style)
{
    for (int i = 0; i < axis_ticks(y); i++) {
        g_autofree char *label = g_strdup_printf("%.10g", axis_tick(y, i));
        int pixel = axis_pixel(y, axis_tick(y, i));

        page_add(page, "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/>", LEFT, RIGHT, pixel,
                 pixel);
        page_add(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", LEFT - 8,
                 pixel + 4, label);
    }
    for (int i = 0; i < axis_ticks(x); i++)
        page_add(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%g</text>\n",
                 axis_pixel(x, axis_tick(x, i)), BOTTOM + 18, axis_tick(x, i));
    page_add(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", (LEFT + RIGHT) / 2,
             HEIGHT - 6, style->x_title);
    page_add(page,
             "<text transform=\"translate(12 %d) rotate(-90)\" text-anchor=\"middle\">%s</text>\n",
             (TOP + BOTTOM) / 2, style->y_title);
}

static void add_line(GString *page, const GArray *points, const Axis *x, const Axis *y,
                     bool stepped)
{
    page_add(page, "<path d=\"");
    for (guint i = 0; i < points->len; i++) {
        const ChartPoint *point = &g_array_index(points, ChartPoint, i);
        int across = axis_pixel(x, point->x), up = axis_pixel(y, point->y);

        if (i > 0 && stepped)
            page_add(page, "H%dV%d", across, up);
        else
            page_add(page, "%s%d %d", i > 0 ? "L" : "M", across, up);
    }
    page_add(page, "\"/>\n");
    for (guint i = 0; i < points->len; i++) {
        const ChartPoint *point = &g_array_index(points, ChartPoint, i);

        page_add(page, "<circle cx=\"%d\" cy=\"%d\" r=\"3\"><title>%s</title></circle>\n",
                 axis_pixel(x, point->x), axis_pixel(y, point->y), point->label);
    }
}

void page_add_chart(GString *page, const GArray *points, const ChartStyle *style)
{
    double most_x = 0, most_y = 0, least_y = points->len ? G_MAXDOUBLE : 0;

    for (guint i = 0; i < points->len; i++) {
        const ChartPoint *point = &g_array_index(points, ChartPoint, i);

        most_x = MAX(most_x, point->x);
        most_y = MAX(most_y, point->y);
        least_y = MIN(least_y, point->y);
    }

    Axis x = linear_axis(most_x, LEFT, RIGHT);
    /* What we plot are counts, so no tick lies between two whole numbers. */
    Axis y = style->logarithmic ? logarithmic_axis(least_y, most_y, BOTTOM, TOP)
                                : linear_axis(MAX(most_y, 5), BOTTOM, TOP);
    page_add(page,
             "<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s over %s\">\n",
             WIDTH, HEIGHT, style->y_title, style->x_title);
    add_axes(page, &x, &y, style);
    add_line(page, points, &x, &y, style->stepped);
    page_add(page, "</svg>\n");
}
