/* The user's files in report.html: the culprits lit, and what does not matter dimmed or folded. */
#pragma once

#include "judge/program.h"
#include "report/report.h"

/* A file in which no line matters is left out. */
void page_add_listings(GString *page, const Report *report, const Program *snapshot);
