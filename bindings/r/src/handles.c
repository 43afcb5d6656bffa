/* External pointers, contexts, conditions and interrupts. */
#include "glue.h"

#include <R_ext/Utils.h>
#include <setjmp.h>

static const char *const tags[] = {"limen_context", "limen_data", "limen_model", "limen_predictions", "limen_report"};

int is_handle(SEXP handle, kind of) {
    return TYPEOF(handle) == EXTPTRSXP && R_ExternalPtrTag(handle) == Rf_install(tags[of]);
}

void finalize(SEXP handle) {
    void *object = R_ExternalPtrAddr(handle);
    R_ClearExternalPtr(handle);
    if (is_handle(handle, CONTEXT)) limen_context_free(object);
    if (is_handle(handle, DATA)) limen_data_free(object);
    if (is_handle(handle, MODEL)) limen_model_free(object);
    if (is_handle(handle, PREDICTIONS)) limen_predictions_free(object);
    if (is_handle(handle, REPORT)) limen_report_free(object);
}

/* R does not know how large the object is, so it would be slow to collect it. */
SEXP release(SEXP handle) {
    if (TYPEOF(handle) == EXTPTRSXP) finalize(handle);
    return R_NilValue;
}

SEXP new_handle(kind of) {
    SEXP handle = PROTECT(R_MakeExternalPtr(NULL, Rf_install(tags[of]), R_NilValue));
    R_RegisterCFinalizer(handle, finalize);
    UNPROTECT(1);
    return handle;
}

/* Calls the package's function `signal`. */
static void signal_in_r(limen_status status, SEXP messages) {
    PROTECT(messages);
    SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("limen"))));
    SEXP code = PROTECT(Rf_ScalarInteger(status));
    Rf_eval(PROTECT(Rf_lang3(Rf_install("signal"), code, messages)), package);
    UNPROTECT(5);
}

void fail(limen_status status, const char *message) {
    signal_in_r(status, Rf_ScalarString(Rf_mkCharCE(message, CE_UTF8)));
}

void *address(SEXP handle, kind of) {
    if (!is_handle(handle, of)) fail(LIMEN_ERROR_ARGUMENT, "this object was not made by limen, or has been altered");
    if (R_ExternalPtrAddr(handle) == NULL) {
        fail(LIMEN_ERROR_ARGUMENT, "these predictions were made in another R process, and only their metrics remain; "
                                   "make them again");
    }
    return R_ExternalPtrAddr(handle);
}

limen_context *context(SEXP handle) { return address(handle, CONTEXT); }

/* R_CheckUserInterrupt would jump over Rust's frames. So the jump is stopped in the callback, and `settle` resumes it.
 * A context's pointer keeps a pair: the jump's token, and whether there is a jump to resume. */
static SEXP check_interrupt(void *unused) {
    (void)unused;
    R_CheckUserInterrupt();
    return R_NilValue;
}

static void stop_jump(void *landing, Rboolean is_jumping) {
    if (is_jumping) longjmp(*(jmp_buf *)landing, 1);
}

static int *is_interrupted(SEXP pair) { return LOGICAL(CDR(pair)); }

static int poll(double done, void *pair) {
    jmp_buf landing;
    (void)done;
    if (*is_interrupted(pair)) return 1;
    if (setjmp(landing)) return *is_interrupted(pair) = 1;
    R_UnwindProtect(check_interrupt, NULL, stop_jump, &landing, CAR(pair));
    return 0;
}

SEXP new_context(SEXP settings) {
    SEXP ctx = PROTECT(new_handle(CONTEXT)), token = PROTECT(R_MakeUnwindCont());
    SEXP pair = Rf_cons(token, PROTECT(Rf_allocVector(LGLSXP, 1)));
    R_SetExternalPtrProtected(ctx, pair);
    *is_interrupted(pair) = 0;
    R_SetExternalPtrAddr(ctx, limen_context_new());
    settle(ctx, limen_context_set_progress(context(ctx), poll, pair));
    settle(ctx, limen_set(context(ctx), text(settings), NULL));
    UNPROTECT(3);
    return ctx;
}

void settle(SEXP ctx, limen_status status) {
    SEXP pair = R_ExternalPtrProtected(ctx);
    const limen_context *own = context(ctx);
    size_t count = 0;
    if (*is_interrupted(pair)) {
        *is_interrupted(pair) = 0;
        R_ContinueUnwind(CAR(pair));
    }
    if (status != LIMEN_OK) fail(status, limen_context_error(own));
    while (limen_context_warning(own, count)) count++;
    if (count == 0) return;
    SEXP warnings = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (size_t at = 0; at < count; at++) {
        SET_STRING_ELT(warnings, (R_xlen_t)at, Rf_mkCharCE(limen_context_warning(own, at), CE_UTF8));
    }
    signal_in_r(LIMEN_OK, warnings);
    UNPROTECT(1);
}

void adopt(SEXP ctx, limen_status status, SEXP handle, void *made) {
    R_SetExternalPtrAddr(handle, made);
    settle(ctx, status);
}

/* The R side has made every string UTF-8. */
const char *text(SEXP string) {
    if (!Rf_isString(string) || XLENGTH(string) != 1) fail(LIMEN_ERROR_ARGUMENT, "expected a single string");
    return CHAR(STRING_ELT(string, 0));
}

/* NULL for NULL. NA is empty, which limen reads as missing. */
const char **texts(SEXP strings) {
    if (Rf_isNull(strings)) return NULL;
    const char **all = (const char **)R_alloc((size_t)XLENGTH(strings) + 1, sizeof *all);
    for (R_xlen_t at = 0; at < XLENGTH(strings); at++) {
        all[at] = STRING_ELT(strings, at) == NA_STRING ? "" : CHAR(STRING_ELT(strings, at));
    }
    return all;
}
