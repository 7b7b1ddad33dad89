#include "report/page.h"

#include "sys/text.h"

static const char common_style[] =
    ":root{color-scheme:light dark;--ink:#1c2128;--dim:#636c76;--paper:#fff;--panel:#f5f6f8;"
    "--rule:#d5dae0;--accent:#0b62c4;--good:#d6f3de;--bad:#ffdcd8;--odd:#fff0bd}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e3e8ee;--dim:#939da8;--paper:#12161b;"
    "--panel:#1b2128;--rule:#343c46;--accent:#6cb2ff;--good:#17402a;--bad:#5a2320;--odd:#4d4013}}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0 auto;padding:24px 20px 64px;max-width:1040px;color:var(--ink);"
    "background:var(--paper);font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "h1{font-size:24px;line-height:1.25;margin:8px 0}\n"
    "h2{font-size:18px;margin:36px 0 12px;padding-bottom:4px;border-bottom:1px solid var(--rule)}\n"
    "h3{font-size:15px;margin:20px 0 6px}\n"
    "a{color:var(--accent)}\n"
    "code,pre{font:13px/1.45 ui-monospace,'DejaVu Sans Mono',monospace;tab-size:4}\n"
    "pre{margin:8px 0;padding:12px;overflow:auto;background:var(--panel);border-radius:6px}\n"
    "table{border-collapse:collapse;margin:8px 0}\n"
    "th,td{padding:4px 12px;text-align:left;vertical-align:top;border:1px solid var(--rule)}\n"
    "th{background:var(--panel);white-space:nowrap}\n"
    "summary{cursor:pointer}\n"
    ".good{background:var(--good)}.bad{background:var(--bad)}.odd{background:var(--odd)}\n"
    ".none,.dim{color:var(--dim)}\n"
    ".chart{width:100%;max-width:720px}\n"
    ".chart text{fill:var(--dim);font-size:12px}.chart line{stroke:var(--rule)}\n"
    ".chart path{fill:none;stroke:var(--accent);stroke-width:2}.chart circle{fill:var(--accent)}\n";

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
