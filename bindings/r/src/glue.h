/* R's side of the C ABI. R's errors are long jumps, so every C object belongs to an external pointer from the moment
 * that it is made, and all scratch memory is R's. */
#ifndef LIMEN_R_GLUE_H
#define LIMEN_R_GLUE_H

#define R_NO_REMAP
#define STRICT_R_HEADERS
#include <R_ext/Rdynload.h>
#include <Rinternals.h>
#include <limen.h>

typedef enum { CONTEXT, DATA, MODEL, PREDICTIONS, REPORT } kind;

/* handles.c */
SEXP new_handle(kind of);
int is_handle(SEXP handle, kind of);
void finalize(SEXP handle);
/* Raises a limen_error, and does not return. */
void fail(limen_status status, const char *message);
void *address(SEXP handle, kind of);
limen_context *context(SEXP handle);
/* Raises the call's error or interrupt, or else its warnings. */
void settle(SEXP ctx, limen_status status);
/* As settle, once `handle` owns what the call made. */
void adopt(SEXP ctx, limen_status status, SEXP handle, void *made);
const char *text(SEXP string);
const char **texts(SEXP strings);
SEXP new_context(SEXP settings);
SEXP release(SEXP handle);

/* model.c */
void register_lazy_bytes(DllInfo *library);
void keep_bytes(SEXP model);
const limen_model *model_of(SEXP ctx, SEXP handle);

/* report.c */
SEXP read_report(SEXP ctx, SEXP handle);

/* data.c */
void require_rows(SEXP values, size_t rows);
const double *numbers_of(SEXP values);
size_t *sizes_of(SEXP integers);
SEXP from_matrix(SEXP ctx, SEXP values, SEXP names, SEXP options);
SEXP from_sparse(SEXP ctx, SEXP starts, SEXP rows, SEXP values, SEXP shape, SEXP names, SEXP options);
SEXP from_columns(SEXP ctx, SEXP columns, SEXP options);
SEXP with_time(SEXP ctx, SEXP data, SEXP times);
SEXP with_roles(SEXP ctx, SEXP data, SEXP labels, SEXP weights, SEXP groups, SEXP options);
SEXP data_labels(SEXP ctx, SEXP data);
SEXP resampled_rows(SEXP ctx, SEXP data, SEXP wants_entries);

#endif
