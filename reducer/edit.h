/* A change to a source, as data: a few splices that stand or fall together. */
#pragma once

#include "reducer/source.h"

typedef struct {
    Span span;      /* what goes; empty for an insertion */
    GArray *tokens; /* of Token: what comes in its place. NULL for a deletion */
} Splice;

typedef struct {
    GArray *splices; /* of Splice: once finished, in order and without overlap */
    /* Names this edit in later versions of the source too, so that its failure is remembered. A
     * pass may set it; otherwise it comes from the tokens at the ends of the splices. */
    guint64 key;
    guint pass;
    double odds;     /* of success, relative to the pass's other edits; 1 unless the pass knows */
    guint orphans;   /* how much the pass expects the sweep to remove as well; may be 0 */
    bool is_guess;   /* tried early and by itself */
    bool moves_code; /* what it deletes in one place comes back in another */
    bool ignores_zones; /* it is part of pruning, which no zone is closed to */
} Edit;

typedef struct {
    const Source *source;
    GPtrArray *edits; /* of Edit */
    guint pass;       /* stamped on new edits */
} EditList;

EditList *edits_new(const Source *source);
void edits_free(EditList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EditList, edits_free)

/* Starts an edit, which the list owns. One that is left without a splice is dropped. */
Edit *edits_add(EditList *list);

/* Edits of one splice. */
Edit *edits_delete(EditList *list, Span span);
Edit *edits_replace(EditList *list, Span span, const char *text);
Edit *edits_keep_only(EditList *list, Span span, Span part);

/* Splices may be added in any order. Where two overlap, the outer or earlier one wins. */
void edit_delete(Edit *edit, Span span);

/* Returns the replacement, empty so far, to be filled by the two functions below. */
GArray *edit_splice(Edit *edit, Span span);
void tokens_add_text(GArray *tokens, const Source *source, const char *text);
void tokens_add_span(GArray *tokens, const Source *source, Span span);

/* Short for edit_splice and tokens_add_text. */
void edit_replace(Edit *edit, const Source *source, Span span, const char *text);

/* Takes back every splice, for a pass that finds halfway that the edit cannot work. */
void edit_abandon(Edit *edit);

/* Orders the splices, gives keys, and drops empty and repeated edits. Call it once, last. */
void edits_finish(EditList *list);

bool edits_overlap(const Edit *a, const Edit *b);

/* Returns a new source; `base` is untouched. The edits are finished ones, of `base`. Where two
 * splices overlap, the outer one wins. */
Source *source_apply(const Source *base, const Edit *const *edits, guint count);

/* Applies all the edits of a list, which it finishes. */
Source *edits_apply_all(EditList *list);

static inline const Splice *edit_splice_at(const Edit *edit, guint index)
{
    return &g_array_index(edit->splices, Splice, index);
}
