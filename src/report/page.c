#include "report/page.h"

#include "sys/embedded.h"
#include "sys/text.h"

EMBED(common_style, "src/report/page.css");

static void add_escaped(GString *page, const char *text)
{
    g_autofree char *clean = text_clean(text ? text : "");
    g_autofree char *escaped = g_markup_escape_text(clean, -1);

    g_string_append(page, escaped);
}

/* g_markup_printf_escaped would take the arguments for valid UTF-8, and keep their colour codes. */
void page_add(GString *page, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%')
            g_string_append_c(page, *at);
        else if (*at == 's')
            add_escaped(page, va_arg(arguments, const char *));
        else if (*at == 'u')
            g_string_append_printf(page, "%u", va_arg(arguments, guint));
        else if (*at == 'd')
            g_string_append_printf(page, "%d", va_arg(arguments, int));
        else if (*at == 'g')
            g_string_append_printf(page, "%g", va_arg(arguments, double));
        else
            g_assert_not_reached();
    }
    va_end(arguments);
}

GString *page_begin(const char *title, const char *style)
{
    GString *page = g_string_new(NULL);

    page_add(page,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" "
             "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>%s</title>\n",
             title);
    g_string_append_printf(page, "<style>\n%s%s</style>\n</head>\n<body>\n", common_style,
                           style ? style : "");
    return page;
}

char *page_end(GString *page)
{
    return g_string_free(g_string_append(page, "</body>\n</html>\n"), FALSE);
}
