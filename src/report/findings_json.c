/* Findings for scripts. Every key is always there, and null where it has no value. */
#include "report/findings.h"

static json_t *place_json(const Location *place, const char *base)
{
    return json_pack("{s:o, s:o?, s:o?}", "file", json_text(place_file(place, base)), "line",
                     place->line ? json_integer(place->line) : NULL, "column",
                     place->line ? json_integer(place->column) : NULL);
}

static json_t *finding_json(const Finding *finding, const char *base)
{
    json_t *object = json_pack("{s:s}", "id", finding->id);
    g_autoptr(json_t) place = place_json(&finding->place, base);
    json_t *notes = json_array();

    for (guint i = 0; i < finding->notes->len; i++) {
        const Note *note = finding->notes->pdata[i];
        json_t *entry = place_json(&note->place, base);

        json_object_set_new(entry, "message", json_text(note->message));
        json_array_append_new(notes, entry);
    }
    json_object_update(object, place);
    json_object_set_new(object, "function", json_text(finding->function));
    json_object_set_new(object, "message", json_text(finding->message));
    json_object_set_new(object, "fix", json_text(finding->fix));
    json_object_set_new(object, "notes", notes);
    return object;
}

json_t *findings_json(const Findings *findings, const char *base)
{
    json_t *array = json_array();

    for (guint i = 0; i < findings->found->len; i++)
        json_array_append_new(array, finding_json(findings->found->pdata[i], base));
    return array;
}

json_t *unchecked_json(const Findings *findings, const char *base)
{
    json_t *array = json_array();

    for (guint i = 0; i < findings->unchecked->len; i++) {
        const Unchecked *unchecked = findings->unchecked->pdata[i];
        json_t *entry = place_json(&unchecked->place, base);

        json_object_set_new(entry, "function", json_text(unchecked->function));
        json_object_set_new(entry, "reason", json_text(unchecked->reason));
        json_array_append_new(array, entry);
    }
    return array;
}
