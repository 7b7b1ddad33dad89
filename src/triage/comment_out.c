/* Code that runs to the end of its line gets a line comment; any other a block comment. Each line
 * is done by itself, and a block comment never takes in one of the user's, as they do not nest. */
#include "triage/comment_out.h"

enum { BYTE_OTHER, BYTE_LIVE, BYTE_DEAD };

typedef struct {
    const char *text;
    const guint8 *states; /* of each byte */
    GString *out;
} Pen;

static guint8 *classify_bytes(const UserFile *file, const bool *live)
{
    guint8 *states = g_malloc0(strlen(file->text) + 1);

    for (guint i = 0; i < file->source->count; i++) {
        const Token *token = &file->source->tokens[i];
        guint start = token->id;

        if (i > 0 && !live[i] && !live[i - 1]) {
            guint gap = token_end(token - 1);

            start = gap + strspn(file->text + gap, " \t") == start ? gap : start;
        }
        memset(states + start, live[i] ? BYTE_LIVE : BYTE_DEAD, token_end(token) - start);
    }
    return states;
}

/* Whether a line comment from `start` would hide only what may be hidden. */
static bool rest_may_go(const Pen *pen, guint start, guint end)
{
    bool in_comment = false;

    for (guint at = start; at < end; at++) {
        if (pen->states[at] == BYTE_LIVE)
            return false;
        if (pen->states[at] == BYTE_OTHER && g_str_has_prefix(pen->text + at, "/*"))
            in_comment = true;
        else if (g_str_has_prefix(pen->text + at, "*/"))
            in_comment = false;
    }
    return !in_comment;
}

static void write_line_comment(const Pen *pen, guint start, guint end)
{
    g_string_append(pen->out, "// ");
    g_string_append_len(pen->out, pen->text + start, end - start);
    /* Or it would run on into the next line, which -Wall warns of. */
    if (pen->text[end - 1] == '\\')
        g_string_append(pen->out, " //");
}

/* Returns the byte after the run that it wrote. */
static guint write_block_comment(const Pen *pen, guint start, guint end)
{
    guint at = start;

    g_string_append(pen->out, "/* ");
    for (; at < end && pen->states[at] == BYTE_DEAD; at++) {
        g_string_append_c(pen->out, pen->text[at]);
        if (g_str_has_prefix(pen->text + at, "*/") || g_str_has_prefix(pen->text + at, "/*"))
            g_string_append_c(pen->out, ' ');
    }
    g_string_append(pen->out, " */");
    return at;
}

static void write_line(const Pen *pen, guint start, guint end)
{
    for (guint at = start; at < end;) {
        if (pen->states[at] != BYTE_DEAD) {
            g_string_append_c(pen->out, pen->text[at++]);
        } else if (rest_may_go(pen, at, end)) {
            write_line_comment(pen, at, end);
            return;
        } else {
            at = write_block_comment(pen, at, end);
        }
    }
}

char *comment_out(const UserFile *file, const bool *live)
{
    g_autofree guint8 *states = classify_bytes(file, live);
    Pen pen = {file->text, states, g_string_new(NULL)};

    for (guint start = 0; file->text[start];) {
        guint end = start + strcspn(file->text + start, "\r\n");
        guint next = end + strspn(file->text + end, "\r\n");

        write_line(&pen, start, end);
        g_string_append_len(pen.out, file->text + end, next - end);
        start = next;
    }
    return g_string_free(pen.out, false);
}
