/* Models that outlive their process. R serializes an external pointer without its address, but with what it protects,
 * which here is the bytes of the model's file. They are a lazy vector, so only a model that is serialized pays for
 * them. */
#include "glue.h"

#include <R_ext/Altrep.h>
#include <string.h>

static R_altrep_class_t lazy_bytes;

/* The lazy vector's first datum is the model, and its second the bytes once they are made. */
static SEXP force(SEXP bytes) {
    if (Rf_isNull(R_altrep_data2(bytes))) {
        SEXP ctx = PROTECT(new_context(PROTECT(Rf_mkString(""))));
        const uint8_t *start = NULL;
        size_t length = 0;
        settle(ctx, limen_model_to_bytes(context(ctx), address(R_altrep_data1(bytes), MODEL), &start, &length));
        R_set_altrep_data2(bytes, Rf_allocVector(RAWSXP, (R_xlen_t)length));
        memcpy(RAW(R_altrep_data2(bytes)), start, length);
        release(ctx);
        UNPROTECT(2);
    }
    return R_altrep_data2(bytes);
}

static R_xlen_t length_of(SEXP bytes) { return XLENGTH(force(bytes)); }

static void *start_of(SEXP bytes, Rboolean is_for_writing) {
    (void)is_for_writing;
    return RAW(force(bytes));
}

void register_lazy_bytes(DllInfo *library) {
    lazy_bytes = R_make_altraw_class("limen_bytes", "limen", library);
    R_set_altrep_Length_method(lazy_bytes, length_of);
    R_set_altvec_Dataptr_method(lazy_bytes, start_of);
}

void keep_bytes(SEXP model) { R_SetExternalPtrProtected(model, R_new_altrep(lazy_bytes, model, R_NilValue)); }

const limen_model *model_of(SEXP ctx, SEXP handle) {
    if (is_handle(handle, MODEL) && !R_ExternalPtrAddr(handle) && TYPEOF(R_ExternalPtrProtected(handle)) == RAWSXP) {
        SEXP bytes = R_ExternalPtrProtected(handle);
        limen_model *model = NULL;
        R_RegisterCFinalizer(handle, finalize);
        limen_status status = limen_model_from_bytes(context(ctx), RAW(bytes), (size_t)XLENGTH(bytes), &model);
        adopt(ctx, status, handle, model);
    }
    return address(handle, MODEL);
}
