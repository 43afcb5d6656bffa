/* fit TABLE RECIPE ROWS COLUMNS: what a fit costs from C, and then what scoring one row does.
 *
 * TABLE is column-major doubles, with the classes last. Every host prints lines of a name and a number: the shortest
 * time in seconds of five fits, and the bytes by which the first raised the process's peak memory. A tiny fit comes
 * before them, to load the code. */
#define _POSIX_C_SOURCE 200809L
#include <limen.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static limen_context *ctx;

static void check(int has_failed) {
    if (!has_failed) return;
    fprintf(stderr, "failed: %s\n", limen_context_error(ctx));
    exit(EXIT_FAILURE);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double peak_bytes(void) {
    char line[256];
    double kilobytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %lf", &kilobytes);
    fclose(status);
    return 1024 * kilobytes;
}

int main(int argc, char **argv) {
    check(argc != 5);
    size_t rows = strtoul(argv[3], NULL, 10), columns = strtoul(argv[4], NULL, 10), cells = rows * columns;
    double *x = malloc((cells + rows) * sizeof *x), *row = malloc(columns * sizeof *row);
    FILE *table = fopen(argv[1], "rb");
    check(!table || fread(x, sizeof *x, cells + rows, table) != cells + rows);
    ctx = limen_context_new();
    limen_model *model = NULL;
    const double two[] = {0, 1};
    limen_data *data;
    check(limen_data_from_f64(ctx, two, 2, 2, 1, 1, 2, NULL, two, NULL, &data));
    check(limen_fit(ctx, data, "logistic", NULL, &model, NULL));
    double shortest = 1e300, before = peak_bytes();
    for (int round = 0; round < 5; round++) {
        limen_model_free(model);
        double start = now();
        check(limen_data_from_f64(ctx, x, cells, rows, columns, 1, rows, NULL, x + cells, NULL, &data));
        check(limen_fit(ctx, data, argv[2], NULL, &model, NULL));
        limen_data_free(data);
        double taken = now() - start;
        if (taken < shortest) shortest = taken;
        if (round == 0) printf("bytes %.0f\n", peak_bytes() - before);
    }
    printf("seconds %g\n", shortest);

    int32_t label;
    double start = now();
    for (size_t at = 0; at < rows; at++) {
        for (size_t column = 0; column < columns; column++) row[column] = x[column * rows + at];
        check(limen_model_score(ctx, model, row, 1, columns, NULL, 0, NULL, 0, &label, 1));
    }
    printf("one_row %g\n", (now() - start) / (double)rows);
}
