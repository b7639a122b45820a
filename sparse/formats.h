/* The readers, one for each format of docs/formats.md. Opening finds the size; a scan checks the
 * rest. `path` must outlive the source. */
#ifndef PL_SPARSE_FORMATS_H
#define PL_SPARSE_FORMATS_H

#include "sparse/source.h"

/* This one may have to read the whole file, unless the size is `known`. */
pl_status pl_cado_open(pl_source *out, const char *path, const pl_dimensions *known, pl_error *err);
bool pl_cado_is_binary(const pl_source *source);

/* For the source's `row_weights`: from the .rw.bin file if that fits, or else by reading. */
pl_status pl_cado_weigh_rows(const pl_source *source, uint32_t *weights, pl_error *err);

/* Whether the file starts with the banner, perhaps after comments. */
bool pl_market_recognise(const char *path, pl_error *err);

pl_status pl_market_open(pl_source *out, const char *path, pl_error *err);
pl_status pl_sms_open(pl_source *out, const char *path, pl_error *err);

/* CADO-NFS's dense columns; `prime` gets the field that the header names. */
pl_status pl_sm_open(pl_source *out, pl_field *prime, const char *path, pl_error *err);

#endif
