#include "reducer/facts.h"

#include "reducer/hash.h"

/* A template may have thousands of instantiations, and each text costs an edit. */
#define TEXTS_PER_FACT 3
/* For what tells apart the instantiations of a kernel, any of which may be the one that fails. */
#define TEXTS_PER_KERNEL 16

struct Facts {
    GHashTable *table; /* of Fact */
    GStringChunk *texts;
    gint references;
};

typedef struct {
    guint64 key;
    const char *text;
} Fact;

static guint64 key_of(FactKind kind, guint32 first, guint32 last, guint which)
{
    return hash_add(hash_add(hash_add(kind, first), last), which);
}

Facts *facts_new(void)
{
    Facts *facts = g_new0(Facts, 1);

    facts->table = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    facts->texts = g_string_chunk_new(4096);
    facts->references = 1;
    return facts;
}

Facts *facts_ref(const Facts *facts)
{
    Facts *shared = (Facts *)facts;

    g_atomic_int_inc(&shared->references);
    return shared;
}

void facts_unref(Facts *facts)
{
    if (!g_atomic_int_dec_and_test(&facts->references))
        return;
    g_hash_table_unref(facts->table);
    g_string_chunk_free(facts->texts);
    g_free(facts);
}

static void add(Facts *facts, FactKind kind, guint32 first, guint32 last, const char *text)
{
    bool tells_kernels = kind == FACT_SIZE || kind == FACT_ARGUMENTS || kind == FACT_PARAMETERS;
    Fact fresh = {.text = g_string_chunk_insert_const(facts->texts, text)};

    for (guint which = 0; which < (tells_kernels ? TEXTS_PER_KERNEL : TEXTS_PER_FACT); which++) {
        fresh.key = key_of(kind, first, last, which);

        Fact *known = g_hash_table_lookup(facts->table, &fresh.key);
        if (!known) {
            known = g_new(Fact, 1);
            *known = fresh;
            g_hash_table_add(facts->table, known);
        }
        if (known->text == fresh.text)
            return;
    }
}

void facts_add(Facts *facts, FactKind kind, const Source *source, Span span, const char *text)
{
    add(facts, kind, source->tokens[span.start].id, source->tokens[span.end - 1].id, text);
}

void facts_add_by_id(Facts *facts, FactKind kind, guint32 id, const char *text)
{
    add(facts, kind, id, id, text);
}

const char *facts_get(const Facts *facts, FactKind kind, const Source *source, Span span,
                      guint which)
{
    if (span_is_empty(span))
        return NULL;

    guint64 key =
        key_of(kind, source->tokens[span.start].id, source->tokens[span.end - 1].id, which);
    const Fact *fact = g_hash_table_lookup(facts->table, &key);
    return fact ? fact->text : NULL;
}

bool facts_are_empty(const Facts *facts)
{
    return g_hash_table_size(facts->table) == 0;
}
