/* Reads source text and the data of `read`. It does not recurse, so data may nest to any depth. */
#ifndef SCHEME_READER_H
#define SCHEME_READER_H

#include "workloads/scheme/base/text.h"
#include "workloads/scheme/syntax/datum.h"

/* Null at the end of the text. */
datum *read_datum(stream *from, uint32_t file, arena *memory);
/* These two give a list of all the data. */
datum *read_all(stream *from, uint32_t file);
datum *read_file(const char *path, bool folds_case, site asked_at);
/* Whether a symbol that is so spelt would be misread without bars around it. */
bool needs_bars(const name *symbol);

#endif
