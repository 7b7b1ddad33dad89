#include "cuda/diagnostic.h"

#include "sys/text.h"

#include <string.h>

/* Matching a longer line can overflow the stack of PCRE, and template errors reach megabytes. */
#define LINE_LIMIT 2000
#define ERROR_LIMIT 1000
#define SUMMARY "^Ptx assembly aborted|^ld returned|^failed to compile Tile IR program"

/* k.cu(3): error #20: ...    k.cu:3:1: error: ...    ptxas k.ptx, line 3; error   : ...
 * ptxas fatal   : ...        gcc: fatal error: ...   Error: ... */
static const char diagnostic_pattern[] =
    "\\A(?:(?:ptxas|nvlink|fatbinary)\\S* +)?"
    "(?:(?<file>\\S.*?)(?|\\((?<line>\\d+)\\):|:(?<line>\\d+):(?:\\d+:)?|, line (?<line>\\d+);) *"
    "|\\S+: +)?"
    "(?<severity>(?i:(?:catastrophic |internal |internal compiler |fatal |LLVM )?"
    "(?:error|fatal|warning|info)))(?: #\\d+(?:-D)?)? *: *(?<text>.*)";

static Severity severity_of(const char *word, const char *text)
{
    if (text_matches(word, "(?i)warning|info"))
        return SEVERITY_NOTE;
    if (text_matches(word, "(?i)internal|LLVM") ||
        text_matches(text, "(?i)^(\\(C\\d+\\) )?internal (compiler )?error|^\\(C79\\d\\d\\)"))
        return SEVERITY_INTERNAL;
    return SEVERITY_ERROR;
}

/* tileiras puts a position and all its debug information, which may run to pages, before a message:
 * #cuda_tile.di_loc<loc("k.cu":8:55) in ...>: error: ...
 * Returns the line in the form of a host compiler's, or NULL for any other line. */
static char *with_plain_position(const char *line)
{
    bool is_tiles = g_str_has_prefix(line, "#cuda_tile.") || g_str_has_prefix(line, "loc(");
    const char *message = is_tiles ? strstr(line, ": error: ") : NULL;

    if (!message)
        return NULL;

    g_autofree char *head = g_strndup(line, MIN(message - line, LINE_LIMIT));
    g_autofree char *file = text_capture(head, "\"([^\"]+)\":\\d+:");
    g_autofree char *number = text_capture(head, "\"[^\"]+\":(\\d+):");
    return file ? g_strdup_printf("%s:%s%s", file, number, message) : g_strdup(message + 2);
}

Diagnostic *diagnostic_parse(const char *line)
{
    g_autofree char *plain = with_plain_position(line);
    const char *text = plain ? plain : line;
    g_autofree char *start = g_utf8_make_valid(text, (gssize)strnlen(text, LINE_LIMIT));
    Diagnostic *diagnostic = g_new0(Diagnostic, 1);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(text_pattern(diagnostic_pattern), start, 0, &match)) {
        char *from_linker =
            text_capture(start, ": ((?:undefined reference|multiple definition).*)");

        diagnostic->severity = from_linker ? SEVERITY_ERROR : SEVERITY_NOTE;
        diagnostic->text = from_linker ? from_linker : g_strdup(g_strstrip(start));
        return diagnostic;
    }

    g_autofree char *number = g_match_info_fetch_named(match, "line");
    g_autofree char *severity = g_match_info_fetch_named(match, "severity");
    diagnostic->line = g_ascii_strtoull(number, NULL, 10);
    diagnostic->file = *number ? g_match_info_fetch_named(match, "file") : NULL;
    diagnostic->text = g_strchomp(g_match_info_fetch_named(match, "text"));
    diagnostic->severity = severity_of(severity, diagnostic->text);
    return diagnostic;
}

GPtrArray *diagnostic_errors(const char *log)
{
    GPtrArray *errors = g_ptr_array_new_with_free_func((GDestroyNotify)diagnostic_free);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);

    for (char **line = lines; *line && errors->len < ERROR_LIMIT; line++) {
        bool may_be_one = g_ascii_isgraph(**line) && strchr(*line, ':');
        g_autoptr(Diagnostic) diagnostic = may_be_one ? diagnostic_parse(*line) : NULL;

        if (diagnostic && diagnostic->severity != SEVERITY_NOTE &&
            !text_matches(diagnostic->text, SUMMARY))
            g_ptr_array_add(errors, g_steal_pointer(&diagnostic));
    }
    return errors;
}

/* A mangled name, also where it is part of the name of a kernel's launch stub. */
#define SYMBOL "(?:\\b|(?<=__device_stub_))(_Z\\w+)"

/* _ZN2ns1fEi is `f`: the last of the length-prefixed names that open the symbol. */
static gboolean unmangle(const GMatchInfo *match, GString *result, G_GNUC_UNUSED void *data)
{
    g_autofree char *symbol = g_match_info_fetch(match, 0);
    char *at = symbol + 2 + strspn(symbol + 2, "NKLZ");
    bool is_nested = memchr(symbol, 'N', at - symbol);
    gsize start = result->len;

    g_string_append(result, "NAME");
    do {
        gsize length = g_ascii_isdigit(*at) ? g_ascii_strtoull(at, &at, 10) : 0;

        if (length == 0 || length > strlen(at))
            break;
        g_string_append_len(g_string_truncate(result, start), at, (gssize)length);
        at += length;
    } while (is_nested);
    return FALSE;
}

static char *with_plain_names(const char *text)
{
    return g_regex_replace_eval(text_pattern(SYMBOL), text, -1, 0, 0, unmangle, NULL, NULL);
}

char *diagnostic_signature(const Diagnostic *diagnostic)
{
    static const char *const masks[][2] = {
        /* Which kernel is over a limit is no part of the failure. */
        {"((?i:entry function|in function|for function) '?)[\\w$]+", "\\1NAME"},
        /* nvlink quotes its objects' paths, and names the target only when there are several. */
        {"(?<= )'[^']*\\.(?:o|cubin)'", "'PATH'"},
        {" \\(target: \\w+\\)", ""},
        {"[^\\s'\"(]*/[^\\s'\",)]*|[\\w.-]+\\.(?:cu|cup|ii|ptx|o|cubin)\\b", "PATH"},
        {" ?\\[with [^]]*\\]| \\{aka [^}]*\\}|; did you mean.*| \\((?:declared|at) .*", ""},
        {"(?<=\\w)(<(?:[^<>]++|(?1))*>)", ""},
        {"(?<=\\w)(\\((?:[^()]++|(?1))*\\))", ""},
        {"(?:\\w*::)+(?=[\\w~])", ""},
        {"_INTERNAL_\\w+|_GLOBAL__N_\\w+|__nv_\\w*\\d\\w*|\\b__T\\d+", "NAME"},
        {"\\b(?:0x[[:xdigit:]]+|\\d+)\\b", "N"},
        {"(%[a-z]+|\\$L__\\w*?)\\d+\\b", "\\1N"},
    };
    char *text = with_plain_names(diagnostic->text);

    for (guint i = 0; i < G_N_ELEMENTS(masks); i++) {
        char *masked = text_replace(text, masks[i][0], masks[i][1]);

        if (masked) {
            g_free(text);
            text = masked;
        }
    }
    return text;
}

void diagnostic_add_names(const Diagnostic *diagnostic, Words *names)
{
    g_autofree char *signature = diagnostic_signature(diagnostic);
    g_autoptr(GMatchInfo) match = NULL;

    g_regex_match(text_pattern("[\"']([A-Za-z_]\\w*)[\"']"), signature, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(names, g_match_info_fetch(match, 1));
}

char *diagnostic_first_symbol(const char *text)
{
    g_autofree char *symbol = text_capture(text, SYMBOL);

    return symbol ? with_plain_names(symbol) : NULL;
}

void diagnostic_free(Diagnostic *diagnostic)
{
    g_free(diagnostic->file);
    g_free(diagnostic->text);
    g_free(diagnostic);
}
