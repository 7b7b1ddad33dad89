/* What the functions of library.def, and new and delete, do on a path. The checks hang off these.
 */
#include "clang/checks/overrun.h"
#include "clang/checks/path.h"
#include "clang/checks/release.h"

typedef struct {
    Path *path;
    const Node *node;
    const LibraryFunction *function;
    const Value *arguments;
} Call;

static const Type *parameter_type(const Call *call, guint number)
{
    const GPtrArray *parameters = call->node->callee->parameters;

    return number <= parameters->len ? ((const Variable *)parameters->pdata[number - 1])->type
                                     : call->node->children[number - 1]->type;
}

static bool has(const Call *call, guint number)
{
    return number > 0 && number <= call->node->count;
}

static Value pointer_at(const Call *call, guint number)
{
    return has(call, number) && parameter_type(call, number)->kind != TYPE_RECORD
               ? call->arguments[number - 1]
               : (Value){0};
}

/* A size may come by reference, or wrapped in a cuda::aligned_size_t. */
static Value size_at(const Call *call, guint number, gint64 otherwise)
{
    if (!has(call, number))
        return value_of(number_of(otherwise));

    const Type *type = parameter_type(call, number);
    Value value = call->arguments[number - 1];
    if (type->kind == TYPE_REFERENCE || type->kind == TYPE_RECORD) {
        type = type->kind == TYPE_REFERENCE ? type->element : type;
        value =
            memory_load(call->path, value,
                        type->kind == TYPE_RECORD ? &(Type){TYPE_INTEGER, .size = 8} : type, NULL);
    }
    return value.object ? value_of(number_vague(&call->path->algebra, RANGE_ALL)) : value;
}

static Value status(const Call *call)
{
    return value_unknown(call->path, call->node->type, false, call->node->name);
}

/* From the first byte of the first row to the last of the last. */
static Value span_of(Path *path, Value width, Number rows, Number pitch)
{
    Algebra *algebra = &path->algebra;

    if (number_is(rows, 1))
        return width;
    if (known_range(algebra, rows).high <= 0 || known_range(algebra, width.number).high <= 0)
        return (Value){0};

    Number skipped = number_multiply(algebra, number_subtract(algebra, rows, number_of(1)), pitch);
    return value_of(number_add(algebra, skipped, width.number));
}

static Value copy_size(const Call *call)
{
    const LibraryFunction *function = call->function;
    Algebra *algebra = &call->path->algebra;
    Value size = size_at(call, function->size, 0);
    gint64 unit = MAX(function->unit, 1);

    if (function->source_count) {
        Value other = size_at(call, function->source_count, 0);
        const Type *element = parameter_type(call, function->target)->element;

        if (!decide_range(call->path, call->node,
                          number_subtract(algebra, other.number, size.number), RANGE_FROM(0), NULL))
            size = other;
        unit = element ? MAX(element->size, 0) : 0;
    }
    size.number = number_scale(algebra, size.number, unit);
    return size;
}

static Value operand_at(const Call *call, guint number, guint offset)
{
    Value pointer = pointer_at(call, number);

    if (!offset)
        return pointer;
    if (!pointer.object ||
        (pointer.object->storage != STORAGE_DEVICE && pointer.object->storage != STORAGE_CONSTANT))
        return (Value){0};
    return value_offset(call->path, pointer, size_at(call, offset, 0).number);
}

static Value copy(const Call *call)
{
    const LibraryFunction *function = call->function;
    Path *path = call->path;
    Value size = copy_size(call);
    Number rows = size_at(call, function->rows, 1).number;
    Value target = operand_at(call, function->target, function->target_offset);
    Value written = span_of(path, size, rows, size_at(call, function->target_pitch, 0).number);
    Value read = span_of(path, size, rows, size_at(call, function->source_pitch, 0).number);
    bool writes = function->effect == EFFECT_COPY;

    read.number =
        number_subtract(&path->algebra, read.number, size_at(call, function->unread, 0).number);
    check_overrun(path, call->node, target, written, writes);
    check_overrun(path, call->node, operand_at(call, function->source, function->source_offset),
                  read, false);
    if (writes)
        memory_forget(path, target, &written.number);
    return call->node->type->kind == TYPE_POINTER ? target : status(call);
}

/* A member of the record that the first argument points at; 0 when there is no such member. */
static Value described(const Call *call, const char *prefix, const char *suffix)
{
    Type *record = parameter_type(call, 1)->element;
    const GPtrArray *fields = type_fields(call->path->program, record);
    g_autofree char *name = g_strconcat(prefix, suffix, NULL);

    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];

        if (g_str_equal(field->name, name))
            return memory_load(call->path,
                               value_member(call->path, call->arguments[0], field, NULL),
                               field->type, field->name);
    }
    return (Value){0};
}

/* Where it starts is no less than its pointer, so a start that was never set is left out. */
static Number described_start(const Call *call, const char *side, const char *member)
{
    Number start = described(call, side, member).number;

    return number_is_vague(&call->path->algebra, start) ? number_of(0) : start;
}

static void check_described_side(const Call *call, const char *side, bool writes)
{
    enum { MEMORY_HOST = 1, MEMORY_DEVICE = 2, MEMORY_UNIFIED = 4 };
    Algebra *algebra = &call->path->algebra;
    Number kind = described(call, side, "MemoryType").number;

    if (!number_is(kind, MEMORY_HOST) && !number_is(kind, MEMORY_DEVICE) &&
        !number_is(kind, MEMORY_UNIFIED))
        return;

    Value pointer = described(call, side, number_is(kind, MEMORY_HOST) ? "Host" : "Device");
    Number pitch = described(call, side, "Pitch").number;
    Number depth = described(call, "Depth", "").number;
    Number rows = described(call, "Height", "").number;
    if (!number_is(depth, 0))
        rows = span_of(call->path, value_of(rows), depth, described(call, side, "Height").number)
                   .number;

    Number start = number_add(algebra, described_start(call, side, "XInBytes"),
                              number_multiply(algebra, described_start(call, side, "Y"), pitch));
    check_overrun(call->path, call->node, value_offset(call->path, pointer, start),
                  span_of(call->path, described(call, "WidthInBytes", ""), rows, pitch), writes);
    if (writes)
        memory_forget(call->path, pointer, NULL);
}

static Value block_new(Path *path, const Node *node, Family family, const Number *size)
{
    Value block = object_new(path, family == FAMILY_STACK ? STORAGE_STACK : STORAGE_HEAP, -1);

    block.object->family = family;
    block.object->allocated = site_of(path, node);
    block.object->has_size = size != NULL;
    if (size)
        block.object->size = *size;
    return block;
}

static void store_through(const Call *call, guint number, Value value)
{
    const Type *type = has(call, number) ? parameter_type(call, number)->element : NULL;

    if (type)
        memory_store(call->path, pointer_at(call, number), type, value, call->node);
}

static Value allocate(const Call *call)
{
    const LibraryFunction *function = call->function;
    Algebra *algebra = &call->path->algebra;
    Number size = number_multiply(algebra, size_at(call, function->size, 0).number,
                                  size_at(call, function->times, 1).number);

    if (function->target_pitch) {
        Number pitch = number_new_symbol(algebra, &(Symbol){"pitch", RANGE_FROM(1)});

        assume_range(algebra, number_subtract(algebra, pitch, size), RANGE_FROM(0), NULL);
        store_through(call, function->target_pitch, value_of(pitch));
        size = number_multiply(algebra, pitch, size_at(call, function->rows, 1).number);
    }
    /* A realloc that fails releases nothing, so only one that succeeds is followed. */
    if (function->source)
        check_release(call->path, call->node, pointer_at(call, function->source), function->family);

    Value block =
        block_new(call->path, call->node, function->family, function->size ? &size : NULL);
    block.object->may_be_null = !function->source && function->family != FAMILY_STACK;
    if (!function->target)
        return block;
    store_through(call, function->target, block);
    return status(call);
}

static Value string_length(const Call *call)
{
    Value text = pointer_at(call, 1);

    if (text.object && text.object->storage == STORAGE_STRING && number_is(text.number, 0))
        return value_of(number_of(text.object->size.constant - 1));
    return memory_answer(call->path, text, call->node->callee);
}

static Value extreme(const Call *call)
{
    const Type *type = call->node->type;

    if (type->kind != TYPE_INTEGER) {
        Type *result = call->node->callee->result;

        return value_unknown(call->path, result, true, NULL);
    }

    Number excess = number_subtract(&call->path->algebra, size_at(call, 1, 0).number,
                                    size_at(call, 2, 0).number);
    bool first_is_greater = decide_range(call->path, call->node, excess, RANGE_FROM(1), NULL);
    guint chosen = first_is_greater == (call->function->effect == EFFECT_MAXIMUM) ? 1 : 2;
    return call->node->callee->result->kind == TYPE_REFERENCE ? call->arguments[chosen - 1]
                                                              : size_at(call, chosen, 0);
}

Value call_library(Path *path, const Node *node, const Value *arguments)
{
    const Call call = {path, node, node->callee->library, arguments};

    switch (call.function->effect) {
    case EFFECT_COPY:
    case EFFECT_COMPARE:
        return copy(&call);
    case EFFECT_DESCRIBED:
        check_described_side(&call, "dst", true);
        check_described_side(&call, "src", false);
        break;
    case EFFECT_ALLOCATE:
        return allocate(&call);
    case EFFECT_RELEASE:
        check_release(path, node, pointer_at(&call, call.function->target), call.function->family);
        break;
    case EFFECT_ADDRESS:
        store_through(&call, call.function->target, pointer_at(&call, call.function->source));
        break;
    case EFFECT_LENGTH:
        return string_length(&call);
    case EFFECT_MINIMUM:
    case EFFECT_MAXIMUM:
        return extreme(&call);
    case EFFECT_GRAPH:
        path->graphs++;
        break;
    case EFFECT_FIRST:
        return pointer_at(&call, 1);
    case EFFECT_ASSUME:
        path->ended |= !decide_nonzero(path, node, size_at(&call, 1, 1), &(Bias){true});
        break;
    default:
        path->ended = true;
    }
    return status(&call);
}

/* With an operator new of the user's, a class may live in any kind of memory. */
static bool is_replaced(const Path *path, const Type *element)
{
    return path->program->replaces_new && element->kind == TYPE_RECORD;
}

Value evaluate_new(Path *path, const Node *node)
{
    Type *element = node->type->element;
    const Node *count = node->children[0];
    const Node *placement = node->children[2];
    Number size = number_of(element->size);
    Value block = placement ? evaluate(path, placement) : (Value){0};

    if (count)
        size = number_scale(&path->algebra, evaluate(path, count).number, element->size);
    if (!placement && is_replaced(path, element))
        block = object_new(path, STORAGE_FOREIGN, -1);
    else if (!placement)
        block = block_new(path, node, node->is_array ? FAMILY_NEW_ARRAY : FAMILY_NEW,
                          element->size >= 0 && node->is_array == (count != NULL) ? &size : NULL);
    else
        memory_forget(path, block, &size);
    if (node->children[1])
        initialize(path, block, element, node->children[1]);
    return block;
}

void evaluate_delete(Path *path, const Node *node)
{
    Value pointer = evaluate(path, node->children[0]);
    Type *element = node->children[0]->type->element;

    if (value_is_null(path, pointer))
        return;
    if (!node->is_array && !pointer.object->released.node)
        destroy(path, pointer, element, node);
    if (!is_replaced(path, element))
        check_release(path, node, pointer, node->is_array ? FAMILY_NEW_ARRAY : FAMILY_NEW);
}
