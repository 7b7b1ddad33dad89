/* A copy must end within the member or row that it starts in, unless it is plainly meant to span
 * several, and always within the object. It is at fault when the path makes it too long, not when
 * an unknown size merely could be. */
#include "clang/checks/overrun.h"

#include "clang/checks/faults.h"
#include "clang/checks/text.h"

#include <string.h>

#define LARGE_COUNT 4096

typedef struct {
    Path *path;
    const Node *call;
    Value pointer, size;
    bool writes;
    const Part *part;        /* the bound being tried; NULL for the object */
    Number offset, capacity; /* within that */
} Access;

static bool term_has(const Term *term, guint symbol)
{
    for (guint i = 0; i < MAX_DEGREE; i++)
        if (term->symbols[i] == symbol)
            return true;
    return false;
}

/* Whether `number` grows with `symbol`, and nowhere shrinks with it. */
static bool grows_with(const Algebra *algebra, Number number, guint symbol)
{
    bool grows = false;

    for (guint i = 0; i < number.count; i++) {
        const Term *term = &number.terms[i];
        const Symbol *first = symbol_at(algebra, term->symbols[0]);

        if (term_has(term, symbol) ||
            (g_strcmp0(first->operation, "/") == 0 && grows_with(algebra, first->left, symbol))) {
            if (term->factor < 0)
                return false;
            grows = true;
        }
    }
    return grows;
}

static void assume_at_least(Algebra *algebra, guint symbol, gint64 least, const void *scope)
{
    Number number = number_of_symbol(algebra, symbol);

    assume_range(algebra, number, RANGE_FROM(MIN(least, known_range(algebra, number).high)), scope);
}

/* A buffer that is sized by n is meant for any n, so a copy that n also sizes must fit for a large
 * one. What n is multiplied by is a count too. */
static bool assume_large_counts(const Access *access, Number reach)
{
    Algebra *algebra = &access->path->algebra;
    bool found = false;

    for (guint i = 0; i < reach.count; i++) {
        const guint *symbols = reach.terms[i].symbols;
        bool has_count = false;

        for (guint j = 0; j < MAX_DEGREE && symbols[j]; j++)
            if (grows_with(algebra, access->capacity, symbols[j])) {
                assume_at_least(algebra, symbols[j], LARGE_COUNT, access);
                has_count = true;
            }
        for (guint j = 0; has_count && j < MAX_DEGREE && symbols[j]; j++)
            assume_at_least(algebra, symbols[j], 1, access);
        found |= has_count;
    }
    return found;
}

static bool exceeds(const Access *access, Number reach)
{
    Algebra *algebra = &access->path->algebra;
    Number excess = number_subtract(algebra, reach, access->capacity);
    Range range = known_range(algebra, excess);

    if (range.low > 0 || range.high <= 0)
        return range.low > 0;

    bool is_counted = assume_large_counts(access, reach);
    range = known_range(algebra, excess);
    return range.low > 0 ||
           (is_counted && range.high > 0 && known_to_grow_from_zero(algebra, excess));
}

/* `memset(&rows[i], 0, sizeof rows)` fits for no i but 0. */
static bool copies_all_from_an_element(const Access *access)
{
    Algebra *algebra = &access->path->algebra;

    return number_equal(access->size.number, access->capacity) &&
           number_is_constant(access->capacity) && access->offset.constant == 0 &&
           access->offset.count == 1 && access->offset.terms->factor > 1 &&
           access->offset.terms->factor < access->capacity.constant &&
           !number_is_vague(algebra, access->offset) &&
           known_range(algebra, access->offset).high > 0;
}

static bool overruns(const Access *access)
{
    Algebra *algebra = &access->path->algebra;
    Number size = access->size.number;

    /* A copy of nothing harms nothing. */
    assume_range(algebra, size, RANGE_FROM(1), access);

    bool result = exceeds(access, number_add(algebra, access->offset, size)) ||
                  (!number_is_constant(access->offset) && exceeds(access, size)) ||
                  copies_all_from_an_element(access);
    retract(algebra, access);
    return result;
}

static bool is_operation(const Node *node, int operation)
{
    return node && node_bare(node)->cursor.kind == CXCursor_BinaryOperator &&
           node_bare(node)->operation == operation;
}

static bool is_sum(const Node *origin)
{
    return is_operation(origin, CXBinaryOperator_Add) || is_operation(origin, CXBinaryOperator_Sub);
}

static bool is_offsetof(const Node *origin)
{
    return origin && g_str_has_prefix(text_spelled(origin->cursor), "__builtin_offsetof");
}

static bool ends_on_a_member(const Access *access, const Field *field, gint64 size)
{
    const GPtrArray *fields = type_fields(access->path->program, field->record);

    for (guint i = 0; i < fields->len; i++) {
        const Field *other = fields->pdata[i];

        if (other->offset + other->type->size == field->offset + size ||
            other->offset == field->offset + size)
            return true;
    }
    return field->offset + size == field->record->size;
}

/* From the first member on for the whole struct; or over several by a size that adds them up. */
static bool spans_members(const Access *access, const Field *field)
{
    const Node *origin = access->size.origin;
    Number size = access->size.number;
    Number whole;

    if (!number_is(access->offset, 0))
        return field->type->kind != TYPE_ARRAY && !number_is_constant(access->offset);
    if (field->offset == 0 && field->record->size > 0 &&
        number_divide_exactly(&access->path->algebra, size, field->record->size, &whole) &&
        (number_is(whole, 1) || field->type->kind != TYPE_ARRAY))
        return true;
    if (!number_is_constant(size))
        return false;
    return ends_on_a_member(access, field, size.constant) &&
           (is_sum(origin) || is_offsetof(origin) ||
            (field->type->kind != TYPE_ARRAY && is_operation(origin, CXBinaryOperator_Mul)));
}

/* The struct hack: a last array of no or one element, or one in a block larger than the struct. */
static bool is_open_ended(const Access *access, const Field *field)
{
    const Object *object = access->pointer.object;

    if (!field->is_last || type_innermost(field->type) == field->type->unqualified)
        return false;
    return field->type->size <= field->type->element->size ||
           (object->has_size && !object->variable) ||
           (object->variable && type_innermost(object->variable->type)->kind != TYPE_RECORD);
}

/* Whole rows at a time, or a matrix as one flat array from its start. */
static bool spans_rows(const Access *access, const Part *row)
{
    const Node *index = node_bare(row->node->children[1]);
    Number rows;

    if (!number_is(access->offset, 0))
        return false;
    if (index->kind == NODE_CONSTANT && index->value == 0)
        return true;
    return number_divide_exactly(&access->path->algebra, access->size.number, row->node->type->size,
                                 &rows);
}

static bool part_binds(const Access *access)
{
    const Field *field = access->part->node->field;

    if (access->capacity.constant <= 0)
        return false;
    if (!field)
        return !spans_rows(access, access->part);
    return field->is_bound && !is_open_ended(access, field) && !spans_members(access, field);
}

static char *name_of(const Access *access)
{
    const Object *object = access->pointer.object;
    char *written = access->part ? text_written(access->part->node->cursor) : NULL;

    if (written && *written && !strchr(written, '\n'))
        return written;
    g_free(written);
    return g_strdup(access->part ? access->part->node->name : object->name);
}

static char *fix_for(const Access *access, const char *name)
{
    Algebra *algebra = &access->path->algebra;
    const Object *object = access->pointer.object;
    Number room = number_subtract(algebra, access->capacity, access->offset);
    g_autofree char *fitting = number_format(algebra, room);
    g_autofree char *needed =
        number_format(algebra, number_add(algebra, access->offset, access->size.number));

    if (!access->part && object->storage == STORAGE_HEAP && known_range(algebra, room).high > 0)
        return g_strdup_printf("use at most %s bytes, or allocate %s", fitting, needed);
    if (name && (access->part || object->variable) && number_is(access->offset, 0))
        return g_strdup_printf("use `sizeof %s` bytes, or make '%s' larger", name, name);
    if (number_is_constant(room) && room.constant > 0)
        return g_strdup_printf("use at most %s bytes", fitting);
    return g_strdup("check the offset, or the bound of the loop that it comes from");
}

static void note_origin(Fault *fault, const Access *access)
{
    const Object *object = access->pointer.object;
    const Field *field = access->part ? access->part->node->field : NULL;

    if (field)
        fault_note(fault, field->cursor, g_strdup_printf("'%s' is declared here", field->name));
    else
        fault_note_origin(fault, object);
}

static void report(const Access *access, const char *id)
{
    Path *path = access->path;
    Fault *fault = fault_add(path, access->call, id, site_outermost(path, access->call));

    if (!fault)
        return;

    g_autofree char *name = name_of(access);
    g_autofree char *subject =
        name ? g_strdup_printf("'%s'", name)
             : g_strdup(access->pointer.object->storage == STORAGE_STRING ? "a string" : "a block");
    g_autofree char *function = library_display_name(access->call->name);
    g_autofree char *size = number_format(&path->algebra, access->size.number);
    g_autofree char *capacity = number_format(&path->algebra, access->capacity);
    g_autofree char *offset = number_format(&path->algebra, access->offset);
    g_autofree char *where =
        number_is(access->offset, 0) ? g_strdup("") : g_strdup_printf(" offset %s of", offset);
    fault_describe(fault,
                   g_strdup_printf("%s %s %s bytes %s%s %s, which has %s", function,
                                   access->writes ? "writes" : "reads", size,
                                   access->writes ? "to" : "from", where, subject, capacity),
                   fix_for(access, name));
    note_origin(fault, access);
}

void check_overrun(Path *path, const Node *call, Value pointer, Value size, bool writes)
{
    const char *id = writes ? "overwrite" : "overread";
    Access access = {path, call, pointer, size, writes};

    if (path->guessing > 0 || value_is_null(path, pointer))
        return;
    faults_arrive(path, call, id);
    if (known_range(&path->algebra, size.number).high <= 0)
        return;
    for (access.part = pointer.part; access.part; access.part = access.part->outer) {
        access.offset = number_subtract(&path->algebra, pointer.number, access.part->start);
        access.capacity = number_of(access.part->node->type->size);
        if (part_binds(&access) && overruns(&access)) {
            report(&access, id);
            return;
        }
    }
    access.offset = pointer.number;
    access.capacity = pointer.object->size;
    if (pointer.object->has_size && overruns(&access))
        report(&access, id);
}
