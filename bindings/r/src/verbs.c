/* The verbs, and the table of all that R may call. */
#include "glue.h"

#include <R_ext/Visibility.h>
#include <string.h>

static int is(SEXP verb, const char *name) { return strcmp(text(verb), name) == 0; }

/* Handles for an object and a report, which `finish` fills. */
static SEXP begin(kind of) {
    const char *names[] = {"handle", "report", ""};
    SEXP pair = PROTECT(Rf_mkNamed(VECSXP, names));
    SET_VECTOR_ELT(pair, 0, new_handle(of));
    SET_VECTOR_ELT(pair, 1, new_handle(REPORT));
    return pair;
}

/* Turns the report into a list, and takes the `pair` off the stack. */
static SEXP finish(SEXP ctx, limen_status status, SEXP pair, void *made, limen_report *report) {
    R_SetExternalPtrAddr(VECTOR_ELT(pair, 1), report);
    adopt(ctx, status, VECTOR_ELT(pair, 0), made);
    if (report) SET_VECTOR_ELT(pair, 1, read_report(ctx, VECTOR_ELT(pair, 1)));
    UNPROTECT(1);
    return pair;
}

static SEXP with_bytes(SEXP pair) {
    keep_bytes(VECTOR_ELT(PROTECT(pair), 0));
    UNPROTECT(1);
    return pair;
}

static SEXP train(SEXP ctx, SEXP verb, SEXP data, SEXP recipe, SEXP options) {
    /* A model may be as large as its data. Garbage of that size, never touched, makes R collect old ones in time. */
    size_t cells = 0;
    settle(ctx, limen_data_entry_count(context(ctx), address(data, DATA), &cells));
    Rf_allocVector(REALSXP, (R_xlen_t)cells);
    SEXP pair = begin(MODEL);
    limen_model *made = NULL;
    limen_report *report = NULL;
    limen_status status = (is(verb, "tune") ? limen_tune : limen_fit)(context(ctx), address(data, DATA), text(recipe),
                                                                      text(options), &made, &report);
    return with_bytes(finish(ctx, status, pair, made, report));
}

static SEXP validate(SEXP ctx, SEXP verb, SEXP data, SEXP recipe, SEXP options) {
    SEXP pair = begin(PREDICTIONS);
    limen_predictions *made = NULL;
    limen_report *report = NULL;
    limen_status status = (is(verb, "cv") ? limen_cv : limen_bootstrap)(context(ctx), address(data, DATA), text(recipe),
                                                                        text(options), &made, &report);
    return finish(ctx, status, pair, made, report);
}

static SEXP resample(SEXP ctx, SEXP data, SEXP recipe, SEXP options) {
    SEXP pair = begin(DATA);
    limen_data *made = NULL;
    limen_report *report = NULL;
    limen_status status =
        limen_resample(context(ctx), address(data, DATA), text(recipe), text(options), &made, &report);
    return finish(ctx, status, pair, made, report);
}

/* With no model, the data's column is another tool's output. */
static SEXP predict(SEXP ctx, SEXP model, SEXP data, SEXP options) {
    SEXP pair = begin(PREDICTIONS);
    const limen_model *own = Rf_isNull(model) ? NULL : model_of(ctx, model);
    limen_predictions *made = NULL;
    limen_report *report = NULL;
    limen_status status = own ? limen_predict(context(ctx), own, address(data, DATA), text(options), &made, &report)
                              : limen_scores(context(ctx), address(data, DATA), text(options), &made, &report);
    return finish(ctx, status, pair, made, report);
}

static SEXP load(SEXP ctx, SEXP path) {
    SEXP pair = begin(MODEL);
    limen_model *made = NULL;
    limen_status status = limen_model_read(context(ctx), text(path), NULL, &made);
    return with_bytes(finish(ctx, status, pair, made, NULL));
}

static SEXP save(SEXP ctx, SEXP model, SEXP path, SEXP options) {
    settle(ctx, limen_model_save(context(ctx), model_of(ctx, model), text(path), text(options)));
    return R_NilValue;
}

/* As `outputs`, for sparse rows by their `starts`, `columns` and `values`. The `shape` has the width of the rows, and
 * that of the output. */
static SEXP score_raw(SEXP ctx, SEXP model, SEXP starts, SEXP columns, SEXP values, SEXP shape, SEXP type) {
    const limen_model *own = model_of(ctx, model);
    const size_t *widths = sizes_of(shape), rows = (size_t)XLENGTH(starts) - 1, length = rows * widths[1];
    require_rows(columns, (size_t)XLENGTH(values));
    SEXP out = PROTECT(is(type, "class") ? Rf_allocVector(INTSXP, (R_xlen_t)rows)
                                         : Rf_allocMatrix(REALSXP, (int)widths[1], (int)rows));
    settle(ctx, limen_model_score_csr(context(ctx), own, sizes_of(starts), sizes_of(columns), numbers_of(values),
                                      (size_t)XLENGTH(values), rows, widths[0], is(type, "score") ? REAL(out) : NULL,
                                      length, is(type, "prob") ? REAL(out) : NULL, length,
                                      is(type, "class") ? INTEGER(out) : NULL, rows));
    UNPROTECT(1);
    return out;
}

/* Labels counting from 0, or scores or probabilities with a column for each row. */
static SEXP outputs(SEXP ctx, SEXP handle, SEXP type) {
    const limen_predictions *own = address(handle, PREDICTIONS);
    size_t rows = 0, scores = 0, classes = 0;
    settle(ctx, limen_predictions_shape(context(ctx), own, &rows, &scores, &classes));
    size_t width = is(type, "score") ? scores : classes;
    SEXP out = PROTECT(is(type, "class") ? Rf_allocVector(INTSXP, (R_xlen_t)rows)
                                         : Rf_allocMatrix(REALSXP, (int)width, (int)rows));
    settle(ctx, is(type, "class")   ? limen_predictions_labels(context(ctx), own, INTEGER(out), rows)
                : is(type, "score") ? limen_predictions_scores(context(ctx), own, REAL(out), rows * width)
                                    : limen_predictions_probabilities(context(ctx), own, REAL(out), rows * width));
    UNPROTECT(1);
    return out;
}

static limen_status of_several(SEXP ctx, SEXP verb, SEXP named, const char *options, limen_report **out) {
    size_t count = (size_t)XLENGTH(named);
    const limen_predictions **all = (const limen_predictions **)R_alloc(count + 1, sizeof *all);
    for (size_t at = 0; at < count; at++) all[at] = address(VECTOR_ELT(named, (R_xlen_t)at), PREDICTIONS);
    const char **names = texts(Rf_getAttrib(named, R_NamesSymbol));
    return (is(verb, "roc")  ? limen_roc
            : is(verb, "pr") ? limen_pr
                             : limen_compare)(context(ctx), all, names, count, options, out);
}

typedef limen_status on_predictions(limen_context *, const limen_predictions *, const char *, limen_report **);
typedef limen_status on_rows(limen_context *, const limen_model *, const limen_data *, const char *, limen_report **);

static on_predictions *of_predictions(SEXP verb) {
    return is(verb, "show")                      ? limen_predictions_show
           : is(verb, "evaluate")                ? limen_evaluate
           : is(verb, "calibration")             ? limen_calibration
           : is(verb, "gains")                   ? limen_gains
           : is(verb, "benefit")                 ? limen_benefit
           : is(verb, "predictions_html_report") ? limen_predictions_html_report
                                                 : NULL;
}

static on_rows *of_rows(SEXP verb) {
    return is(verb, "explain")       ? limen_explain
           : is(verb, "importance")  ? limen_importance
           : is(verb, "drift")       ? limen_drift
           : is(verb, "html_report") ? limen_html_report
                                     : NULL;
}

/* The verbs that give only a report. For those of a model and its rows or a file, the subject is a list of the two. */
static SEXP ask(SEXP ctx, SEXP verb, SEXP subject, SEXP settings) {
    SEXP handle = PROTECT(new_handle(REPORT));
    limen_context *own = context(ctx);
    const char *options = text(settings);
    limen_report *made = NULL;
    limen_status status = is(verb, "help")        ? limen_help(own, text(subject), &made)
                          : is(verb, "inspect")   ? limen_inspect(own, model_of(ctx, subject), options, &made)
                          : is(verb, "describe")  ? limen_model_describe(own, model_of(ctx, subject), options, &made)
                          : is(verb, "show_data") ? limen_data_show(own, address(subject, DATA), options, &made)
                          : is(verb, "predict_file")
                              ? limen_predict_file(own, model_of(ctx, VECTOR_ELT(subject, 0)),
                                                   text(VECTOR_ELT(subject, 1)), options, &made)
                          : of_predictions(verb)
                              ? of_predictions(verb)(own, address(subject, PREDICTIONS), options, &made)
                          : of_rows(verb) ? of_rows(verb)(own, model_of(ctx, VECTOR_ELT(subject, 0)),
                                                          address(VECTOR_ELT(subject, 1), DATA), options, &made)
                                          : of_several(ctx, verb, subject, options, &made);
    adopt(ctx, status, handle, made);
    SEXP list = read_report(ctx, handle);
    UNPROTECT(1);
    return list;
}

/* The cast goes through the one function type that any other converts to without a warning. */
#define ROUTINE(name, arguments) {#name, (DL_FUNC)(void (*)(void))name, arguments}

attribute_visible void R_init_limen(DllInfo *library) {
    static const R_CallMethodDef routines[] = {
        ROUTINE(new_context, 1),  ROUTINE(release, 1),    ROUTINE(from_matrix, 4), ROUTINE(from_sparse, 7),
        ROUTINE(from_columns, 3), ROUTINE(with_roles, 6), ROUTINE(data_labels, 2), ROUTINE(resampled_rows, 3),
        ROUTINE(with_time, 3),    ROUTINE(score_raw, 7),
        ROUTINE(train, 5),        ROUTINE(validate, 5),   ROUTINE(resample, 4),    ROUTINE(predict, 4),
        ROUTINE(load, 2),         ROUTINE(save, 4),       ROUTINE(outputs, 3),     ROUTINE(ask, 4),
        {NULL, NULL, 0},
    };
    register_lazy_bytes(library);
    R_registerRoutines(library, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
    R_forceSymbols(library, TRUE);
}
