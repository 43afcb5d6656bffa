/* agree TABLE RECIPE OUT [MODEL...]: fits and saves, then prints the scores of its own model and of the others. */
#include <limen.h>
#include <stdio.h>
#include <stdlib.h>

static limen_context *ctx;

static void check(limen_status status) {
    if (status == LIMEN_OK) return;
    fprintf(stderr, "%s\n", limen_context_error(ctx));
    exit(EXIT_FAILURE);
}

static void print_and_free(limen_model *model, const limen_data *data) {
    limen_predictions *scored;
    size_t rows;
    check(limen_predict(ctx, model, data, NULL, &scored, NULL));
    check(limen_predictions_shape(ctx, scored, &rows, NULL, NULL));
    double *scores = malloc(rows * sizeof *scores);
    check(limen_predictions_scores(ctx, scored, scores, rows));
    for (size_t row = 0; row < rows; row++) printf("%.17g\n", scores[row]);
    free(scores);
    limen_predictions_free(scored);
    limen_model_free(model);
}

int main(int argc, char **argv) {
    limen_data *data;
    limen_model *model;
    ctx = limen_context_new();
    check(limen_data_read(ctx, argv[1], NULL, &data));
    check(limen_fit(ctx, data, argv[2], NULL, &model, NULL));
    check(limen_model_save(ctx, model, argv[3], NULL));
    print_and_free(model, data);
    for (int at = 4; at < argc; at++) {
        check(limen_model_read(ctx, argv[at], NULL, &model));
        print_and_free(model, data);
    }
    limen_data_free(data);
    limen_context_free(ctx);
}
