/* Cross-validates a recipe on the credit data, as examples/credit.lim does, and then scores new rows.
 *
 *   cargo build --release
 *   cc bindings/c/credit.c -Iinclude target/release/liblimen.a -lm -lpthread -ldl -o credit
 *   ./credit examples/data/german_credit.csv
 */
#include <limen.h>
#include <stdio.h>
#include <stdlib.h>

static const char recipe[] = "standardize | smote | svm";

/* Prints the call's warnings, or its error. Returns whether it succeeded. */
static int ok(const limen_context *ctx, limen_status status) {
    const char *warning;
    for (size_t i = 0; (warning = limen_context_warning(ctx, i)) != NULL; i++) {
        fprintf(stderr, "warning: %s\n", warning);
    }
    if (status != LIMEN_OK) {
        fprintf(stderr, "error: %s\n", limen_context_error(ctx));
    }
    return status == LIMEN_OK;
}

static int cross_validate(limen_context *ctx, const limen_data *credit) {
    limen_predictions *out_of_fold = NULL;
    limen_report *report = NULL;
    const char *text = NULL;
    double auc = 0;
    int done = ok(ctx, limen_cv(ctx, credit, recipe, NULL, &out_of_fold, &report)) &&
               ok(ctx, limen_report_text(ctx, report, &text)) && ok(ctx, limen_report_number(ctx, report, "auc", &auc));
    if (done) {
        printf("%s\n\nAUC %.17g\n", text, auc);
    }
    limen_report_free(report);
    limen_predictions_free(out_of_fold);
    return done;
}

static int score_held_out_rows(limen_context *ctx, const limen_data *credit) {
    enum { ROWS = 5 };
    limen_data *train = NULL, *test = NULL;
    limen_model *model = NULL;
    limen_predictions *scored = NULL;
    double scores[ROWS];
    int32_t labels[ROWS];
    size_t rows = 0;
    int done = ok(ctx, limen_split(ctx, credit, "test=0.005", &train, &test, NULL)) &&
               ok(ctx, limen_fit(ctx, train, recipe, NULL, &model, NULL)) &&
               ok(ctx, limen_predict(ctx, model, test, NULL, &scored, NULL)) &&
               ok(ctx, limen_predictions_shape(ctx, scored, &rows, NULL, NULL)) &&
               ok(ctx, limen_predictions_scores(ctx, scored, scores, ROWS)) &&
               ok(ctx, limen_predictions_labels(ctx, scored, labels, ROWS));
    for (size_t row = 0; done && row < rows; row++) {
        const char *name = NULL;
        done = ok(ctx, limen_predictions_class(ctx, scored, (size_t)labels[row], &name));
        if (done) {
            printf("held-out loan %zu: %-4s (score %+.3f)\n", row + 1, name, scores[row]);
        }
    }
    limen_predictions_free(scored);
    limen_model_free(model);
    limen_data_free(test);
    limen_data_free(train);
    return done;
}

/* Scores one raw row, as a server would. A level's code differs from model to model, so it is looked up by its text. */
static int score_an_application(limen_context *ctx, const limen_data *credit) {
    enum { FEATURES = 20 };
    /* In the model's order. A column is a category if it has a level here. */
    static const struct {
        const char *column, *level;
        double number;
    } application[FEATURES] = {
        {"checking_status", "<0", 0},
        {"duration", NULL, 6},
        {"credit_history", "critical/other existing credit", 0},
        {"purpose", "radio/tv", 0},
        {"credit_amount", NULL, 1169},
        {"savings_status", "no known savings", 0},
        {"employment", ">=7", 0},
        {"installment_commitment", NULL, 4},
        {"personal_status", "male single", 0},
        {"other_parties", "none", 0},
        {"residence_since", NULL, 4},
        {"property_magnitude", "real estate", 0},
        {"age", NULL, 67},
        {"other_payment_plans", "none", 0},
        {"housing", "own", 0},
        {"existing_credits", NULL, 2},
        {"job", "skilled", 0},
        {"num_dependents", NULL, 1},
        {"own_telephone", "yes", 0},
        {"foreign_worker", "yes", 0},
    };
    limen_model *model = NULL;
    double row[FEATURES], score = 0;
    int done = ok(ctx, limen_fit(ctx, credit, recipe, NULL, &model, NULL));
    for (size_t at = 0; done && at < FEATURES; at++) {
        row[at] = application[at].number;
        if (application[at].level != NULL) {
            done = ok(ctx, limen_model_level_code(ctx, model, application[at].column, application[at].level, &row[at]));
        }
    }
    done = done && ok(ctx, limen_model_score(ctx, model, row, 1, FEATURES, &score, 1, NULL, 0, NULL, 0));
    if (done) {
        printf("application: score %.17g\n", score);
    }
    limen_model_free(model);
    return done;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "examples/data/german_credit.csv";
    limen_context *ctx = limen_context_new();
    limen_data *credit = NULL;
    int done = ok(ctx, limen_data_read(ctx, path, "label=class positive=bad", &credit)) &&
               cross_validate(ctx, credit) && score_held_out_rows(ctx, credit) && score_an_application(ctx, credit);
    limen_data_free(credit);
    limen_context_free(ctx);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
