#include "reducer/line_marker.h"

bool line_marker_parse(const char *text, LineMarker *marker)
{
    char *at;

    if (text[0] != '#' || text[1] != ' ' || !g_ascii_isdigit(text[2]))
        return false;
    marker->line = g_ascii_strtoull(text + 2, &at, 10);
    if (at[0] != ' ' || at[1] != '"')
        return false;

    const char *start = at + 2;
    for (at += 2; *at && *at != '"' && *at != '\n'; at++)
        at += at[0] == '\\' && at[1];

    g_autofree char *escaped = g_strndup(start, at - start);
    marker->path = g_strcompress(escaped);
    for (; *at && *at != '\n'; at++) {
        marker->enters |= *at == '1';
        marker->returns |= *at == '2';
        marker->is_system |= *at == '3';
    }
    return true;
}

bool line_marker_names_file(const LineMarker *marker)
{
    return marker->path[0] != '<' && !g_str_has_suffix(marker->path, "//");
}

void line_marker_clear(LineMarker *marker)
{
    g_clear_pointer(&marker->path, g_free);
}
