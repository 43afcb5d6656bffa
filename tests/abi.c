/* The C ABI as a host uses and misuses it. Run by c_abi.rs in an empty folder; silent if all is well. */
#define _POSIX_C_SOURCE 200809L
#include <limen.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

static limen_context *ctx;

static void check(int holds, int line) {
    if (!holds) {
        fprintf(stderr, "line %d fails; the last error is \"%s\"\n", line, limen_context_error(ctx));
        exit(EXIT_FAILURE);
    }
}

#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == LIMEN_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(limen_context_error(ctx), words) != NULL)

/* One informative column and one constant one; the boundary is at x = 3. */
static const double by_row[] = {0, 7, 1, 7, 2, 7, 4, 7, 5, 7};
static const float by_column[] = {0, 1, 2, 4, 5, 7, 7, 7, 7, 7};
static const double classes[] = {0, 0, 0, 1, 1};
static const char *const names[] = {"x", "flat"};
static const char line_recipe[] = "svm(kernel=linear, c=inf)";

static void check_line_scores(const limen_model *model, const limen_data *data) {
    limen_predictions *scored = NULL;
    double scores[5];
    int32_t labels[5];
    OK(limen_predict(ctx, model, data, NULL, &scored, NULL));
    OK(limen_predictions_scores(ctx, scored, scores, 5));
    OK(limen_predictions_labels(ctx, scored, labels, 5));
    for (int row = 0; row < 5; row++) {
        CHECK(fabs(scores[row] - (by_row[2 * row] - 3)) < 1e-3 && labels[row] == classes[row]);
    }
    limen_predictions_free(scored);
}

static void matrices_in_any_layout(const limen_model *model) {
    static const char *const swapped_names[] = {"flat", "x"};
    static const double swapped[] = {7, 0, 7, 1, 7, 2, 7, 4, 7, 5};
    limen_data *nameless = NULL, *reordered = NULL;
    double values[10];
    OK(limen_data_from_f32(ctx, by_column, 10, 5, 2, 1, 5, NULL, NULL, NULL, &nameless));
    OK(limen_data_values(ctx, nameless, values, 10));
    CHECK(memcmp(values, by_row, sizeof values) == 0);
    check_line_scores(model, nameless);
    OK(limen_data_from_f64(ctx, swapped, 10, 5, 2, 2, 1, swapped_names, NULL, NULL, &reordered));
    check_line_scores(model, reordered);
    limen_data_free(nameless);
    limen_data_free(reordered);
}

static void sparse_matrices(const limen_model *model) {
    static const size_t row_starts[] = {0, 1, 3, 5, 7, 9}, columns[] = {1, 0, 1, 0, 1, 0, 1, 0, 1};
    static const size_t column_starts[] = {0, 4, 9}, rows[] = {1, 2, 3, 4, 0, 1, 2, 3, 4};
    static const double column_values[] = {1, 2, 4, 5, 7, 7, 7, 7, 7};
    limen_data *csr = NULL, *csc = NULL;
    size_t count = 0, found_rows[9], found_columns[9];
    double values[9];
    OK(limen_data_from_csr(ctx, row_starts, columns, by_row + 1, 9, 5, 2, NULL, classes, NULL, &csr));
    OK(limen_data_from_csc(ctx, column_starts, rows, column_values, 9, 5, 2, names, NULL, NULL, &csc));
    check_line_scores(model, csr);
    check_line_scores(model, csc);
    OK(limen_data_entry_count(ctx, csc, &count));
    OK(limen_data_entries(ctx, csc, found_rows, found_columns, values, 9));
    CHECK(count == 9 && found_rows[8] == 4 && memcmp(found_columns, columns, sizeof columns) == 0);
    CHECK(memcmp(values, by_row + 1, sizeof values) == 0);
    FAILS(limen_data_entries(ctx, csc, found_rows, found_columns, values, 8), LIMEN_ERROR_ARGUMENT, "room for 8");
    FAILS(limen_data_from_csr(ctx, row_starts, rows, values, 9, 5, 2, NULL, NULL, NULL, &csr), LIMEN_ERROR_ARGUMENT,
          "indices[1]");
    FAILS(limen_data_from_csc(ctx, NULL, rows, values, 9, 5, 2, NULL, NULL, NULL, &csc), LIMEN_ERROR_ARGUMENT, "NULL");
    OK(limen_model_score_csr(ctx, model, row_starts, columns, by_row + 1, 9, 5, 2, values, 5, NULL, 0, NULL, 0));
    CHECK(fabs(values[0] + 3) < 1e-3 && fabs(values[4] - 2) < 1e-3);
    FAILS(limen_model_score_csr(ctx, model, row_starts, rows, by_row + 1, 9, 5, 2, values, 5, NULL, 0, NULL, 0),
          LIMEN_ERROR_ARGUMENT, "indices[1]");
    limen_data_free(csr);
    limen_data_free(csc);
}

static void probabilities(const limen_model *without, const limen_data *data) {
    limen_model *with = NULL;
    limen_predictions *scored = NULL;
    double p[10];
    OK(limen_predict(ctx, without, data, NULL, &scored, NULL));
    FAILS(limen_predictions_probabilities(ctx, scored, p, 10), LIMEN_ERROR_ARGUMENT, "probabilities");
    limen_predictions_free(scored);
    OK(limen_fit(ctx, data, "logistic", NULL, &with, NULL));
    OK(limen_predict(ctx, with, data, NULL, &scored, NULL));
    OK(limen_predictions_probabilities(ctx, scored, p, 10));
    /* With a free bias, they add up to the number of positive rows. */
    CHECK(fabs(p[1] + p[3] + p[5] + p[7] + p[9] - 2) < 1e-3 && fabs(p[0] + p[1] - 1) < 1e-12);
    limen_predictions_free(scored);
    limen_model_free(with);
}

static void reports(const limen_model *model) {
    limen_report *report = NULL;
    const char *text = NULL, *json = NULL;
    double number = 0, alphas[2];
    size_t rows = 0;
    OK(limen_inspect(ctx, model, NULL, &report));
    OK(limen_report_number(ctx, report, "margin", &number));
    CHECK(fabs(number - 2) < 1e-3);
    OK(limen_report_string(ctx, report, "recipe", &text));
    OK(limen_report_json(ctx, report, &json));
    CHECK(strcmp(text, line_recipe) == 0 && strstr(json, "\"converged\":true") != NULL);
    OK(limen_report_rows(ctx, report, "support", &rows));
    OK(limen_report_column(ctx, report, "support", "alpha", alphas, 2));
    CHECK(rows == 2 && fabs(alphas[1] - 0.5) < 1e-3);
    const char *features[2];
    limen_kind kind;
    OK(limen_report_strings(ctx, report, "weights", "feature", features, 2));
    CHECK(strcmp(features[1], "flat") == 0);
    OK(limen_report_entry(ctx, report, NULL, 0, &text, &kind));
    CHECK(strcmp(text, "recipe") == 0 && kind == LIMEN_TEXT);
    OK(limen_report_entry(ctx, report, "weights", 1, &text, &kind));
    CHECK(strcmp(text, "weight") == 0 && kind == LIMEN_NUMBER);
    OK(limen_report_entry(ctx, report, "weights", 3, &text, &kind));
    CHECK(text == NULL);

    FAILS(limen_report_number(ctx, report, "margn", &number), LIMEN_ERROR_ARGUMENT, "did you mean `margin`");
    FAILS(limen_report_number(ctx, report, "recipe", &number), LIMEN_ERROR_ARGUMENT, "text");
    FAILS(limen_report_column(ctx, report, "support", "alpha", alphas, 1), LIMEN_ERROR_ARGUMENT, "room for 1");
    FAILS(limen_report_strings(ctx, report, "weights", "weight", features, 2), LIMEN_ERROR_ARGUMENT, "not text");
    limen_report_free(report);
}

static void sampled_rows_are_traced_and_never_validated_on(const limen_data *data) {
    limen_data *more = NULL;
    limen_predictions *scored = NULL;
    limen_report *report = NULL;
    int32_t labels[6];
    size_t rows = 0;
    double tp = 0;
    OK(limen_resample(ctx, data, "smote(k=1)", NULL, &more, NULL));
    OK(limen_data_shape(ctx, more, &rows, NULL));
    OK(limen_data_labels(ctx, more, labels, 6));
    CHECK(rows == 6 && labels[5] == 1);
    int64_t sources[6], neighbors[6];
    OK(limen_data_origins(ctx, more, sources, neighbors, 6));
    CHECK(sources[2] == 2 && neighbors[2] == -1 && sources[5] != neighbors[5]);
    CHECK(neighbors[5] >= 0 && labels[sources[5]] == 1 && labels[neighbors[5]] == 1);
    CHECK(limen_data_origins(ctx, more, sources, neighbors, 5) != LIMEN_OK);
    CHECK(limen_data_origins(ctx, data, sources, neighbors, 6) != LIMEN_OK);
    CHECK(limen_cv(ctx, more, line_recipe, "folds=3", &scored, NULL) == LIMEN_ERROR_DATA);
    limen_model *model = NULL;
    OK(limen_fit(ctx, more, line_recipe, NULL, &model, NULL));
    OK(limen_predict(ctx, model, more, NULL, &scored, NULL));
    limen_model_free(model);
    OK(limen_evaluate(ctx, scored, NULL, &report));
    CHECK(strstr(limen_context_warning(ctx, 0), "`resample`") != NULL);
    CHECK(strstr(limen_context_warning(ctx, 1), "training rows") != NULL && limen_context_warning(ctx, 9) == NULL);
    OK(limen_report_number(ctx, report, "tp", &tp));
    CHECK(tp == 3);
    limen_report_free(report);
    limen_predictions_free(scored);
    limen_data_free(more);
}

static double number(limen_report *report, const char *name) {
    double value;
    OK(limen_report_number(ctx, report, name, &value));
    limen_report_free(report);
    return value;
}

static void other_tools_output_is_evaluated(const limen_data *data) {
    static const double risks[] = {0.1, 0.6, 0.3, 0.5, 0.9}, guesses[] = {0, 0, 1, 1, 1}, heavy[] = {1, 2, 1, 1, 1};
    static const double with_missing[] = {0.1, NAN, 0.3, 0.5, 0.9};
    static const char *const titles[] = {"risks", "guesses", "x"};
    limen_predictions *made[3] = {NULL}, *weighted = NULL, *never = NULL;
    limen_report *report = NULL;
    const char *best;
    OK(limen_predictions_from_scores(ctx, risks, classes, NULL, 5, "threshold=0.7", &made[0]));
    OK(limen_predictions_from_labels(ctx, guesses, classes, NULL, 5, NULL, &made[1]));
    OK(limen_scores(ctx, data, "column=x threshold=3", &made[2], NULL));
    OK(limen_predictions_from_scores(ctx, risks, classes, heavy, 5, NULL, &weighted));
    const limen_predictions *all[] = {made[0], made[1], made[2], NULL};

    OK(limen_evaluate(ctx, weighted, NULL, &report));
    CHECK(number(report, "auc") == 0.75);
    OK(limen_roc(ctx, all, titles, 2, "fn_cost=9 plot='roc.svg'", &report));
    OK(limen_report_string(ctx, report, "best", &best));
    CHECK(strcmp(best, "risks") == 0 && access("roc.svg", R_OK) == 0);
    CHECK(fabs(number(report, "best_loss") - 0.2) < 1e-12);
    OK(limen_pr(ctx, all, NULL, 3, "fn_cost=9", &report));
    OK(limen_report_string(ctx, report, "best", &best));
    CHECK(strcmp(best, "3") == 0 && number(report, "best_loss") == 0);
    OK(limen_compare(ctx, all + 1, NULL, 2, NULL, &report));
    CHECK(number(report, "only_first_wrong") == 1);

    FAILS(limen_compare(ctx, all, NULL, 4, NULL, &report), LIMEN_ERROR_ARGUMENT, "`predictions[3]` is NULL");
    FAILS(limen_roc(ctx, all, NULL, 0, NULL, &report), LIMEN_ERROR_ARGUMENT, "no predictions");
    FAILS(limen_predictions_from_scores(ctx, with_missing, classes, NULL, 5, NULL, &never), LIMEN_ERROR_DATA, "row 2");
    FAILS(limen_predictions_from_labels(ctx, guesses, NULL, NULL, 5, NULL, &never), LIMEN_ERROR_ARGUMENT, "truth");
    CHECK(never == NULL);
    limen_predictions_free(weighted);
    for (int at = 0; at < 3; at++) {
        limen_predictions_free(made[at]);
    }
}

static void searches_rounds_and_plots(const limen_data *data) {
    limen_model *tuned = NULL;
    limen_predictions *scored = NULL;
    limen_report *report = NULL;
    OK(limen_tune(ctx, data, "svm(kernel=linear, c=try(1e-6, 100))", "folds=2 metric=accuracy", &tuned, &report));
    CHECK(number(report, "best_score") == 1);
    check_line_scores(tuned, data);
    OK(limen_bootstrap(ctx, data, line_recipe, "rounds=20", &scored, &report));
    CHECK(number(report, "error_632") < 0.1);
    OK(limen_plot(ctx, tuned, data, "out='regions.svg'"));
    OK(limen_data_plot(ctx, &data, NULL, 1, "x=flat out='rows.svg'"));
    CHECK(access("regions.svg", R_OK) == 0 && access("rows.svg", R_OK) == 0);
    limen_predictions_free(scored);
    limen_model_free(tuned);
}

static void judging_and_explaining(const limen_model *model, const limen_data *data) {
    static const double risks[] = {0.1, 0.2, 0.6, 0.5, 0.9};
    limen_predictions *scored = NULL;
    limen_report *report = NULL;
    OK(limen_predictions_from_scores(ctx, risks, classes, NULL, 5, NULL, &scored));
    OK(limen_calibration(ctx, scored, "bins=2", &report));
    CHECK(fabs(number(report, "mean_probability") - 0.46) < 1e-12);
    OK(limen_gains(ctx, scored, NULL, &report));
    CHECK(fabs(number(report, "gini") - 2.0 / 3) < 1e-12);
    OK(limen_benefit(ctx, scored, "at=[0.5]", &report));
    CHECK(number(report, "prevalence") == 0.4);
    OK(limen_explain(ctx, model, data, "row=5", &report));
    CHECK(fabs(number(report, "base") + 0.6) < 1e-3);
    OK(limen_importance(ctx, model, data, NULL, &report));
    CHECK(number(report, "auc") == 1);
    OK(limen_drift(ctx, model, data, NULL, &report));
    CHECK(number(report, "score_psi") < 1e-9);
    OK(limen_predictions_plot(ctx, scored, "out='scores.svg'", &report));
    limen_report_free(report);
    OK(limen_html_report(ctx, model, data, "out='model.html'", &report));
    limen_report_free(report);
    OK(limen_predictions_html_report(ctx, scored, "out='scores.html'", &report));
    limen_report_free(report);
    CHECK(access("scores.svg", R_OK) == 0 && access("model.html", R_OK) == 0 && access("scores.html", R_OK) == 0);
    FAILS(limen_explain(ctx, model, data, "row=6", &report), LIMEN_ERROR_ARGUMENT, "5 rows");
    FAILS(limen_drift(ctx, NULL, data, NULL, &report), LIMEN_ERROR_ARGUMENT, "`model` is NULL");
    limen_predictions_free(scored);
}

static void dates_strings_times_and_conditions(void) {
    static const double days[] = {0, 86400, 2 * 86400, 3 * 86400, 4 * 86400, 5 * 86400}, late[] = {0, 1, 0, 1, 0, 1};
    static const int32_t codes[] = {0, 1, 0, 1, 2, 1}, types[] = {LIMEN_COLUMN_DATES, LIMEN_COLUMN_STRINGS};
    static const int32_t unknown_types[] = {0, 9};
    static const char *const amounts[] = {"$900", "$1,200.50", "N/A"}, *const titles[] = {"applied", "amount"};
    const limen_column columns[] = {{days, NULL, NULL, 0}, {NULL, codes, amounts, 3}}, labels = {late, NULL, NULL, 0};
    limen_data *features = NULL, *timed = NULL, *data = NULL, *some = NULL, *train = NULL, *test = NULL, *never = NULL;
    limen_model *model = NULL;
    limen_report *report = NULL;
    double values[2];
    OK(limen_data_from_typed_columns(ctx, columns, types, titles, 2, 6, NULL, &features));
    OK(limen_data_with_time(ctx, features, &columns[0], LIMEN_COLUMN_DATES, 6, &timed));
    OK(limen_data_with_roles(ctx, timed, &labels, NULL, NULL, NULL, 6, NULL, &data));
    OK(limen_filter(ctx, data, "applied > 1970-01-02 and amount > 1000", NULL, &some, &report));
    CHECK(number(report, "rows") == 2);
    OK(limen_data_values(ctx, some, values, 2));
    CHECK(values[0] == 1200.5 && values[1] == 1200.5);
    OK(limen_split(ctx, data, "at=1970-01-05", &train, &test, &report));
    CHECK(number(report, "train_rows") == 4);
    OK(limen_fit(ctx, data, NULL, NULL, &model, &report));
    CHECK(number(report, "members") >= 1);
    limen_model_free(model);
    FAILS(limen_filter(ctx, data, "amont > 1", NULL, &never, NULL), LIMEN_ERROR_ARGUMENT, "`amount`");
    FAILS(limen_data_from_typed_columns(ctx, columns, unknown_types, titles, 2, 6, NULL, &never), LIMEN_ERROR_ARGUMENT, "9");
    CHECK(never == NULL);
    limen_data *const made[] = {features, timed, data, some, train, test};
    for (int at = 0; at < 6; at++) limen_data_free(made[at]);
}

static void columns_roles_and_raw_rows(void) {
    static const double sizes[] = {1, 2, NAN, 8, 9, 7}, weights[] = {1, 1, 1, 2, 2, 0};
    static const int32_t colours[] = {2, 2, 0, 0, -1, 0}, kinds[] = {1, 1, 1, 0, 0, -1};
    static const int32_t bad_codes[] = {0, 0, 0, 0, 0, 3};
    static const char *const colour_names[] = {"red", "unused", "blue"}, *const kind_names[] = {"fraud", "ok"};
    static const char *const titles[] = {"label", "colour"};
    limen_column columns[] = {{sizes, NULL, NULL, 0}, {NULL, colours, colour_names, 3}};
    const limen_column labels = {NULL, kinds, kind_names, 2};
    limen_data *features = NULL, *data = NULL, *never = NULL;
    limen_model *model = NULL;
    limen_predictions *scored = NULL;
    limen_report *report = NULL;
    const char *levels[2];
    double batch[6], copied[6], scores[2] = {7, 7}, probabilities[4];
    int32_t found[2];
    OK(limen_data_from_columns(ctx, columns, titles, 2, 6, NULL, &features));
    OK(limen_data_with_roles(ctx, features, &labels, weights, NULL, NULL, 6, "positive=fraud", &data));
    OK(limen_data_weights(ctx, data, copied, 6));
    CHECK(memcmp(copied, weights, sizeof weights) == 0);
    OK(limen_fit(ctx, data, "impute | logistic", NULL, &model, NULL));
    OK(limen_model_describe(ctx, model, NULL, &report));
    OK(limen_report_strings(ctx, report, "levels", "level", levels, 2));
    CHECK(strcmp(levels[0], "blue") == 0 && strcmp(levels[1], "red") == 0 && number(report, "features") == 2);

    double code = 7;
    FAILS(limen_model_level_code(ctx, model, "color", "red", &code), LIMEN_ERROR_ARGUMENT, "did you mean `colour`");
    FAILS(limen_model_level_code(ctx, model, "colour", NULL, &code), LIMEN_ERROR_ARGUMENT, "`level` is NULL");
    FAILS(limen_model_level_code(ctx, model, "colour", "red", NULL), LIMEN_ERROR_ARGUMENT, "`out` is NULL");
    CHECK(code == 7);
    OK(limen_model_level_code(ctx, model, "colour", "red", &code));
    CHECK(code == 1 && limen_context_warning(ctx, 0) == NULL);
    OK(limen_model_level_code(ctx, model, "colour", "unused", &code));
    CHECK(code == -1 && strstr(limen_context_warning(ctx, 0), "never saw `unused`") != NULL);

    const double raw[] = {1, 0, 9, NAN}, bad[] = {1, 0, 9, 2};
    FAILS(limen_model_score(ctx, model, bad, 2, 2, scores, 2, NULL, 0, NULL, 0), LIMEN_ERROR_DATA, "row 2");
    FAILS(limen_model_score(ctx, model, raw, 2, 2, scores, 2, NULL, 0, found, 1), LIMEN_ERROR_ARGUMENT, "`labels`");
    FAILS(limen_model_score(ctx, model, raw, 1, 4, scores, 2, NULL, 0, NULL, 0), LIMEN_ERROR_ARGUMENT, "needs 2");
    CHECK(scores[0] == 7);
    OK(limen_model_score(ctx, model, raw, 2, 2, scores, 2, probabilities, 4, found, 2));
    OK(limen_predict(ctx, model, features, NULL, &scored, NULL));
    OK(limen_predictions_scores(ctx, scored, batch, 6));
    CHECK(scores[0] == batch[0] && scores[1] == batch[4] && found[0] == 1 && found[1] == 0 && probabilities[2] > 0.5);

    FAILS(limen_data_with_roles(ctx, features, &labels, NULL, NULL, NULL, 5, NULL, &never), LIMEN_ERROR_ARGUMENT, "6 rows");
    columns[1].codes = bad_codes;
    FAILS(limen_data_from_columns(ctx, columns, NULL, 2, 6, NULL, &never), LIMEN_ERROR_ARGUMENT, "the code 3");
    OK(limen_help(ctx, "smote", &report));
    limen_report_free(report);
    limen_predictions_free(scored);
    limen_model_free(model);
    limen_data_free(data);
    limen_data_free(features);
}

#ifndef _WIN32
static void a_pipe_with_no_reader_is_an_error_and_no_signal(const limen_data *data) {
    int ends[2], out = dup(STDOUT_FILENO);
    sigset_t blocked;
    signal(SIGPIPE, SIG_DFL);
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0 && close(ends[1]) == 0);
    FAILS(limen_data_save(ctx, data, "/dev/stdout", NULL), LIMEN_ERROR_IO, "Broken pipe");
    CHECK(dup2(out, STDOUT_FILENO) >= 0 && close(out) == 0);
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGPIPE));
}

static void a_forked_child_starts_its_own_threads(const limen_data *data) {
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        limen_model *model = NULL;
        alarm(300);
        limen_status fitted = limen_fit(ctx, data, "svm", NULL, &model, NULL);
        limen_model_free(model);
        _exit(fitted);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}
#endif

static void files_and_bytes(const limen_model *model, const limen_data *data) {
    limen_model *from_file = NULL, *from_bytes = NULL;
    limen_data *reread = NULL;
    size_t size = 0;
    OK(limen_model_save(ctx, model, "line.limen", NULL));
    OK(limen_data_save(ctx, data, "line.csv", NULL));
    OK(limen_model_read(ctx, "line.limen", NULL, &from_file));
    OK(limen_data_read(ctx, "line.csv", NULL, &reread));
    check_line_scores(from_file, reread);
    FAILS(limen_model_read(ctx, "line.csv", NULL, &from_bytes), LIMEN_ERROR_MODEL_FILE, "line.csv");
    FAILS(limen_data_read(ctx, "absent.csv", NULL, &reread), LIMEN_ERROR_IO, "absent.csv");

    limen_model *imported = NULL;
    limen_report *report = NULL;
    OK(limen_model_save(ctx, model, "línea recta.model", "format=libsvm"));
    OK(limen_model_read(ctx, "línea recta.model", NULL, &imported));
    limen_model_free(imported);
    OK(limen_predict_file(ctx, model, "line.csv", "out='línea recta.csv'", &report));
    CHECK(number(report, "rows") == 5);
    FAILS(limen_predict_file(ctx, model, "line.csv", NULL, &report), LIMEN_ERROR_ARGUMENT, "out=");

    const uint8_t *lent;
    OK(limen_model_to_bytes(ctx, model, &lent, &size));
    uint8_t *bytes = memcpy(malloc(size), lent, size);
    FAILS(limen_model_from_bytes(ctx, bytes, size - 1, &from_bytes), LIMEN_ERROR_MODEL_FILE, "damaged");
    OK(limen_model_from_bytes(ctx, bytes, size, &from_bytes));
    free(bytes);
    check_line_scores(from_bytes, data);
    limen_model_free(from_file);
    limen_model_free(from_bytes);
    limen_data_free(reread);
}

static void mistakes_are_named_and_write_nothing(const limen_model *model, const limen_data *data) {
    static const double one_class[] = {1, 1, 1, 1, 1}, with_missing[] = {0, 1, NAN, 4, 5}, infinite[] = {INFINITY};
    static const char *const one_name[] = {"x", NULL};
    limen_model *no_model = NULL;
    limen_data *no_data = NULL, *odd = NULL;
    limen_predictions *no_scores = NULL;
    limen_report *no_report = NULL;
    CHECK(limen_fit(NULL, data, "svm", NULL, &no_model, NULL) == LIMEN_ERROR_ARGUMENT);
    CHECK(strstr(limen_context_error(NULL), "NULL") != NULL && limen_context_warning(NULL, 0) == NULL);
    FAILS(limen_fit(ctx, NULL, "svm", NULL, &no_model, &no_report), LIMEN_ERROR_ARGUMENT, "`data` is NULL");
    FAILS(limen_resample(ctx, data, NULL, NULL, &no_data, &no_report), LIMEN_ERROR_ARGUMENT, "`recipe` is NULL");
    FAILS(limen_fit(ctx, data, "svm", NULL, NULL, &no_report), LIMEN_ERROR_ARGUMENT, "`out` is NULL");
    FAILS(limen_inspect(ctx, model, NULL, NULL), LIMEN_ERROR_ARGUMENT, "`out` is NULL");
    FAILS(limen_predict(ctx, NULL, data, NULL, &no_scores, NULL), LIMEN_ERROR_ARGUMENT, "`model` is NULL");
    FAILS(limen_evaluate(ctx, NULL, NULL, &no_report), LIMEN_ERROR_ARGUMENT, "`predictions` is NULL");
    FAILS(limen_split(ctx, data, NULL, &no_data, NULL, NULL), LIMEN_ERROR_ARGUMENT, "`test` is NULL");
    FAILS(limen_fit(ctx, data, "sv\xff", NULL, &no_model, NULL), LIMEN_ERROR_ARGUMENT, "UTF-8");
    FAILS(limen_fit(ctx, data, "svm(kernal=rbf)", NULL, &no_model, NULL), LIMEN_ERROR_ARGUMENT, "`kernel`?");
    FAILS(limen_fit(ctx, data, "smote(ratio=1e12) | svm", NULL, &no_model, NULL), LIMEN_ERROR_LIMIT, "ratio");
    FAILS(limen_set(ctx, "threads=0", NULL), LIMEN_ERROR_ARGUMENT, "threads");

    FAILS(limen_data_from_f64(ctx, NULL, 10, 5, 2, 2, 1, NULL, NULL, NULL, &no_data), LIMEN_ERROR_ARGUMENT, "NULL");
    FAILS(limen_data_from_f64(ctx, by_row, 9, 5, 2, 2, 1, NULL, NULL, NULL, &no_data), LIMEN_ERROR_ARGUMENT, "fit");
    FAILS(limen_data_from_f64(ctx, by_row, 10, 5, 2, SIZE_MAX, 1, NULL, NULL, NULL, &no_data), LIMEN_ERROR_ARGUMENT,
          "strides");
    FAILS(limen_data_from_f64(ctx, by_row, 10, (size_t)1 << 50, 1, 0, 0, NULL, NULL, NULL, &no_data),
          LIMEN_ERROR_LIMIT, "memory");
    FAILS(limen_data_from_f64(ctx, by_row, 10, 5, 2, 2, 1, one_name, NULL, NULL, &no_data), LIMEN_ERROR_ARGUMENT,
          "names[1]");
    FAILS(limen_data_from_f64(ctx, infinite, 1, 1, 1, 1, 1, NULL, NULL, NULL, &no_data), LIMEN_ERROR_DATA, "infinite");

    OK(limen_data_from_f64(ctx, by_row, 10, 5, 2, 2, 1, NULL, one_class, NULL, &odd));
    FAILS(limen_fit(ctx, odd, "svm", NULL, &no_model, &no_report), LIMEN_ERROR_DATA, "only one class");
    limen_data_free(odd);
    OK(limen_data_from_f64(ctx, with_missing, 5, 5, 1, 1, 1, NULL, classes, NULL, &odd));
    FAILS(limen_fit(ctx, odd, "svm", NULL, &no_model, &no_report), LIMEN_ERROR_DATA, "row 3; put `impute`");
    FAILS(limen_predict(ctx, model, odd, NULL, &no_scores, NULL), LIMEN_ERROR_DATA, "needs 2");
    limen_data_free(odd);

    CHECK(no_model == NULL && no_data == NULL && no_scores == NULL && no_report == NULL);
    limen_model_free(no_model);
    limen_data_free(no_data);
    limen_predictions_free(no_scores);
    limen_report_free(no_report);
    limen_context_free(NULL);
    check_line_scores(model, data);
}

/* Synthetic rows with no signal, enough of them for a fit to start its threads. */
enum { NOISY_ROWS = 1500 };

static limen_data *noisy_data(void) {
    static double values[2 * NOISY_ROWS], labels[NOISY_ROWS];
    limen_data *data = NULL;
    for (int row = 0; row < NOISY_ROWS; row++) {
        values[2 * row] = sin(row), values[2 * row + 1] = cos(3.0 * row * row), labels[row] = row % 7 == 0;
    }
    OK(limen_data_from_f64(ctx, values, 2 * NOISY_ROWS, NOISY_ROWS, 2, 2, 1, NULL, labels, NULL, &data));
    return data;
}

struct scoring {
    const limen_model *model;
    const limen_data *data;
    double scores[NOISY_ROWS];
};

static void *score_with_own_context(void *argument) {
    struct scoring *work = argument;
    limen_context *own = limen_context_new();
    limen_predictions *scored = NULL;
    OK(limen_predict(own, work->model, work->data, NULL, &scored, NULL));
    OK(limen_predictions_scores(own, scored, work->scores, NOISY_ROWS));
    limen_predictions_free(scored);
    limen_context_free(own);
    return NULL;
}

static int cancel_at_once(double done, void *caller) {
    CHECK(done >= 0 && done <= 1 && pthread_equal(*(pthread_t *)caller, pthread_self()));
    return 1;
}

static void threads_forks_and_cancelling(void) {
    static struct scoring work[2];
    limen_data *data = noisy_data();
    limen_model *model = NULL;
    limen_predictions *never = NULL;
    pthread_t self = pthread_self(), other;
    OK(limen_set(ctx, "threads=2", NULL));
    OK(limen_fit(ctx, data, "svm", NULL, &model, NULL));

    work[0].model = work[1].model = model, work[0].data = work[1].data = data;
    CHECK(pthread_create(&other, NULL, score_with_own_context, &work[1]) == 0);
    score_with_own_context(&work[0]);
    CHECK(pthread_join(other, NULL) == 0 && memcmp(work[0].scores, work[1].scores, sizeof work[0].scores) == 0);
    limen_model_free(model);

#ifndef _WIN32
    a_forked_child_starts_its_own_threads(data);
#endif

    OK(limen_context_set_progress(ctx, cancel_at_once, &self));
    FAILS(limen_cv(ctx, data, "svm(c=1e6)", "folds=rows", &never, NULL), LIMEN_CANCELLED, "cancelled");
    OK(limen_context_set_progress(ctx, NULL, NULL));
    limen_data_free(data);
}

int main(void) {
    limen_data *data = NULL;
    limen_model *model = NULL;
    ctx = limen_context_new();
    CHECK(ctx != NULL && strchr(limen_version(), '.') != NULL);
    OK(limen_data_from_f64(ctx, by_row, 10, 5, 2, 2, 1, names, classes, NULL, &data));
    OK(limen_fit(ctx, data, line_recipe, NULL, &model, NULL));
    matrices_in_any_layout(model);
    sparse_matrices(model);
    probabilities(model, data);
    reports(model);
    sampled_rows_are_traced_and_never_validated_on(data);
    other_tools_output_is_evaluated(data);
    searches_rounds_and_plots(data);
    judging_and_explaining(model, data);
    columns_roles_and_raw_rows();
    dates_strings_times_and_conditions();
    files_and_bytes(model, data);
#ifndef _WIN32
    a_pipe_with_no_reader_is_an_error_and_no_signal(data);
#endif
    mistakes_are_named_and_write_nothing(model, data);
    limen_model_free(model);
    limen_data_free(data);
    threads_forks_and_cancelling();
    limen_context_free(ctx);
    return EXIT_SUCCESS;
}
