#include "reducer/facts.h"

#include "reducer/hash.h"

/* A template may have thousands of instantiations, and each text costs an edit. */
#define TEXTS_PER_FACT 3

struct Facts {
    GHashTable *table; /* of Fact */
    GStringChunk *texts;
    gint references;
};

typedef struct {
    guint64 key;
    const char *texts[TEXTS_PER_FACT];
} Fact;

static guint64 key_of(FactKind kind, const Source *source, Span span)
{
    return hash_add(hash_add(kind, source->tokens[span.start].id), source->tokens[span.end - 1].id);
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

void facts_add(Facts *facts, FactKind kind, const Source *source, Span span, const char *text)
{
    guint64 key = key_of(kind, source, span);
    Fact *fact = g_hash_table_lookup(facts->table, &key);
    const char *kept = g_string_chunk_insert_const(facts->texts, text);

    if (!fact) {
        fact = g_new0(Fact, 1);
        fact->key = key;
        g_hash_table_add(facts->table, fact);
    }
    for (guint i = 0; i < TEXTS_PER_FACT; i++) {
        if (!fact->texts[i] || fact->texts[i] == kept) {
            fact->texts[i] = kept;
            return;
        }
    }
}

const char *facts_get(const Facts *facts, FactKind kind, const Source *source, Span span,
                      guint which)
{
    if (span_is_empty(span) || which >= TEXTS_PER_FACT)
        return NULL;

    guint64 key = key_of(kind, source, span);
    const Fact *fact = g_hash_table_lookup(facts->table, &key);
    return fact ? fact->texts[which] : NULL;
}

bool facts_are_empty(const Facts *facts)
{
    return g_hash_table_size(facts->table) == 0;
}
