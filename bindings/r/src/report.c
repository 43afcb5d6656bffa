/* Reports as lists. */
#include "glue.h"

#include <R_ext/Arith.h>

static SEXP string_or_na(const char *string) { return string ? Rf_mkCharCE(string, CE_UTF8) : NA_STRING; }

static SEXP of_kind(SEXP numbers, limen_kind own) {
    PROTECT(numbers);
    for (R_xlen_t at = 0; at < XLENGTH(numbers); at++) {
        if (ISNAN(REAL(numbers)[at])) REAL(numbers)[at] = NA_REAL;
    }
    numbers = Rf_coerceVector(numbers, own == LIMEN_FLAG ? LGLSXP : REALSXP);
    UNPROTECT(1);
    return numbers;
}

static SEXP read_value(SEXP ctx, const limen_report *report, const char *name, limen_kind own) {
    const char *string = NULL;
    double number = 0;
    if (own == LIMEN_TEXT) {
        settle(ctx, limen_report_string(context(ctx), report, name, &string));
        return Rf_ScalarString(string_or_na(string));
    }
    settle(ctx, limen_report_number(context(ctx), report, name, &number));
    return of_kind(Rf_ScalarReal(number), own);
}

static SEXP read_column(SEXP ctx, const limen_report *report, const char *table, const char *name, limen_kind own) {
    size_t rows = 0;
    settle(ctx, limen_report_rows(context(ctx), report, table, &rows));
    SEXP column = PROTECT(Rf_allocVector(own == LIMEN_TEXT ? STRSXP : REALSXP, (R_xlen_t)rows));
    if (own == LIMEN_TEXT) {
        const char **cells = (const char **)R_alloc(rows, sizeof *cells);
        settle(ctx, limen_report_strings(context(ctx), report, table, name, cells, rows));
        for (size_t row = 0; row < rows; row++) SET_STRING_ELT(column, (R_xlen_t)row, string_or_na(cells[row]));
    } else if (rows > 0) {
        settle(ctx, limen_report_column(context(ctx), report, table, name, REAL(column), rows));
        column = of_kind(column, own);
    }
    UNPROTECT(1);
    return column;
}

/* The report's values and tables, or with `table` its columns. */
static SEXP read_entries(SEXP ctx, const limen_report *report, const char *table) {
    const char *name = "";
    limen_kind own = LIMEN_NUMBER;
    R_xlen_t count = -1;
    while (name) settle(ctx, limen_report_entry(context(ctx), report, table, (size_t)++count, &name, &own));
    SEXP list = PROTECT(Rf_allocVector(VECSXP, count)), names = PROTECT(Rf_allocVector(STRSXP, count));
    for (R_xlen_t at = 0; at < count; at++) {
        settle(ctx, limen_report_entry(context(ctx), report, table, (size_t)at, &name, &own));
        SET_STRING_ELT(names, at, string_or_na(name));
        SET_VECTOR_ELT(list, at,
                       table                ? read_column(ctx, report, table, name, own)
                       : own == LIMEN_TABLE ? read_entries(ctx, report, name)
                                            : read_value(ctx, report, name, own));
    }
    Rf_setAttrib(list, R_NamesSymbol, names);
    UNPROTECT(2);
    return list;
}

/* It frees the report. The list has the report's own text as an attribute. */
SEXP read_report(SEXP ctx, SEXP handle) {
    const limen_report *report = address(handle, REPORT);
    const char *printed = NULL;
    SEXP list = PROTECT(read_entries(ctx, report, NULL));
    settle(ctx, limen_report_text(context(ctx), report, &printed));
    Rf_setAttrib(list, Rf_install("text"), PROTECT(Rf_ScalarString(string_or_na(printed))));
    release(handle);
    UNPROTECT(2);
    return list;
}
