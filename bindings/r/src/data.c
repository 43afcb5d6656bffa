/* Data from R's vectors, which are passed without copying, and back. */
#include "glue.h"

/* REAL() would copy a shared vector that ALTREP has wrapped, and an empty vector has no valid address. */
const double *numbers_of(SEXP values) {
    static const double none = 0;
    return XLENGTH(values) > 0 ? REAL_RO(values) : &none;
}

/* A double vector, or a factor. */
static limen_column column_of(SEXP values) {
    limen_column column = {NULL, NULL, NULL, 0};
    if (!Rf_isFactor(values)) {
        column.numbers = numbers_of(values);
        return column;
    }
    SEXP levels = Rf_getAttrib(values, R_LevelsSymbol);
    int32_t *codes = (int32_t *)R_alloc((size_t)XLENGTH(values) + 1, sizeof *codes);
    for (R_xlen_t row = 0; row < XLENGTH(values); row++) {
        int code = INTEGER_ELT(values, row);
        codes[row] = code == NA_INTEGER ? -1 : code - 1;
    }
    column.codes = codes;
    column.levels = texts(levels);
    column.level_count = (size_t)Rf_xlength(levels);
    return column;
}

/* R gives a column's type as an attribute, if it is not plain. */
static int32_t type_of(SEXP values) {
    SEXP type = Rf_getAttrib(values, Rf_install("limen_type"));
    return Rf_isNull(type) ? LIMEN_COLUMN_PLAIN : Rf_asInteger(type);
}

size_t *sizes_of(SEXP integers) {
    size_t *sizes = (size_t *)R_alloc((size_t)XLENGTH(integers) + 1, sizeof *sizes);
    for (R_xlen_t at = 0; at < XLENGTH(integers); at++) sizes[at] = (size_t)INTEGER_ELT(integers, at);
    return sizes;
}

static size_t rows_of(SEXP ctx, SEXP data) {
    size_t rows = 0;
    settle(ctx, limen_data_shape(context(ctx), address(data, DATA), &rows, NULL));
    return rows;
}

void require_rows(SEXP values, size_t rows) {
    if (!Rf_isNull(values) && (size_t)XLENGTH(values) != rows) fail(LIMEN_ERROR_DATA, "the columns differ in length");
}

/* Takes the protected `handle` off the stack. */
static SEXP finish(SEXP ctx, limen_status status, SEXP handle, limen_data *made) {
    adopt(ctx, status, handle, made);
    UNPROTECT(1);
    return handle;
}

SEXP from_matrix(SEXP ctx, SEXP values, SEXP names, SEXP options) {
    SEXP handle = PROTECT(new_handle(DATA));
    size_t rows = (size_t)Rf_nrows(values), columns = (size_t)Rf_ncols(values);
    limen_data *made = NULL;
    limen_status status = limen_data_from_f64(context(ctx), numbers_of(values), (size_t)XLENGTH(values), rows, columns,
                                              1, rows, texts(names), NULL, text(options), &made);
    return finish(ctx, status, handle, made);
}

SEXP from_sparse(SEXP ctx, SEXP starts, SEXP rows, SEXP values, SEXP shape, SEXP names, SEXP options) {
    SEXP handle = PROTECT(new_handle(DATA));
    const size_t *size = sizes_of(shape);
    limen_data *made = NULL;
    require_rows(starts, size[1] + 1);
    require_rows(rows, (size_t)XLENGTH(values));
    require_rows(names, size[1]);
    limen_status status =
        limen_data_from_csc(context(ctx), sizes_of(starts), sizes_of(rows), numbers_of(values), (size_t)XLENGTH(values),
                            size[0], size[1], texts(names), NULL, text(options), &made);
    return finish(ctx, status, handle, made);
}

SEXP from_columns(SEXP ctx, SEXP columns, SEXP options) {
    SEXP handle = PROTECT(new_handle(DATA));
    size_t count = (size_t)XLENGTH(columns), rows = (size_t)XLENGTH(VECTOR_ELT(columns, 0));
    limen_column *all = (limen_column *)R_alloc(count, sizeof *all);
    int32_t *types = (int32_t *)R_alloc(count, sizeof *types);
    limen_data *made = NULL;
    for (size_t at = 0; at < count; at++) {
        require_rows(VECTOR_ELT(columns, (R_xlen_t)at), rows);
        all[at] = column_of(VECTOR_ELT(columns, (R_xlen_t)at));
        types[at] = type_of(VECTOR_ELT(columns, (R_xlen_t)at));
    }
    const char **names = texts(Rf_getAttrib(columns, R_NamesSymbol));
    limen_status status =
        limen_data_from_typed_columns(context(ctx), all, types, names, count, rows, text(options), &made);
    return finish(ctx, status, handle, made);
}

/* The labels may be NULL if there are weights. */
SEXP with_roles(SEXP ctx, SEXP data, SEXP labels, SEXP weights, SEXP groups, SEXP options) {
    SEXP handle = PROTECT(new_handle(DATA));
    size_t rows = (size_t)XLENGTH(Rf_isNull(labels) ? weights : labels);
    limen_column classes = column_of(Rf_isNull(labels) ? weights : labels);
    limen_column families = Rf_isNull(groups) ? classes : column_of(groups);
    limen_data *made = NULL;
    require_rows(weights, rows);
    require_rows(groups, rows);
    limen_status status = limen_data_with_roles(context(ctx), address(data, DATA), Rf_isNull(labels) ? NULL : &classes,
                                                Rf_isNull(weights) ? NULL : numbers_of(weights),
                                                Rf_isNull(groups) ? NULL : &families, NULL, rows, text(options), &made);
    return finish(ctx, status, handle, made);
}

SEXP with_time(SEXP ctx, SEXP data, SEXP times) {
    SEXP handle = PROTECT(new_handle(DATA));
    limen_column column = column_of(times);
    limen_data *made = NULL;
    limen_status status =
        limen_data_with_time(context(ctx), address(data, DATA), &column, type_of(times), (size_t)XLENGTH(times), &made);
    return finish(ctx, status, handle, made);
}

/* Counting from 0, with -1 for none. */
SEXP data_labels(SEXP ctx, SEXP data) {
    size_t rows = rows_of(ctx, data);
    SEXP codes = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)rows));
    settle(ctx, limen_data_labels(context(ctx), address(data, DATA), INTEGER(codes), rows));
    UNPROTECT(1);
    return codes;
}

/* Adds a double vector to a list. */
static double *add_numbers(SEXP list, R_xlen_t at, size_t length) {
    return REAL(SET_VECTOR_ELT(list, at, Rf_allocVector(REALSXP, (R_xlen_t)length)));
}

/* Each row's weight, source and neighbour, and if they are wanted the stored cells. Indices count from 1. */
SEXP resampled_rows(SEXP ctx, SEXP data, SEXP wants_entries) {
    const char *names[] = {"weights", "source", "neighbor", "i", "j", "x", ""};
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
    const limen_data *own = address(data, DATA);
    size_t rows = rows_of(ctx, data), count = 0;
    int64_t *origins = (int64_t *)R_alloc(2 * rows, sizeof *origins);
    settle(ctx, limen_data_weights(context(ctx), own, add_numbers(list, 0, rows), rows));
    settle(ctx, limen_data_origins(context(ctx), own, origins, origins + rows, rows));
    double *sources = add_numbers(list, 1, rows), *neighbors = add_numbers(list, 2, rows);
    for (size_t row = 0; row < rows; row++) {
        sources[row] = (double)origins[row] + 1;
        neighbors[row] = origins[rows + row] < 0 ? NA_REAL : (double)origins[rows + row] + 1;
    }
    if (Rf_asLogical(wants_entries)) settle(ctx, limen_data_entry_count(context(ctx), own, &count));
    double *down = add_numbers(list, 3, count), *across = add_numbers(list, 4, count),
           *values = add_numbers(list, 5, count);
    if (count > 0) {
        size_t *places = (size_t *)R_alloc(2 * count, sizeof *places);
        settle(ctx, limen_data_entries(context(ctx), own, places, places + count, values, count));
        for (size_t at = 0; at < count; at++) {
            down[at] = (double)places[at] + 1;
            across[at] = (double)places[count + at] + 1;
        }
    }
    UNPROTECT(1);
    return list;
}
