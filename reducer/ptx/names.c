/* Finds the symbol that each name means. Variables are known from their declaration on, labels
 * throughout their scope, and debug sections see the names within functions too. */
#include "reducer/hash.h"
#include "reducer/ptx/module.h"

typedef struct {
    GQuark name;
    GHashTable *table;
    guint hidden; /* the symbol that the name meant before */
} Shadow;

typedef struct {
    PtxModule *module;
    GHashTable *visible, *ranges, *anywhere; /* symbols, by name */
    GHashTable *members;                     /* of ranges, by range and name */
    GArray *shadows;                         /* of Shadow */
    GArray *scope_starts;                    /* of guint: indices into `shadows` */
} Resolver;

static guint look_up(GHashTable *table, GQuark name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, GUINT_TO_POINTER(name))) - 1;
}

static void set(GHashTable *table, GQuark name, guint symbol)
{
    g_hash_table_insert(table, GUINT_TO_POINTER(name), GUINT_TO_POINTER(symbol + 1));
}

static void enter_scope(Resolver *resolver)
{
    g_array_append_val(resolver->scope_starts, resolver->shadows->len);
}

static void leave_scope(Resolver *resolver)
{
    guint start = g_array_index(resolver->scope_starts, guint, resolver->scope_starts->len - 1);

    for (guint i = resolver->shadows->len; i-- > start;) {
        const Shadow *shadow = &g_array_index(resolver->shadows, Shadow, i);

        set(shadow->table, shadow->name, shadow->hidden);
    }
    g_array_set_size(resolver->shadows, start);
    g_array_set_size(resolver->scope_starts, resolver->scope_starts->len - 1);
}

static guint add_symbol(PtxModule *module, PtxSymbol symbol)
{
    symbol.first_mention = PTX_NONE;
    g_array_append_val(module->symbols, symbol);
    return module->symbols->len - 1;
}

static bool clashes(const PtxModule *module, const PtxSymbol *symbol, guint earlier)
{
    guint scope = ptx_statement(module, symbol->statement)->scope;

    return earlier != PTX_NONE && scope != PTX_NONE &&
           ptx_statement(module, ptx_symbol(module, earlier)->statement)->scope == scope;
}

static void declare(Resolver *resolver, PtxSymbol symbol)
{
    PtxModule *module = resolver->module;
    GHashTable *table = symbol.is_range ? resolver->ranges : resolver->visible;
    GQuark name = module->source->tokens[symbol.token].name;
    Shadow shadow = {name, table, look_up(table, name)};

    symbol.range = PTX_NONE;
    module->faults += clashes(module, &symbol, shadow.hidden);

    guint index = add_symbol(module, symbol);
    g_array_append_val(resolver->shadows, shadow);
    set(table, name, index);
    set(resolver->anywhere, name, index);
    if (module->links[symbol.statement].declared == PTX_NONE &&
        symbol.kind != PTX_SYMBOL_PARAMETER && symbol.kind != PTX_SYMBOL_RESULT)
        module->links[symbol.statement].declared = index;
}

static guint bits_of_type(const Source *source, Span type)
{
    guint bits = 0;

    for (guint i = type.start; i < type.end; i++) {
        const Token *word = &source->tokens[i];

        if (token_in(word, ".v2 .v4 .v8"))
            return 0;
        if (token_is(word, ".pred"))
            bits = 1;
        else if (word->kind == TOKEN_KEYWORD && strchr("bsuf", word->text[1]) &&
                 g_ascii_isdigit(word->text[2]))
            bits = (guint)g_ascii_strtoull(word->text + 2, NULL, 10)
                   << g_str_has_suffix(word->text, "x2");
    }
    return bits;
}

static guint first_name(const Source *source, Span span)
{
    while (span.start < span.end && source->tokens[span.start].kind != TOKEN_NAME)
        span.start++;
    return span.start;
}

static void declare_variable(Resolver *resolver, PtxSymbol symbol)
{
    const Source *source = resolver->module->source;

    symbol.token = first_name(source, symbol.declarator);
    if (symbol.token == symbol.declarator.end)
        return;

    const Token *after = &source->tokens[symbol.token + 1];
    symbol.is_range = token_is(after, "<");
    symbol.is_register = ptx_find(source, symbol.type, ".reg") != PTX_NONE;
    symbol.bits = token_is(after, "[") ? 0 : bits_of_type(source, symbol.type);
    declare(resolver, symbol);
}

static void declare_variables(Resolver *resolver, guint index)
{
    const Source *source = resolver->module->source;
    Span list = ptx_text(source, ptx_statement(resolver->module, index));
    PtxSymbol symbol = {.statement = index, .type = {list.start, first_name(source, list)}};

    symbol.kind = ptx_find(source, symbol.type, ".reg") != PTX_NONE     ? PTX_SYMBOL_REGISTER
                  : ptx_find(source, symbol.type, ".param") != PTX_NONE ? PTX_SYMBOL_ARGUMENT
                                                                        : PTX_SYMBOL_MEMORY;
    for (list.start = symbol.type.end; !span_is_empty(list);) {
        symbol.declarator = ptx_take_item(source, &list);
        declare_variable(resolver, symbol);
    }
}

static void declare_parameters(Resolver *resolver, guint function, Span list, PtxSymbolKind kind)
{
    const Source *source = resolver->module->source;

    while (!span_is_empty(list)) {
        Span item = ptx_take_item(source, &list);

        declare_variable(resolver, (PtxSymbol){.kind = kind,
                                               .statement = function,
                                               .declarator = item,
                                               .type = {item.start, first_name(source, item)}});
    }
}

static void declare_function(Resolver *resolver, guint index)
{
    PtxModule *module = resolver->module;
    const PtxStatement *function = ptx_statement(module, index);
    guint name = ptx_signature(module->source, function).name;

    if (name == PTX_NONE)
        return;

    guint known = look_up(resolver->visible, module->source->tokens[name].name);
    if (known == PTX_NONE || ptx_symbol(module, known)->kind != PTX_SYMBOL_FUNCTION) {
        declare(resolver,
                (PtxSymbol){.kind = PTX_SYMBOL_FUNCTION, .token = name, .statement = index});
        return;
    }
    module->links[index].declared = known;
    if (function->last > index)
        ptx_symbol(module, known)->statement = index;
}

static void declare_labels(Resolver *resolver, guint open)
{
    const PtxModule *module = resolver->module;

    for (guint i = open + 1; i < ptx_statement(module, open)->last;
         i = ptx_statement(module, i)->last + 1) {
        const PtxStatement *statement = ptx_statement(module, i);

        if (statement->kind == PTX_LABEL || statement->kind == PTX_TABLE)
            declare(
                resolver,
                (PtxSymbol){.kind = PTX_SYMBOL_LABEL, .token = statement->head, .statement = i});
    }
}

static void open_scope(Resolver *resolver, guint open)
{
    PtxModule *module = resolver->module;
    const PtxStatement *brace = ptx_statement(module, open);

    enter_scope(resolver);
    module->faults += brace->last == open;
    if (brace->function == PTX_NONE)
        return;
    if (brace->scope == PTX_NONE) {
        PtxSignature head = ptx_signature(module->source, ptx_statement(module, brace->function));
        Span *parameters = &module->links[brace->function].parameters;

        parameters->start = module->symbols->len;
        declare_parameters(resolver, brace->function, head.results, PTX_SYMBOL_RESULT);
        declare_parameters(resolver, brace->function, head.parameters, PTX_SYMBOL_PARAMETER);
        parameters->end = module->symbols->len;
    }
    declare_labels(resolver, open);
}

/* The visible range, such as %r<9>, that has a member of this name. */
static guint range_of(const Resolver *resolver, const Token *name)
{
    for (const char *number = ptx_number_of(name->text); *number; number++) {
        g_autofree char *prefix = g_strndup(name->text, number - name->text);
        guint range = look_up(resolver->ranges, g_quark_try_string(prefix));

        if (range != PTX_NONE)
            return range;
    }
    return PTX_NONE;
}

/* Members get their symbols as they are met, since a range may be far larger than its use. */
static guint member_of(Resolver *resolver, guint range, guint token)
{
    PtxModule *module = resolver->module;
    gint64 key = (gint64)range << 32 | module->source->tokens[token].name;
    guint member = GPOINTER_TO_UINT(g_hash_table_lookup(resolver->members, &key));

    if (!member) {
        PtxSymbol made = *ptx_symbol(module, range);
        gint64 *kept_key = g_new(gint64, 1);

        made.token = token;
        made.range = range;
        made.is_range = false;
        member = add_symbol(module, made);
        *kept_key = key;
        g_hash_table_insert(resolver->members, kept_key, GUINT_TO_POINTER(member));
    }
    return member;
}

static guint resolve(Resolver *resolver, guint token)
{
    const Token *name = &resolver->module->source->tokens[token];
    guint symbol = look_up(resolver->visible, name->name), range = range_of(resolver, name);

    /* Of two visible declarations, the later is the inner. */
    if (range == PTX_NONE || (symbol != PTX_NONE && symbol > range))
        return symbol;
    return member_of(resolver, range, token);
}

/* g_int64_hash drops the upper half in older versions of GLib. */
static guint hash_member(const void *key)
{
    return (guint)hash_add(0, *(const guint64 *)key);
}

static void add_mention(PtxModule *module, guint statement, guint token, guint symbol)
{
    PtxMention mention = {token, statement, symbol, PTX_NONE, PTX_NONE, 0};

    g_array_append_val(module->mentions, mention);
}

static void resolve_span(Resolver *resolver, guint statement, Span span)
{
    PtxModule *module = resolver->module;
    PtxKind kind = ptx_statement(module, statement)->kind;

    for (guint i = span.start; i < span.end; i++) {
        const Token *token = &module->source->tokens[i];

        if (token->kind != TOKEN_NAME || (kind == PTX_VARIABLE && token_is(token + 1, "<")))
            continue;

        guint symbol =
            kind == PTX_DATA ? look_up(resolver->anywhere, token->name) : resolve(resolver, i);
        if (symbol == PTX_NONE)
            g_hash_table_add(module->unknown_names, GUINT_TO_POINTER(token->name));
        else if (ptx_symbol(module, symbol)->statement != statement)
            add_mention(module, statement, i, symbol);
    }
}

static void resolve_instruction(Resolver *resolver, guint index)
{
    PtxModule *module = resolver->module;
    const PtxStatement *instruction = ptx_statement(module, index);
    Span modifiers = ptx_modifiers(module->source, instruction);

    resolve_span(resolver, index, (Span){instruction->span.start, instruction->head});
    if (ptx_is(module, index, "addc subc madc") ||
        ptx_find(module->source, modifiers, ".cc") != PTX_NONE)
        add_mention(module, index, instruction->head, PTX_CARRY);
    resolve_span(resolver, index, (Span){modifiers.end, instruction->span.end});
}

static void resolve_statement(Resolver *resolver, guint index)
{
    const PtxStatement *statement = ptx_statement(resolver->module, index);

    switch (statement->kind) {
    case PTX_FUNCTION:
        declare_function(resolver, index);
        break;
    case PTX_OPEN:
        open_scope(resolver, index);
        break;
    case PTX_CLOSE:
        leave_scope(resolver);
        break;
    case PTX_INSTRUCTION:
        resolve_instruction(resolver, index);
        break;
    case PTX_VARIABLE:
        declare_variables(resolver, index);
        resolve_span(resolver, index, statement->span);
        break;
    case PTX_TABLE:
    case PTX_LOC:
    case PTX_DATA:
    case PTX_OTHER:
        resolve_span(resolver, index, (Span){statement->span.start + 1, statement->span.end});
        break;
    default:
        break;
    }
}

static void chain_mentions(PtxModule *module)
{
    for (guint i = module->mentions->len; i-- > 0;) {
        PtxMention *mention = ptx_mention(module, i);
        PtxSymbol *symbol = ptx_symbol(module, mention->symbol);

        mention->next = symbol->first_mention;
        symbol->first_mention = i;
        symbol->mention_count++;
    }
}

void ptx_resolve_names(PtxModule *module)
{
    g_autoptr(GHashTable) visible = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ranges = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) anywhere = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new_full(hash_member, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) shadows = g_array_new(FALSE, FALSE, sizeof(Shadow));
    g_autoptr(GArray) scope_starts = g_array_new(FALSE, FALSE, sizeof(guint));
    Resolver resolver = {module, visible, ranges, anywhere, members, shadows, scope_starts};

    add_symbol(module, (PtxSymbol){.kind = PTX_SYMBOL_REGISTER,
                                   .token = PTX_NONE,
                                   .statement = PTX_NONE,
                                   .range = PTX_NONE,
                                   .is_register = true});
    /* A .loc names a string in a section that comes after it. */
    for (guint i = 0; i + 1 < module->statements->len; i++)
        if (ptx_statement(module, i)->kind == PTX_SECTION)
            declare_labels(&resolver, i + 1);
    for (guint i = 0; i < module->statements->len; i++) {
        module->links[i].mentions.start = module->mentions->len;
        resolve_statement(&resolver, i);
        module->links[i].mentions.end = module->mentions->len;
    }
    chain_mentions(module);
}
