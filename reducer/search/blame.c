#include "reducer/search/blame.h"

static bool looks_declared(const Token *name)
{
    const Token *before = name - 1;

    return before->kind == TOKEN_NAME || token_in(before, "* & > }") ||
           (before->kind == TOKEN_KEYWORD && !token_in(before, "return else new typename"));
}

static bool starts_constructor(const Source *base, Span span, guint index)
{
    return index == span.start && token_is(&base->tokens[index + 1], "(") &&
           token_is(&base->tokens[span.end - 1], "}");
}

static bool removes_declaration(const Source *base, Span span, GHashTable *names)
{
    for (guint i = span.start; i < span.end; i++)
        if (base->tokens[i].name &&
            (looks_declared(&base->tokens[i]) || starts_constructor(base, span, i)) &&
            g_hash_table_contains(names, GUINT_TO_POINTER(base->tokens[i].name)))
            return true;
    return false;
}

/* A whole statement that is deleted does not change the lines beside it. */
static bool changes_line(const Source *base, Span span, GHashTable *ids)
{
    const Token *before = base->tokens + span.start - 1, *after = &base->tokens[span.end];

    return (!token_in(before, "; { }") &&
            g_hash_table_contains(ids, GUINT_TO_POINTER(before->id))) ||
           (!token_in(after - 1, "; }") && g_hash_table_contains(ids, GUINT_TO_POINTER(after->id)));
}

void batch_assign_blame(Batch *batch, const Source *candidate, const Complaint *complaint)
{
    const Source *base = batch->round->subject.source;
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL), names = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < complaint->spans->len; i++) {
        Span span = g_array_index(complaint->spans, Span, i);

        for (guint j = span.start; j < span.end; j++)
            g_hash_table_add(ids, GUINT_TO_POINTER(candidate->tokens[j].id));
    }
    for (guint i = 0; i < complaint->names->len; i++)
        g_hash_table_add(names, GUINT_TO_POINTER(g_array_index(complaint->names, GQuark, i)));

    for (guint i = 0; i < batch->offers->len; i++) {
        const Edit *edit = ((const Offer *)batch->offers->pdata[i])->edit;
        bool is_blamed = false;

        for (guint j = 0; j < edit->splices->len && !is_blamed; j++) {
            Span span = edit_splice_at(edit, j)->span;

            is_blamed = changes_line(base, span, ids) || removes_declaration(base, span, names);
        }
        if (is_blamed)
            g_ptr_array_add(batch->blamed, batch->offers->pdata[i]);
    }
}
