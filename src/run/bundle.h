#pragma once

#include "report/report.h"

/* bundle.tar.gz, from a report that is fit to share. It unpacks into one folder. */
bool report_write_bundle(const Report *report, const char *path, GError **error);
