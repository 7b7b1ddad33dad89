#include "reduction/diagnosed.h"

#include "cuda/diagnostic.h"
#include "reducer/units.h"

/* Empty unless the position is in the text that we printed. */
static Span tokens_at(const Listing *listing, const char *file, guint line)
{
    const char *name = listing->source->language == LANGUAGE_PTX ? ".ptx" : listing->name;

    if (!file || !g_str_has_suffix(file, name) || line <= listing->header_lines ||
        source_unit_count(listing->source) > 1)
        return (Span){0, 0};
    return printed_line(listing->printed, line - listing->header_lines);
}

Source *diagnosed_mark(const Listing *listing, const Outcome *failure)
{
    Source *marked = source_copy(listing->source);
    Span line = tokens_at(listing, failure->file, failure->line);
    g_autofree char *symbol = diagnostic_first_symbol(failure->message);
    GQuark name = marked->language == LANGUAGE_CUDA ? g_quark_try_string(symbol) : 0;

    for (guint i = 0; i < marked->count; i++)
        if (span_has(line, i))
            marked->tokens[i].flags |= TOKEN_SUSPECT | TOKEN_GUILTY;
        else if (name && marked->tokens[i].name == name)
            marked->tokens[i].flags |= TOKEN_SUSPECT;
    return marked;
}

/* Such a kernel only carries the user's functor, which any other kernel can do. */
static bool is_about_library_kernel(const Source *source, Span line, const Outcome *failure)
{
    g_autofree char *symbol = diagnostic_first_symbol(failure->message);
    bool is_kernel = false, is_named = false;

    for (guint i = line.start; i < line.end && source->tokens[i].zone == ZONE_LIBRARY; i++) {
        is_kernel |= token_is(&source->tokens[i], "__global__");
        is_named |= g_strcmp0(source->tokens[i].text, symbol) == 0;
    }
    return is_kernel && is_named;
}

GHashTable *diagnosed_construct(const Listing *listing, const Outcome *failure)
{
    Span line = tokens_at(listing, failure->file, failure->line);

    if (failure->kind != OUTCOME_REJECT || span_is_empty(line) ||
        is_about_library_kernel(listing->source, line, failure))
        return NULL;

    GHashTable *construct = g_hash_table_new(NULL, NULL);
    for (guint i = line.start; i < line.end; i++)
        g_hash_table_add(construct, token_origin(&listing->source->tokens[i]));
    return construct;
}

bool diagnosed_holds(const Listing *listing, const Outcome *outcome, GHashTable *construct)
{
    Span line = tokens_at(listing, outcome->file, outcome->line);

    for (guint i = line.start; construct && i < line.end; i++)
        if (g_hash_table_contains(construct, token_origin(&listing->source->tokens[i])))
            return true;
    return !construct;
}

void diagnosed_complaint(const Listing *listing, const Outcome *outcome, const Outcome *failure,
                         Complaint *complaint)
{
    g_autoptr(GPtrArray) errors = diagnostic_errors(outcome->log);
    g_autoptr(Words) names = words_new();

    for (guint i = 0; i < errors->len; i++) {
        const Diagnostic *error = errors->pdata[i];
        g_autofree char *signature = diagnostic_signature(error);
        Span line = tokens_at(listing, error->file, error->line);

        if (words_contain(failure->errors, signature))
            continue;
        g_array_append_val(complaint->spans, line);
        diagnostic_add_names(error, names);
    }
    for (guint i = 0; i < names->len; i++) {
        GQuark name = g_quark_try_string(words_at(names, i));

        g_array_append_val(complaint->names, name);
    }
}
