#include "reducer/edit.h"

#include "reducer/hash.h"
#include "reducer/lexer.h"

/* A made token has no place of its own until it is spliced in. */
#define NO_LINE 0

static void splice_clear(void *data)
{
    g_clear_pointer(&((Splice *)data)->tokens, g_array_unref);
}

static void edit_free(void *data)
{
    Edit *edit = data;

    if (edit)
        g_array_unref(edit->splices);
    g_free(edit);
}

EditList *edits_new(const Source *source)
{
    EditList *list = g_new0(EditList, 1);

    list->source = source;
    list->edits = g_ptr_array_new_with_free_func(edit_free);
    return list;
}

void edits_free(EditList *list)
{
    g_ptr_array_unref(list->edits);
    g_free(list);
}

Edit *edits_add(EditList *list)
{
    Edit *edit = g_new0(Edit, 1);

    edit->splices = g_array_new(FALSE, FALSE, sizeof(Splice));
    edit->pass = list->pass;
    edit->odds = 1;
    g_array_set_clear_func(edit->splices, splice_clear);
    g_ptr_array_add(list->edits, edit);
    return edit;
}

Edit *edits_delete(EditList *list, Span span)
{
    Edit *edit = edits_add(list);

    edit_delete(edit, span);
    return edit;
}

Edit *edits_replace(EditList *list, Span span, const char *text)
{
    Edit *edit = edits_add(list);

    edit_replace(edit, list->source, span, text);
    return edit;
}

Edit *edits_keep_only(EditList *list, Span span, Span part)
{
    Edit *edit = edits_delete(list, (Span){span.start, part.start});

    edit_delete(edit, (Span){part.end, span.end});
    return edit;
}

void edit_delete(Edit *edit, Span span)
{
    Splice splice = {span, NULL};

    if (!span_is_empty(span))
        g_array_append_val(edit->splices, splice);
}

GArray *edit_splice(Edit *edit, Span span)
{
    Splice splice = {{span.start, MAX(span.start, span.end)},
                     g_array_new(FALSE, FALSE, sizeof(Token))};

    g_array_append_val(edit->splices, splice);
    return splice.tokens;
}

void tokens_add_text(GArray *tokens, const Source *source, const char *text)
{
    guint first = tokens->len;

    lex(source->language, text, tokens);
    for (guint i = first; i < tokens->len; i++) {
        g_array_index(tokens, Token, i).line = NO_LINE;
        g_array_index(tokens, Token, i).flags &= ~TOKEN_STARTS_LINE;
    }
}

void tokens_add_span(GArray *tokens, const Source *source, Span span)
{
    if (!span_is_empty(span))
        g_array_append_vals(tokens, source->tokens + span.start, span_length(span));
}

void edit_replace(Edit *edit, const Source *source, Span span, const char *text)
{
    tokens_add_text(edit_splice(edit, span), source, text);
}

void edit_abandon(Edit *edit)
{
    g_array_set_size(edit->splices, 0);
}

/* By start. At one start insertions come first, then the outer span. */
static int compare_spans(Span a, Span b)
{
    if (a.start != b.start)
        return a.start < b.start ? -1 : 1;
    if (span_is_empty(a) != span_is_empty(b))
        return span_is_empty(a) ? -1 : 1;
    return (a.end < b.end) - (a.end > b.end);
}

static int compare_splices(const void *a, const void *b)
{
    return compare_spans(((const Splice *)a)->span, ((const Splice *)b)->span);
}

static void order_splices(Edit *edit)
{
    Splice *splices = (Splice *)(void *)edit->splices->data;
    guint kept = 0;

    if (edit->splices->len > 1)
        g_array_sort(edit->splices, compare_splices);
    for (guint i = 0; i < edit->splices->len; i++) {
        Splice splice = splices[i];

        splices[i].tokens = NULL;
        if (kept && splice.span.start < splices[kept - 1].span.end)
            splice_clear(&splice);
        else
            splices[kept++] = splice;
    }
    g_array_set_size(edit->splices, kept);
}

/* Only the ends of a span count, so that an edit is still the same after one within it. */
static guint64 key_of(const Source *source, const Edit *edit)
{
    guint64 key = 0;

    for (guint i = 0; i < edit->splices->len; i++) {
        const Splice *splice = edit_splice_at(edit, i);

        key = hash_add(key, source->tokens[splice->span.start].id);
        key = hash_add(key, (source->tokens + splice->span.end - 1)->id);
        for (guint j = 0; splice->tokens && j < splice->tokens->len; j++)
            key = hash_add(key, g_str_hash(g_array_index(splice->tokens, Token, j).text));
    }
    return key;
}

/* In a source that breaks off, as after `a.`, a pass may count on a token that is not there. */
static bool reaches_past_the_end(const Edit *edit, const Source *source)
{
    guint count = edit->splices->len;

    return count > 0 && edit_splice_at(edit, count - 1)->span.end > source->count;
}

void edits_finish(EditList *list)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    GPtrArray *edits = list->edits;
    guint kept = 0;

    for (guint i = 0; i < edits->len; i++) {
        Edit *edit = g_steal_pointer(&edits->pdata[i]);

        order_splices(edit);
        if (reaches_past_the_end(edit, list->source))
            edit_abandon(edit);
        edit->key = edit->key ? edit->key : key_of(list->source, edit);
        if (edit->splices->len == 0 || g_hash_table_contains(seen, &edit->key)) {
            edit_free(edit);
        } else {
            g_hash_table_add(seen, &edit->key);
            edits->pdata[kept++] = edit;
        }
    }
    g_ptr_array_set_size(edits, (int)kept);
}

bool edits_overlap(const Edit *a, const Edit *b)
{
    for (guint i = 0, j = 0; i < a->splices->len && j < b->splices->len;) {
        Span x = edit_splice_at(a, i)->span, y = edit_splice_at(b, j)->span;

        if (x.start == y.start || (x.start < y.end && y.start < x.end))
            return true;
        i += x.start < y.start;
        j += y.start < x.start;
    }
    return false;
}

typedef struct {
    const Splice *splice;
    guint64 seed; /* for the ids of its tokens */
} Pending;

static int compare_pending(const void *a, const void *b)
{
    const Pending *x = a, *y = b;
    int order = compare_spans(x->splice->span, y->splice->span);

    return order ? order : (x->seed > y->seed) - (x->seed < y->seed);
}

static void add_replacement(GArray *tokens, const Source *base, const Pending *pending)
{
    const Splice *splice = pending->splice;
    const Token *place = &base->tokens[MIN(splice->span.start, MAX(base->count, 1) - 1)];

    for (guint i = 0; splice->tokens && i < splice->tokens->len; i++) {
        Token token = g_array_index(splice->tokens, Token, i);

        if (token.line == NO_LINE) {
            token.line = place->line;
            token.file = place->file;
            token.flags |= place->flags & (TOKEN_SUSPECT | TOKEN_GUILTY);
        }
        if (i == 0 && !span_is_empty(splice->span))
            token.flags = (token.flags & ~TOKEN_SPACED) | (place->flags & TOKEN_SPACED);
        token.zone = splice->span.start < base->count ? place->zone : ZONE_USER;
        token.flags &= ~TOKEN_OWN;
        token.flags |= token.zone == ZONE_LIBRARY ? place->flags & TOKEN_OWN : 0;
        token.id = (guint32)hash_add(pending->seed, i) | TOKEN_ID_MADE;
        g_array_append_val(tokens, token);
    }
}

Source *source_apply(const Source *base, const Edit *const *edits, guint count)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Pending));
    GArray *tokens = g_array_sized_new(FALSE, FALSE, sizeof(Token), base->count + 2);
    guint done = 0;

    for (guint i = 0; i < count; i++) {
        for (guint j = 0; j < edits[i]->splices->len; j++) {
            Pending pending = {edit_splice_at(edits[i], j), hash_add(edits[i]->key, j)};

            g_array_append_val(all, pending);
        }
    }
    g_array_sort(all, compare_pending);
    for (guint i = 0; i < all->len; i++) {
        const Pending *pending = &g_array_index(all, Pending, i);
        Span span = pending->splice->span;

        if (span.start < done)
            continue;
        tokens_add_span(tokens, base, (Span){done, span.start});
        add_replacement(tokens, base, pending);
        done = span.end;
    }
    tokens_add_span(tokens, base, (Span){done, base->count});
    return source_new(base->language, tokens, base->files);
}

Source *edits_apply_all(EditList *list)
{
    edits_finish(list);
    return source_apply(list->source, (const Edit *const *)list->edits->pdata, list->edits->len);
}
