// limen.hpp as a program uses and misuses it. Run in an empty folder; silent if all is well.
#include <limen.hpp>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <thread>

namespace {

void check(bool holds, int line) {
    if (holds) return;
    std::cerr << "line " << line << " fails\n";
    std::exit(EXIT_FAILURE);
}

template <class Call> bool fails(Call call, limen_status status, const std::string &words) {
    try {
        call();
    } catch (const limen::Error &error) {
        return error.status() == status && std::string(error.what()).find(words) != std::string::npos;
    }
    return false;
}

#define CHECK(...) check(__VA_ARGS__, __LINE__)
#define FAILS(status, words, ...) CHECK(fails([&] { __VA_ARGS__; }, status, words))

// The names that were released. Without one of them, this does not compile.
namespace released {

using limen::fit, limen::tune, limen::cv, limen::bootstrap, limen::resample, limen::scores, limen::split, limen::roc,
    limen::pr, limen::compare, limen::plot, limen::help, limen::row_major, limen::column_major, limen::Strings,
    limen::Named;

template <class> struct Members;
#define MEMBERS(Type, ...)                                                                                             \
    template <> struct Members<limen::Type> : limen::Type {                                                            \
        using B = limen::Type;                                                                                         \
        using __VA_ARGS__;                                                                                             \
    }

MEMBERS(Error, B::status, B::what);
MEMBERS(Context, B::of_this_thread, B::set, B::on_progress, B::get, B::check);
MEMBERS(Span<double>, B::data, B::size);
MEMBERS(MatrixView<float>, B::values, B::rows, B::columns, B::row_stride, B::column_stride);
MEMBERS(SparseView, B::Compression, B::by_rows, B::by_columns, B::compression, B::rows, B::columns, B::starts,
        B::indices, B::values);
MEMBERS(Column, B::size);
MEMBERS(Roles, B::labels, B::weights, B::groups, B::ids, B::counts);
MEMBERS(Matrix, B::rows, B::columns, B::values, B::operator());
MEMBERS(Report, B::get, B::warnings, B::number, B::string, B::rows, B::numbers, B::strings, B::entries, B::text,
        B::json);
MEMBERS(Report::Entry, B::name, B::kind);
MEMBERS(Data, B::get, B::warnings, B::report, B::read, B::from, B::with, B::rows, B::features, B::values, B::entries,
        B::labels, B::weights, B::origins, B::describe, B::show, B::save);
MEMBERS(Data::Entries, B::rows, B::columns, B::values);
MEMBERS(Predictions, B::get, B::warnings, B::report, B::from_scores, B::from_labels, B::rows, B::classes, B::scores,
        B::probabilities, B::labels, B::evaluate, B::show, B::save);
MEMBERS(Model, B::get, B::warnings, B::report, B::read, B::from_bytes, B::bytes, B::save, B::predict, B::score,
        B::label, B::level_code, B::transform, B::inspect, B::describe, B::plot);

} // namespace released

using limen::Data;
using Numbers = std::vector<double>;

const Numbers by_row = {0, 7, 1, 7, 2, 7, 4, 7, 5, 7, 6, 7};
const limen::Strings classes = {"ok", "ok", "ok", "ok", "bad", "bad"};

Data line() { return Data::from(limen::row_major(by_row.data(), 6, 2), {"x", "flat"}).with({classes}); }

Data noisy() {
    Numbers x;
    std::vector<int> y;
    for (int row = 0; row < 400; row++) {
        x.insert(x.end(), {std::sin(row), std::cos(3.0 * row * row)});
        y.push_back(row % 7 == 0);
    }
    return Data::from(limen::row_major(x.data(), 400, 2)).with({y});
}

void every_view_gives_the_same_scores() {
    auto model = limen::fit(line(), "logistic(c=100)");
    auto scored = model.predict(line());
    CHECK(scored.classes() == limen::Strings{"bad", "ok"} &&
          scored.labels() == std::vector<std::int32_t>{1, 1, 1, 1, 0, 0});
    CHECK(scored.probabilities()(5, 0) > 0.9 && scored.scores().columns == 1);

    const float by_column[] = {0, 1, 2, 4, 5, 6, 7, 7, 7, 7, 7, 7};
    const Numbers x = {0, 1, 2, 4, 5, 6}, flat(6, 7), stored = {1, 2, 4, 5, 6, 7, 7, 7, 7, 7, 7};
    const std::vector<std::size_t> starts = {0, 5, 11}, indices = {1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5};
    const Data sparse = Data::from({limen::SparseView::by_columns, 6, 2, starts, indices, stored});
    for (const Data &data :
         {Data::from(limen::column_major(by_column, 6, 2)), Data::from({flat, x}, {"flat", "x"}), sparse}) {
        CHECK(model.predict(data).scores().values == scored.scores().values);
    }
    CHECK(sparse.entries().values.size() == 11 && sparse.values().values == by_row);
    CHECK(model.score({by_row.data() + 8, 2}) == scored.scores()(4) && model.label({by_row.data() + 8, 2}) == 0);

    model.save("line.limen");
    CHECK(limen::Model::read("line.limen").bytes() == limen::Model::from_bytes(model.bytes()).bytes());
    CHECK(model.inspect().strings("weights", "feature") == limen::Strings{"x", "flat"});
    CHECK(model.describe().entries("classes").at(0).kind == LIMEN_TEXT && model.report().string("positive") == "bad");
}

void levels_are_found_by_their_text() {
    const limen::Strings colours = {"red", "red", "blue", "red", "green", "green"};
    const auto data = Data::from({colours}, {"colour"}).with({classes});
    const auto model = limen::fit(data, "logistic");
    const double row[] = {model.level_code("colour", "green")};
    CHECK(row[0] == 1 && model.score(row) == model.predict(data).scores()(4));
    CHECK(model.level_code("colour", "pink") == -1 && std::isnan(model.level_code("colour", "")));
    FAILS(LIMEN_ERROR_ARGUMENT, "no column `hue`", model.level_code("hue", "red"));
}

void sampling_validation_and_comparison() {
    auto more = limen::resample(line(), "smote(k=1)");
    CHECK(more.rows() == 8 && more.report().number("added") == 2 && more.origins().second[7] >= 4 &&
          more.labels()[7] == 0);
    limen::Roles counted;
    counted.counts = Numbers{1, 1, 1, 1, 2, 5};
    CHECK(line().with(counted).describe().numbers("classes", "rows") == Numbers{7, 4});
    CHECK(limen::resample(line(), "reweight(positive=3)").weights() == Numbers{1, 1, 1, 1, 3, 3});
    FAILS(LIMEN_ERROR_DATA, "`resample`", limen::cv(more, "logistic", "folds=2"));
    auto [train, test] = limen::split(line(), "test=0.5");
    CHECK(train.rows() == 3 && test.rows() == 3);

    auto tuned = limen::tune(line(), "logistic(c=try(1e-6, 100))", "folds=2 metric=log_loss");
    CHECK(tuned.report().numbers("candidates", "score").size() == 2 &&
          tuned.report().string("recipe") == "logistic(c=100)");
    CHECK(limen::bootstrap(line(), "logistic", "rounds=9").report().number("error_632") < 0.5);
    const Numbers truth = {0, 0, 1, 1};
    auto scores = limen::Predictions::from_scores(Numbers{1, 3, 2, 4}, truth, "threshold=4");
    auto labels = limen::Predictions::from_labels(truth, truth);
    CHECK(scores.evaluate().number("auc") == 0.75 && limen::scores(line(), "column=x").evaluate().number("auc") == 1);
    CHECK(limen::roc({{"scores", scores}, {"labels", labels}}).string("best") == "labels");
    CHECK(limen::pr({{"scores", scores}}).rows("points") == 4);
    CHECK(limen::compare({{"scores", scores}, {"labels", labels}}).number("only_first_wrong") == 1);
    auto risks = limen::Predictions::from_scores(Numbers{0.1, 0.6, 0.4, 0.9}, truth);
    CHECK(risks.gains().number("ks") == 0.5 && risks.benefit("at=0.5").numbers("benefit", "net_benefit")[0] == 0);
    CHECK(risks.calibration("bins=2").rows("calibration") == 2 && risks.plot("out=c.svg").string("path") == "c.svg");
    CHECK(risks.html_report("out=a.html").string("path") == "a.html" && tuned.drift(line()).number("score_psi") < 1e-9);
    CHECK(tuned.explain(line(), "row=1").rows("contributions") == tuned.importance(line()).rows("importance"));
    CHECK(tuned.html_report(line(), "out=b.html").string("verdict").find("training rows") != std::string::npos);
    CHECK(tuned.plot(line(), "out=a.svg").empty() && limen::plot({{"more", more}}, "out=b.svg").empty());
    CHECK(std::ifstream("a.svg") && std::ifstream("b.svg") && limen::help("smote").string("kind") == "sampler");
}

void columns_keep_temporaries_and_take_any_numbers() {
    std::vector<limen::Column> columns;
    columns.push_back(Numbers{1, 2, 3});
    columns.push_back(std::vector<float>{4, 5, 6});
    limen::Roles roles;
    roles.labels = std::vector<bool>{true, false, false};
    roles.weights = Numbers{7, 8, 9};
    const auto data = Data::from(columns).with(roles);
    CHECK(data.values().values == Numbers{1, 4, 2, 5, 3, 6} && data.weights() == Numbers{7, 8, 9});
    CHECK(data.labels() == std::vector<std::int32_t>{1, 0, 0});
}

void dates_strings_times_and_conditions() {
    const std::vector<double> seconds = {0, 86400, 2 * 86400, 3 * 86400, 4 * 86400, 5 * 86400};
    const limen::Strings amounts = {"$900", "$1,200", "$800", "$1,500", "$700", "$2,000"};
    const std::vector<limen::Column> columns = {limen::Column::dates(seconds), limen::Column::strings(amounts)};
    limen::Roles roles{limen::Strings{"ok", "late", "ok", "late", "ok", "late"}};
    roles.times = limen::Column::dates(seconds);
    const auto data = limen::Data::from(columns, {"applied", "amount"}).with(roles);
    CHECK(limen::filter(data, "amount > 1000 and applied >= 1970-01-03").rows() == 2);
    CHECK(limen::cv(data, "standardize | logistic", "folds=2").report().number("rows") == 4);
    CHECK(limen::fit(data).report().string("recipe") == "auto");
    FAILS(LIMEN_ERROR_ARGUMENT, "time", limen::bootstrap(data, "logistic"));
}

void mistakes_throw() {
    FAILS(LIMEN_ERROR_ARGUMENT, "must be numbers", line().with({classes, classes}));
    FAILS(LIMEN_ERROR_ARGUMENT, "did you mean `svm`", limen::fit(line(), "svn"));
    FAILS(LIMEN_ERROR_ARGUMENT, "`labels` has 2 items", line().with({Numbers{0, 1}}));
    FAILS(LIMEN_ERROR_ARGUMENT, "column 2 has 1", Data::from({Numbers{1, 2}, Numbers{1}}));
    FAILS(LIMEN_ERROR_ARGUMENT, "1 names for 2", Data::from(limen::row_major(by_row.data(), 6, 2), {"x"}));
    FAILS(LIMEN_ERROR_ARGUMENT, "do not fit", Data::from(limen::MatrixView<double>{by_row, 7, 2, 2, 1}));
    FAILS(LIMEN_ERROR_ARGUMENT, "zero byte", Data::from({limen::Strings{"a", std::string("a\0b", 3)}}));
    FAILS(LIMEN_ERROR_ARGUMENT, "`%s%n<b>\\u{1b}`", line().with({classes}, "positive='%s%n<b>\x1b'"));
    FAILS(LIMEN_ERROR_IO, "absent.csv", Data::read("absent.csv"));
    auto model = limen::fit(line(), "svm");
    FAILS(LIMEN_ERROR_ARGUMENT, "`calibrate`", model.predict(line()).probabilities());
    auto taker = std::move(model);
    FAILS(LIMEN_ERROR_ARGUMENT, "`model` is NULL", model.predict(line()));
}

void sparse_rows_and_files_are_scored() {
    const Data data = noisy();
    const auto model = limen::fit(data, "logistic");
    const std::vector<std::size_t> second = {1};
    const Numbers value = {0.5}, dense = {0, 0.5};
    CHECK(model.score(limen::SparseRow(2, second, value)) == model.score(dense));
    CHECK(model.label(limen::SparseRow(2, second, value)) == model.label(dense));
    FAILS(LIMEN_ERROR_ARGUMENT, "one index", model.score(limen::SparseRow(2, second, dense)));
    data.save("noisy.csv");
    CHECK(model.predict_file("noisy.csv", "out=scores.csv").number("rows") == data.values().rows);
}

void threads_forks_and_cancelling() {
    const Data data = noisy();
    const auto model = limen::fit(data, "svm");
    const auto rows = data.values();
    Numbers found[3];
    std::vector<std::thread> threads;
    for (auto &own : found) {
        threads.emplace_back([&] {
            for (std::size_t row = 0; row < rows.rows; row++) own.push_back(model.score({&rows.values[2 * row], 2}));
            CHECK(own == model.predict(data).scores().values);
        });
    }
    for (auto &thread : threads) thread.join();

#ifndef _WIN32
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        alarm(300);
        _exit(limen::fit(data, "svm").bytes() == model.bytes() ? 0 : 1);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
#endif

    limen::Context context("threads=2");
    context.on_progress([](double) { return false; });
    FAILS(LIMEN_CANCELLED, "cancelled", limen::cv(data, "svm(c=1e6)", "folds=rows", context));
    context.on_progress([](double) -> bool { throw limen::Error(99, "the caller's own"); });
    FAILS(99, "the caller's own", limen::cv(data, "svm(c=1e6)", "folds=rows", context));
    context.on_progress(nullptr);
    CHECK(limen::fit(data, "svm", "", context).bytes() == model.bytes());
}

} // namespace

int main() {
    every_view_gives_the_same_scores();
    levels_are_found_by_their_text();
    sampling_validation_and_comparison();
    columns_keep_temporaries_and_take_any_numbers();
    dates_strings_times_and_conditions();
    mistakes_throw();
    sparse_rows_and_files_are_scored();
    threads_forks_and_cancelling();
}
