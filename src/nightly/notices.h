/* Memory findings, set against those of earlier nights. */
#pragma once

#include "nightly/night.h"

/* A memory finding, tonight's or one that is gone. */
typedef struct {
    Status status;          /* new, known or fixed */
    json_t *record;         /* as in the history: "key", "id", "file", "line", "message" */
    const Finding *finding; /* NULL when it is fixed */
    const Kernel *kernel;
} Notice;

/* Fills in night->notices, by status. A header's fault is one notice, however many include it. */
void notices_judge(Night *night);

guint notices_count(const Night *night, Status status);

/* Whether this cell has the findings of its whole kernel. */
bool cell_was_checked(const Cell *cell);

/* The records of a checked cell's findings. */
json_t *notice_records(const Night *night, const Cell *cell);

void notice_free(Notice *notice);
